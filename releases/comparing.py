"""What changed between two versions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotation.schemes import parse
from corpus.sql import fetch
from corpus.tables import Table
from releases.models import Release
from releases.tables import language_title

KINDS = {
    "added": "Added",
    "removed": "Removed",
    "label": "Relabelled",
    "language": "In another language",
    "fold": "In another fold",
    "split": "In another split",
}


class Change(NamedTuple):
    comment: int
    change: str
    before: Any
    after: Any

    def as_data(self) -> dict[str, Any]:
        return {"id": str(self.comment), "change": self.change, "before": self.before, "after": self.after}


@dataclass
class Comparison:
    old: Release
    new: Release
    changes: list[Change]

    @property
    def counts(self) -> dict[str, int]:
        return dict.fromkeys(KINDS, 0) | Counter(each.change for each in self.changes)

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


def compare(old: Release, new: Release) -> Comparison:
    """Of the labelled comments. A dispute that has since been settled counts as added."""
    return Comparison(old, new, sorted(_changes(old, new), key=lambda each: each[:2]))


def _changes(old: Release, new: Release) -> Iterator[Change]:
    both = """
        FROM releases_releaseitem a
        LEFT JOIN releases_releaseitem b ON b.release_id = %s AND b.comment_id = a.comment_id AND b.fold IS NOT NULL
        WHERE a.release_id = %s AND a.fold IS NOT NULL
    """
    for pk, choice in fetch(f"SELECT a.comment_id, a.choice {both} AND b.id IS NULL", old.pk, new.pk):
        yield Change(pk, "added", None, choice)
    fields = {"label": "choice", "language": "language", "fold": "fold", "split": "split"}
    pairs = ", ".join(f"a.{column}, b.{column}" for column in fields.values())
    differs = " OR ".join(f"a.{column} <> b.{column}" for column in fields.values())
    for pk, *values in fetch(f"SELECT a.comment_id, {pairs} {both} AND (b.id IS NULL OR {differs})", new.pk, old.pk):
        if values[1] is None:
            yield Change(pk, "removed", values[0], None)
        else:
            changes = zip(fields, values[::2], values[1::2], strict=True)
            yield from (Change(pk, *change) for change in changes if change[1] != change[2])
