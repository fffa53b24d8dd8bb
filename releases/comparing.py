"""What changed between two versions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from annotation.schemes import parse
from corpus.columns import Codes, Flags
from corpus.tables import Table
from releases.models import Release
from releases.outlines import outline_of
from releases.tables import language_title

KINDS = {
    "added": "Added",
    "removed": "Removed",
    "label": "Relabelled",
    "language": "In another language",
    "fold": "In another fold",
    "split": "In another split",
}
FIELDS = {"label": "choice", "language": "language", "fold": "fold", "split": "split"}


class Change(NamedTuple):
    comment: int
    change: str
    before: Any
    after: Any

    def as_data(self) -> dict[str, Any]:
        return {"id": str(self.comment), "change": self.change, "before": self.before, "after": self.after}


class Comparison:
    """Of the labelled comments. A dispute that has since been settled counts as added."""

    def __init__(self, old: Release, new: Release) -> None:
        self.old, self.new = old, new
        sides = outline_of(old), outline_of(new)
        # A stable sort merges the two runs in one pass.
        merged = np.sort(np.concatenate([side.comments for side in sides]), kind="stable")
        comments = merged[np.diff(merged, prepend=-1) > 0]
        # Both sides' kinds are numbered alike, and 0 stands for absent.
        numbers, codes = Codes({None: 0}), np.zeros((2, len(comments)), np.int64)
        for own, side in zip(codes, sides, strict=True):
            renumbered = np.array([numbers[kind] for kind in side.kinds], np.int64)
            own[np.searchsorted(comments, side.comments)] = renumbered[side.codes]
        changed = codes[0] != codes[1]
        self._comments, self._codes, self._kinds = comments[changed], codes[:, changed], list(numbers)

    def _having(self, change: str) -> Flags:
        before, after = self._codes
        if change not in FIELDS:
            return np.asarray((before if change == "added" else after) == 0)
        numbers = Codes()
        values = np.array([numbers[getattr(kind, FIELDS[change], None)] for kind in self._kinds])
        return np.asarray((before > 0) & (after > 0) & (values[before] != values[after]))

    @property
    def counts(self) -> dict[str, int]:
        return {change: int(self._having(change).sum()) for change in KINDS}

    def changes(self, after: int = 0, most: int | None = None, added: bool = True) -> Iterator[Change]:
        """All the changes to the first `most` changed comments beyond an id."""
        for at in np.flatnonzero((self._comments > after) & (added | ~self._having("added")))[:most]:
            pk, was, now = int(self._comments[at]), *(self._kinds[code] for code in self._codes[:, at])
            if not was or not now:
                yield Change(pk, "removed", was.choice, None) if was else Change(pk, "added", None, now.choice)
                continue
            for change, field in sorted(FIELDS.items()):
                if getattr(was, field) != getattr(now, field):
                    yield Change(pk, change, getattr(was, field), getattr(now, field))

    def tables(self) -> list[Table]:
        old, new = self.old, self.new
        versions = [f"Version {old.version}", f"Version {new.version}"]
        names = {key: label.name for each in (old, new) for key, label in parse(each.taxonomy).labels.items()}
        sizes = [
            {
                (level["name"], row["language"], row["label"]): sum(row["folds"])
                for level in each.summary["levels"]
                for row in level["classes"]
            }
            for each in (old, new)
        ]
        classes = [
            [key[0], language_title(key[1]), names[key[2]], before, after, after - before]
            for key in sizes[1] | sizes[0]
            if (before := sizes[0].get(key, 0)) != (after := sizes[1].get(key, 0))
        ]
        alphas = [
            {(row["level"], language_title(row["language"])): row["alpha"] for row in each.summary["agreement"]}
            for each in (old, new)
        ]
        agreement = [[*key, *both] for key in alphas[1] | alphas[0] if any(both := [each.get(key) for each in alphas])]
        return [
            Table(
                "classes", "Classes that changed size", "", ["Level", "Language", "Label", *versions, "Change"], classes
            ),
            Table("alpha", "Agreement", "Krippendorff's alpha.", ["Level", "Language", *versions], agreement),
        ]
