"""The pages that need no sign-in."""

import time
from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import authenticate, login, password_validation
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LogoutView
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.i18n import set_language

from annotation.background import forget_background
from corpus import accounts
from corpus.access import client_address
from corpus.attempts import limited
from corpus.errors import TooMany
from corpus.sql import fetch
from corpus.two_factor import check_code, has_two_factor

# How long someone has between their password and their code.
CODE_SECONDS = 600
WRONG_CODE = _("That code is not right. Wait for the next one, and try again.")


class PasswordForm(forms.Form):
    password = forms.CharField(strip=False)

    def clean_password(self) -> Any:
        password_validation.validate_password(self.cleaned_data["password"])
        return self.cleaned_data["password"]


def _next(request: HttpRequest) -> str:
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return wanted if url_has_allowed_host_and_scheme(wanted, None) and wanted.startswith("/") else reverse("projects")


def admit(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    """For someone who has proved the first factor. They are not signed in until they have given any second."""
    if not has_two_factor(user):
        login(request, user)
        return redirect(destination)
    request.session.cycle_key()
    request.session["awaiting_code"] = [user.pk, user.get_session_auth_hash(), time.time(), destination]
    return redirect("login-code")


def _guess(request: HttpRequest, alias: str, guess: Callable[[], Any], wrong: object) -> tuple[Any, object, int]:
    """The guess's result, what to tell them, and the page's status."""
    if request.method != "POST":
        return None, "", 200
    try:
        return limited(alias, client_address(request), guess), wrong, 200
    except TooMany as refusal:
        return None, refusal, 429


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    typed, password = (request.POST.get(name, "").replace("\0", "") for name in ("username", "password"))
    # Phones capitalise the first letter.
    alias = found.username if (found := accounts.find_user(typed)) else typed.strip()
    wrong = _("That alias and password do not match.")
    user, error, status = _guess(request, alias, lambda: authenticate(username=alias, password=password), wrong)
    if user:
        return admit(request, user, _next(request))
    context = {"alias": typed, "error": error, "next": _next(request), "provider": settings.OIDC.get("name")}
    return render(request, "accounts/login.html", context, status=status)


@login_not_required
def second_step(request: HttpRequest) -> HttpResponse:
    pk, password, since, destination = request.session.get("awaiting_code") or (0, "", 0, "")
    user = User.objects.filter(pk=pk, is_active=True).first()
    if not user or user.get_session_auth_hash() != password or time.time() - since > CODE_SECONDS:
        return redirect("login")
    right, error, status = _guess(
        request, user.username, lambda: check_code(user, request.POST.get("code", "")), WRONG_CODE
    )
    if right:
        del request.session["awaiting_code"]
        login(request, user)
        return redirect(destination)
    return render(request, "accounts/code.html", {"error": error}, status=status)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    link = accounts.live_link(secret)
    if not link:
        text = _("It has been used, replaced or is over a week old. Sign in, or ask your coordinator for a new one.")
        return render(request, "notice.html", {"title": _("This link no longer works"), "text": text}, status=404)
    form = PasswordForm(request.POST or None)
    if form.is_valid():
        user = accounts.use_link(link, form.cleaned_data["password"], request.POST.get("alias", ""))
        forget_background(user)
        login(request, user)
        return redirect("projects")
    return render(request, "accounts/join.html", {"form": form, "invited": link.user})


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        fetch("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database is not answering.\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("healthz", health, name="health"),
    path("join/<slug:secret>/", join, name="join"),
    path("login/", sign_in, name="login"),
    path("login/code/", second_step, name="login-code"),
    path("language/", login_not_required(set_language), name="language"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
