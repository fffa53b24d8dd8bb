"""Turns the rows of the taxonomy editor into a taxonomy, and mends its levels as the tree changes."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.utils.text import slugify

from annotation.taxonomy import Taxonomy
from corpus.errors import Refused


def edited_taxonomy(old: Taxonomy, rows: Sequence[Mapping[str, Any]], levels: Sequence[Mapping[str, Any]]) -> Taxonomy:
    """A row without a key is a new label. `levels` has each one's name, and the labels ticked for it."""
    entries, taken = [], set(old.labels)
    for row in rows:
        key = row["key"] or _new_key(row["name"], taken)
        taken.add(key)
        before = old.labels.get(key)
        # A translation of words that have changed would tell its readers the old thing.
        translations = {
            language: {part: text for part, text in parts.items() if _same(getattr(before, part), row[part])}
            for language, parts in (before.translations if before else {}).items()
        }
        entry = {**row, "key": key, "translations": {code: parts for code, parts in translations.items() if parts}}
        entries.append({field: value for field, value in entry.items() if value})
    tree = Taxonomy({"labels": _parents_first(entries)})
    cuts = [("" if each["name"].isdigit() else each["name"], _covering(tree, each["labels"])) for each in levels]
    # Earlier levels stay when a label is split, since earlier votes count on them; the new leaves get one too.
    leaves = [leaf.key for leaf in tree.leaves]
    if all(len(keys) != len(leaves) for _, keys in cuts):
        cuts.append(("", leaves))
    distinct = {(name, *keys): {"labels": keys} | ({"name": name} if name else {}) for name, keys in cuts}
    return Taxonomy({**old.definition, "labels": tree.definition["labels"], "levels": list(distinct.values())})


def _same(before: Any, after: Any) -> bool:
    return bool(list(before) == list(after))


def _new_key(name: str, taken: set[str]) -> str:
    # A name in another script has no slug, and serves as it is.
    stem = (slugify(name) if name.isascii() else "-".join(re.sub("[,|]", " ", name).split()))[:50] or "label"
    return next(key for key in (stem, *(f"{stem}-{number}" for number in range(2, 999))) if key not in taken)


def _parents_first(entries: list[dict[str, Any]], parent: str = "") -> list[dict[str, Any]]:
    children = [entry for entry in entries if entry.get("parent", "") == parent]
    # A new parent takes the place of its first child, so that nesting labels does not move their keys.
    branches = [[child, *_parents_first(entries, child["key"])] for child in children]
    ordered = [
        each for branch in sorted(branches, key=lambda branch: min(map(entries.index, branch))) for each in branch
    ]
    if not parent and (lost := [entry["name"] for entry in entries if entry not in ordered]):
        raise Refused(f"{lost[0]} is under a label that was removed, or that is itself under {lost[0]}.")
    return ordered


def _covering(tree: Taxonomy, ticked: Collection[str]) -> list[str]:
    """The finest of the ticked labels, and any leaf that none of them covers."""
    ticked = set(ticked) - {above for key in ticked for above in tree.lineage.get(key, ())[1:]}
    bare = {leaf.key for leaf in tree.leaves if not set(ticked) & set(tree.lineage[leaf.key])}
    return [label.key for label in tree.walk() if label.key in ticked or label.key in bare]
