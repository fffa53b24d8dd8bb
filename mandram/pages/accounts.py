"""The pages that need no sign-in."""

from typing import Any

from django import forms
from django.contrib.auth import login, password_validation
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.i18n import set_language

from corpus import accounts
from corpus.sql import fetch


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": _("That alias and password do not match.")}

    def clean_username(self) -> str:
        # Phones capitalise the first letter.
        user = accounts.find_user(typed := self.cleaned_data["username"])
        return user.username if user else str(typed)


class PasswordForm(forms.Form):
    password = forms.CharField(strip=False)

    def clean_password(self) -> Any:
        password_validation.validate_password(self.cleaned_data["password"])
        return self.cleaned_data["password"]


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    link = accounts.live_link(secret)
    if not link:
        text = _("It has been used, replaced or is over a week old. Sign in, or ask your coordinator for a new one.")
        return render(request, "notice.html", {"title": _("This link no longer works"), "text": text}, status=404)
    form = PasswordForm(request.POST or None)
    if form.is_valid():
        login(request, accounts.use_link(link, form.cleaned_data["password"], request.POST.get("alias", "")))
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
    path("login/", auth.LoginView.as_view(template_name="accounts/login.html", form_class=SignInForm), name="login"),
    path("language/", login_not_required(set_language), name="language"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
]
