"""What a rule is, and what it reports."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

lazy import regex

lazy from corpus.privacy.folding import Folded

USER = "[USER]"
NAME = "[NAME]"
PHONE = "[PHONE]"
EMAIL = "[EMAIL]"
URL = "[URL]"
ADDRESS = "[ADDRESS]"
PAYMENT = "[PAYMENT]"
ID = "[ID]"
IP = "[IP]"
MASKS: tuple[str, ...] = (USER, NAME, PHONE, EMAIL, URL, ADDRESS, PAYMENT, ID, IP)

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

    @classmethod
    def of(cls, match: regex.Match[str] | re.Match[str], verdict: str, group: int | str = 0) -> Finding:
        return cls(match.start(group), match.end(group), verdict)


Finder = Callable[["Folded", IsName | None], Iterable[Finding]]


class Rule(NamedTuple):
    """`find` runs only on comments whose folded copy matches both gates: loose RE2 patterns that ignore case.

    All first gates share one automaton, whose states multiply with every gap or long count in them.
    Keep those for the second gate, which runs alone.
    """

    find: Finder
    gate: str
    second_gate: str = ""
