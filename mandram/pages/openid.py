"""Signing in through an OpenID Connect provider, with Authlib. It makes no accounts: people connect their own."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
lazy from authlib.integrations.django_client import OAuth

from corpus import accounts
from corpus.access import public_address, signed_in
from corpus.errors import Refused
from mandram.pages.signing_in import CODE_SECONDS, admit

log = logging.getLogger(__name__)


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        # No name or e-mail address is asked for.
        client_kwargs={"scope": "openid", "code_challenge_method": "S256", "default_timeout": 10},
    )


@contextmanager
def _provider() -> Iterator[Any]:
    if not settings.OIDC:
        raise Http404
    try:
        yield _client(*(settings.OIDC[name] for name in ("issuer", "client_id", "secret")))
    except Exception:
        log.exception("Signing in through the OpenID provider failed")
        raise Refused(_("That sign-in did not go through. Try again, or use your password.")) from None


@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    with _provider() as provider:
        back = public_address(request, reverse("openid-return"))["link"]
        return provider.authorize_redirect(request, back)  # type: ignore[no-any-return]


@login_not_required
def finish(request: HttpRequest) -> HttpResponse:
    with _provider() as provider:
        claims = provider.authorize_access_token(request)["userinfo"]
        identity = claims["iss"], claims["sub"]
    # Set by the account page, once it has checked the password.
    if request.user.is_authenticated and time.time() - request.session.pop("connecting", 0) < CODE_SECONDS:
        accounts.connect_identity(signed_in(request), *identity)
        messages.success(request, _("Saved."))
        return redirect("account")
    if user := accounts.user_with_identity(*identity):
        return admit(request, user, reverse("projects"))
    messages.error(
        request, _("No account here is connected to that one. Sign in, and connect it on your account page.")
    )
    return redirect("login")


urlpatterns = [path("login/openid/", start, name="openid"), path("login/openid/return/", finish, name="openid-return")]
