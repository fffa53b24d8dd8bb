"""Who may open what. Every page and API route gets its project from here, so an outsider gets 404."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from corpus.models import Member, Role

View = Callable[..., HttpResponseBase]

EVERYONE = tuple(Role)
FACILITATORS = (Role.ADJUDICATOR, Role.COORDINATOR)
COORDINATORS = (Role.COORDINATOR,)


def signed_in(request: HttpRequest) -> User:
    """The visitor, on a page that the middleware lets nobody open without signing in."""
    return cast(User, request.user)


def member_of(user: User, slug: str, roles: Collection[Role]) -> Member:
    member = get_object_or_404(Member.objects.select_related("project"), user=user, project__slug=slug, active=True)
    if member.role not in roles:
        raise PermissionDenied
    return member


def project_page(roles: Collection[Role]) -> Callable[[View], View]:
    """Calls the view with the visitor's membership in place of the project's slug."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            member = member_of(signed_in(request), slug, roles)
            request.member = member  # type: ignore[attr-defined]
            return view(request, member, **kwargs)

        return page

    return decorate


def may_create_projects(user: User) -> bool:
    return user.is_staff or user.memberships.filter(role=Role.COORDINATOR, active=True).exists()


def may_manage_account(coordinator: Member, user: User) -> bool:
    """A password link is the whole account, so a coordinator gets one only for people who work for them alone."""
    if user.is_staff:
        return False
    if user.has_usable_password() and user.memberships.filter(Q(role=Role.COORDINATOR) | Q(stepped_down=True)).exists():
        return False
    theirs = Member.objects.filter(user=coordinator.user, role=Role.COORDINATOR, active=True).values("project")
    return not user.memberships.exclude(project__in=theirs).exists()


def public_address(request: HttpRequest, path: str) -> dict[str, object]:
    """A link to send to someone, and whether it opens only on this computer."""
    local = request.get_host().startswith(("127.", "localhost", "[::1]")) and not settings.PUBLIC_URL
    return {"link": (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + path, "local": local}


def client_address(request: HttpRequest) -> str:
    """Behind a proxy it is the last that the proxy lists: a visitor can write the earlier ones."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PUBLIC_URL.startswith("https:") else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR", ""))
