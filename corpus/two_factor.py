"""Codes from an authenticator app, through django-otp."""

from django.contrib.auth.models import User
from django.db import transaction
from django_otp.plugins.otp_totp.models import TOTPDevice

from corpus.audit_log import record
from corpus.models import Event


def has_two_factor(user: User) -> bool:
    return bool(TOTPDevice.objects.filter(user=user, confirmed=True).exists())


def begin_two_factor(user: User) -> None:
    TOTPDevice.objects.filter(user=user, confirmed=False).delete()
    TOTPDevice.objects.create(user=user, name="app", confirmed=False)


def unconfirmed_device(user: User) -> TOTPDevice | None:
    return None if has_two_factor(user) else TOTPDevice.objects.filter(user=user).first()


@transaction.atomic
def check_code(user: User, code: str, confirmed: bool = True) -> bool:
    """A code works once. The first right one turns an unconfirmed device on."""
    device = TOTPDevice.objects.select_for_update().filter(user=user, confirmed=confirmed).first()
    if not device or not device.verify_token("".join(code.split())[:20]):
        return False
    if not confirmed:
        TOTPDevice.objects.filter(pk=device.pk).update(confirmed=True)
        record(None, Event.Action.ACCOUNT, f"Turned on two-factor sign-in for {user.username}")
    return True


def end_two_factor(user: User) -> None:
    if has_two_factor(user):
        record(None, Event.Action.ACCOUNT, f"Turned off two-factor sign-in for {user.username}")
    TOTPDevice.objects.filter(user=user).delete()
