"""A person's own password, second factor, provider and API tokens."""

import time
from base64 import b32encode
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
lazy import segno

from corpus import accounts, two_factor
from corpus.access import client_address, signed_in
from corpus.attempts import limited
from corpus.errors import Refused
from corpus.forms import whole_number
from corpus.models import Identity
from mandram.pages.signing_in import CODE_SECONDS, WRONG_CODE, PasswordForm


def _act(request: HttpRequest, user: User) -> dict[str, Any]:
    """Returns whatever is to be shown only once."""
    form, address = request.POST, client_address(request)
    if "revoke" in form:
        accounts.revoke_tokens(user, whole_number(form, "revoke"))
        return {}
    if "code" in form and time.time() - request.session.get("adding_device", 0) < CODE_SECONDS:
        if not limited(user.username, address, lambda: two_factor.check_code(user, str(form["code"]), confirmed=False)):
            return {"device": two_factor.unconfirmed_device(user), "error": WRONG_CODE}
        return {}
    # Phones are shared, so being signed in is not enough for any of the rest.
    if not limited(user.username, address, lambda: user.check_password(form.get("current", ""))):
        raise Refused(_("That is not your current password."))
    match form.get("action"):
        case "password":
            if not (new := PasswordForm(form)).is_valid():
                raise Refused(str(new.errors["password"][0]))
            accounts.change_password(user, new.cleaned_data["password"])
            update_session_auth_hash(request, user)
        case "two-factor" if not two_factor.has_two_factor(user):
            two_factor.begin_two_factor(user)
            request.session["adding_device"] = time.time()
            return {"device": two_factor.unconfirmed_device(user)}
        case "one-factor":
            two_factor.end_two_factor(user)
        case "connect" if settings.OIDC:
            request.session["connecting"] = time.time()
            return {"connecting": True}
        case "disconnect":
            accounts.disconnect_identity(user)
        case "token":
            return {"token": accounts.issue_token(user, form.get("name", ""))}
    return {}


def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context = _act(request, user) if request.method == "POST" else {}
    if request.method == "POST" and not context:
        messages.success(request, _("Saved."))
        return redirect(request.path)
    if device := context.get("device"):
        picture = segno.make(device.config_url).svg_inline(scale=4, light="#fff", title=_("QR code"))
        context |= {"picture": SafeString(picture), "key": b32encode(device.bin_key).decode()}
    context |= {
        "two_factor": two_factor.has_two_factor(user),
        "provider": settings.OIDC.get("name"),
        "connected": Identity.objects.filter(user=user).exists(),
        "tokens": user.tokens.order_by("pk"),
    }
    return render(request, "accounts/account.html", context)


urlpatterns = [path("account/", account, name="account")]
