"""What changed between two versions."""

from collections import Counter
from dataclasses import dataclass
from operator import itemgetter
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
FIELDS = {"label": "choice", "language": "language", "fold": "fold", "split": "split"}
EVERYTHING = 2**62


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


def compare(old: Release, new: Release, after: int = 0, most: int = EVERYTHING) -> Comparison:
    """Of the labelled comments. A dispute that has since been settled counts as added.

    `after` and `most` keep only the changes to the first few changed comments beyond an id.
    """
    pairs = ", ".join(f"b.{column}, a.{column}" for column in FIELDS.values())
    differs = " OR ".join(f"a.{column} <> b.{column}" for column in FIELDS.values())
    rows = _beside(new, old, pairs, f"b.id IS NULL OR {differs}", (after, EVERYTHING), most)
    changes = [change for pk, *values in rows for change in _differences(pk, values)]
    # The second pass is spared where the sizes show that it would find nothing.
    kept = new.summary["items"] - sum(each.change == "added" for each in changes)
    if after or len(rows) == most or kept != old.summary["items"]:
        among = after, rows[-1][0] if len(rows) == most else EVERYTHING
        changes += (
            Change(pk, "removed", was, None) for pk, was in _beside(old, new, "a.choice", "b.id IS NULL", among, most)
        )
    first = set(sorted({each.comment for each in changes})[:most])
    return Comparison(old, new, sorted((each for each in changes if each.comment in first), key=itemgetter(0, 1)))


def _beside(a: Release, b: Release, columns: str, test: str, among: tuple[int, int], most: int) -> list[Any]:
    return fetch(
        f"""
        SELECT a.comment_id, {columns} FROM releases_releaseitem a
        LEFT JOIN releases_releaseitem b ON b.release_id = %s AND b.comment_id = a.comment_id AND b.fold IS NOT NULL
        WHERE a.release_id = %s AND a.comment_id > %s AND a.comment_id <= %s AND a.fold IS NOT NULL AND ({test})
        ORDER BY a.comment_id LIMIT %s
        """,
        *(b.pk, a.pk, *among, most),
    )


def _differences(pk: int, values: list[Any]) -> list[Change]:
    """`values` has each field before and after."""
    if values[0] is None:
        return [Change(pk, "added", None, values[1])]
    return [Change(pk, *each) for each in zip(FIELDS, values[::2], values[1::2], strict=True) if each[1] != each[2]]
