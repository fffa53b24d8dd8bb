"""Lets whoever has the demo's link be each of its roles in turn. These routes exist only under `mandram demo`."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from corpus.models import Role
from mandram.demo.study import SLUG, entrance_key


def _become(request: HttpRequest, role: str) -> HttpResponse:
    login(request, get_object_or_404(User, username=f"demo-{role}"))
    request.session["demo"] = True
    return redirect("overview", SLUG)


@login_not_required
def enter(request: HttpRequest, key: str) -> HttpResponse:
    if not constant_time_compare(key, entrance_key()):
        raise Http404
    return _become(request, Role.COORDINATOR)


@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    if not request.session.get("demo"):
        raise Http404
    return _become(request, request.POST.get("role", ""))


urlpatterns = [path("role/", switch, name="demo-role"), path("<slug:key>/", enter, name="demo-enter")]
