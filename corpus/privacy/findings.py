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


Finder = Callable[["Folded", IsName | None], Iterable[Finding]]


class Rule:
    """`find` runs only on comments whose lower-case folded copy matches all of `gates`.

    Gates are loose RE2 patterns and share one automaton. Keep each short: a gap between two parts, such as `.*`,
    multiplies the automaton's states, where two gates do not.
    """

    def __init__(self, find: Finder, *gates: str) -> None:
        self.find = find
        self.gates = gates
