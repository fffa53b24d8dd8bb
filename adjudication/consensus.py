"""Which label a comment's votes, imported label and decision amount to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotation.patterns import votes_needed
from annotation.taxonomy import Taxonomy

QUORUM = 3
FOR_IMPORTED = {
    "unanimous": "Unanimity: anything else is a dispute",
    "majority": "Majority vote: more than half",
    "dawid-skene": "Dawid-Skene: the likeliest label, allowing for each annotator's habits",
}


def lacks_votes(pattern: str) -> bool:
    """Its votes agree, but are too few to settle a label by themselves."""
    votes = pattern.split("|")
    return len(votes) < QUORUM and len(set(votes)) == 1


class Outcome(NamedTuple):
    choice: str
    # decided, imported, unanimous, agreed, majority or dawid-skene; partial if only a coarser level was settled;
    # or unresolved.
    rule: str

    @property
    def disputed(self) -> bool:
        return self.rule in ("partial", "unresolved")


@dataclass(frozen=True)
class Rules:
    taxonomy: Taxonomy
    # How many agreeing votes settle a label, given that they are also most of the votes. 0 asks for them all.
    agreeing: int = 0
    imported: str = "unanimous"

    def settle(self, votes: Sequence[str], given: str = "", decided: str = "", imported: bool = False) -> Outcome:
        """A Dawid-Skene label depends on all the votes in the project, so its choice is left for a release to fill."""
        if decided:
            return Outcome(decided, "decided")
        if given:
            return Outcome(given, "imported")
        if len(votes) >= QUORUM and len(set(votes)) == 1:
            return Outcome(votes[0], "unanimous")
        if imported and self.imported == "dawid-skene" and votes:
            return Outcome("", self.imported)
        if imported and self.imported == "majority":
            needed, rule = votes_needed(len(votes), 2), self.imported
        elif self.agreeing and not imported:
            needed, rule = votes_needed(len(votes), self.agreeing), "agreed"
        else:
            needed, rule = max(len(votes), QUORUM), "unanimous"
        choice = self.taxonomy.supported(votes, needed)
        if votes.count(choice) >= needed:
            return Outcome(choice, rule)
        if choice and any(self.taxonomy.at(level, choice) for level in self.taxonomy.levels):
            return Outcome(choice, "partial")
        return Outcome("", "unresolved")
