"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from corpus.privacy.folding import Folded

USER = "[USER]"
NAME = "[NAME]"
PHONE = "[PHONE]"
EMAIL = "[EMAIL]"
URL = "[URL]"
ADDRESS = "[ADDRESS]"
PAYMENT = "[PAYMENT]"
ID = "[ID]"
IP = "[IP]"
MASKS = (USER, NAME, PHONE, EMAIL, URL, ADDRESS, PAYMENT, ID, IP)

POSSIBLE_PHONE = "possible phone number"
POSSIBLE_NAME = "possible name"
POSSIBLE_ADDRESS = "possible address"
DOUBTS = (POSSIBLE_PHONE, POSSIBLE_NAME, POSSIBLE_ADDRESS)

IsName = Callable[[str], bool]


class Finding(NamedTuple):
    """A span of the folded copy, with its mask or the reason to hold the comment."""

    start: int
    end: int
    verdict: str


class Rule(NamedTuple):
    """`find` runs only on comments that match `gate`, a loose RE2 pattern over the lower-case folded copy."""

    gate: str
    find: "Callable[[Folded, IsName | None], Iterable[Finding]]"
