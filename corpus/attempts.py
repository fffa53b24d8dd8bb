"""Limits guesses at passwords and codes. The count is in the database, so every web process shares it."""

from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from corpus.errors import TooMany
from corpus.models import Attempt
from corpus.sql import locked

WINDOW = timedelta(minutes=15)
# One address is stopped long before the account is, so that a single stranger cannot lock its owner out.
FROM_ONE_PLACE, ON_ONE_ACCOUNT, BY_ONE_ADDRESS = 5, 25, 50


def _hashed(text: str) -> str:
    """An address can identify a volunteer, and people type passwords into the wrong box."""
    return salted_hmac("attempt", text.casefold().encode(errors="replace"), algorithm="sha256").hexdigest()[:32]


def limited[T](alias: str, address: str, guess: Callable[[], T]) -> T:
    """Makes the guess unless too many have failed lately. It counts as failed unless its result is true."""
    account, place = _hashed(alias), _hashed(address)
    # Counted before it is made, or many at once would all be let through.
    with locked(0):
        Attempt.objects.filter(created__lt=timezone.now() - WINDOW).delete()
        on_account = Attempt.objects.filter(account=account)
        if (
            on_account.filter(address=place).count() >= FROM_ONE_PLACE
            or on_account.count() >= ON_ONE_ACCOUNT
            or Attempt.objects.filter(address=place).count() >= BY_ONE_ADDRESS
        ):
            raise TooMany(_("Too many failed tries. Wait 15 minutes, or ask your coordinator for a new link."))
        attempt = Attempt.objects.create(account=account, address=place)
    if result := guess():
        attempt.delete()
    return result


def forgive(alias: str) -> None:
    Attempt.objects.filter(account=_hashed(alias)).delete()
