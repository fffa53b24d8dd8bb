"""Which label a comment's votes, imported label and decision amount to."""

from collections.abc import Sequence
from typing import NamedTuple

from annotation.taxonomy import Taxonomy

QUORUM = 3


class Outcome(NamedTuple):
    choice: str
    # decided, imported, unanimous, partial (unanimous only on a coarser level) or unresolved.
    rule: str


def is_unanimous(votes: Sequence[str]) -> bool:
    return len(votes) >= QUORUM and len(set(votes)) == 1


def settle(taxonomy: Taxonomy, votes: Sequence[str], given: str = "", decided: str = "") -> Outcome:
    if decided:
        return Outcome(decided, "decided")
    if given:
        return Outcome(given, "imported")
    if is_unanimous(votes):
        return Outcome(votes[0], "unanimous")
    shared = taxonomy.common(votes) if len(votes) >= QUORUM else ""
    if shared and any(taxonomy.at(level, shared) for level in taxonomy.levels):
        return Outcome(shared, "partial")
    return Outcome("", "unresolved")
