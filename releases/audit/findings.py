"""What is wrong with a dataset, as plain data. It holds counts and row numbers, and never a comment."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import permutations
from typing import Any

from releases.audit.dataset import Dataset, Split
from releases.audit.texts import KINDS, Examined

Findings = dict[str, Any]

AUTHOR = "author's name or id"
# A class is rare when the largest has this many times its rows.
RARE_RATIO = 20


def find_faults(dataset: Dataset, examined: Examined, folds: int) -> Findings:
    groups = examined.groups
    texts_in = {split.name: set(_of(split, dataset.texts)) for split in dataset.splits}
    groups_in = {split.name: set(_of(split, groups)) for split in dataset.splits}
    overlaps = []
    for split, other in permutations(dataset.splits, 2):
        if shared := [at for at in split.span if groups[at] in groups_in[other.name]]:
            exact = sum(dataset.texts[at] in texts_in[other.name] for at in shared)
            counts = {"rows": len(shared), "exact": exact, "near": len(shared) - exact}
            numbers = [dataset.rows[at] for at in shared]
            overlaps.append({"file": split.file, "other": other.file, **counts, "row_numbers": numbers})
    personal = [each for split in dataset.splits for each in _personal_data(dataset, split, examined.kinds)]
    return {
        "clean": not overlaps and not any(each["certain"] for each in personal),
        "rows": len(groups),
        "groups": len(set(groups)),
        "files": [_describe(dataset, split, groups) for split in dataset.splits],
        "overlaps": overlaps,
        "conflicts": list(_conflicts(dataset, groups)),
        "personal_data": personal,
        "classes": list(_classes(dataset, groups, folds)),
    }


def _of(split: Split, values: Sequence[Any]) -> Sequence[Any]:
    return values[split.span.start : split.span.stop]


def _describe(dataset: Dataset, split: Split, groups: list[int]) -> Findings:
    rows, texts, distinct = len(split.span), len(set(_of(split, dataset.texts))), len(set(_of(split, groups)))
    firsts: dict[int, int] = {}
    repeats = [dataset.rows[at] for at in split.span if firsts.setdefault(groups[at], at) != at]
    return {
        "file": split.file,
        "name": split.name,
        "format": split.format,
        "text_column": split.columns.text or None,
        "label_columns": [name for name in (split.columns.label, *(split.columns.flags or ())) if name],
        "rows": rows,
        "groups": distinct,
        "unlabelled": _of(split, dataset.labels).count(None),
        "repeats": {"rows": len(repeats), "exact": rows - texts, "near": texts - distinct, "row_numbers": repeats},
        "left_out": [{"row": row, "reason": reason} for row, reason in split.left_out],
        "notes": split.notes,
    }


def _disputed(keys: Sequence[Hashable], dataset: Dataset) -> set[Hashable]:
    first: dict[Hashable, object] = {}
    pairs = zip(keys, dataset.labels, strict=True)
    return {key for key, labels in pairs if labels is not None and first.setdefault(key, labels) != labels}


def _conflicts(dataset: Dataset, groups: list[int]) -> Iterator[Findings]:
    disputed, texts = _disputed(groups, dataset), _disputed(dataset.texts, dataset)
    members = defaultdict(list)
    exact = set()
    for split in dataset.splits:
        for at in split.span:
            if groups[at] in disputed and (labels := dataset.labels[at]) is not None:
                shown = [dataset.classes.shown[label] for label in labels]
                members[groups[at]].append({"file": split.file, "row": dataset.rows[at], "labels": shown})
                if dataset.texts[at] in texts:
                    exact.add(groups[at])
    for group in sorted(members, key=lambda group: group not in exact):
        yield {"group": group, "exact": group in exact, "rows": members[group]}


def _personal_data(dataset: Dataset, split: Split, kinds: list[tuple[str, ...]]) -> Iterator[Findings]:
    rows: dict[str, list[int]] = defaultdict(list, {AUTHOR: split.with_author})
    for at in split.span:
        for kind in kinds[at]:
            rows[kind].append(dataset.rows[at])
    for kind, numbers in sorted(rows.items()):
        if numbers:
            certain = kind in (AUTHOR, *KINDS.values())
            yield {"file": split.file, "kind": kind, "certain": certain, "rows": len(numbers), "row_numbers": numbers}


def _classes(dataset: Dataset, groups: list[int], folds: int) -> Iterator[Findings]:
    sizes = {
        split.file: Counter(label for labels in _of(split, dataset.labels) for label in labels or ())
        for split in dataset.splits
        if any(labels is not None for labels in _of(split, dataset.labels))
    }
    holders = defaultdict(set)
    for group, labels in zip(groups, dataset.labels, strict=True):
        for label in labels or ():
            holders[label].add(group)
    totals: Counter[str] = sum(sizes.values(), Counter())
    largest = max(totals.values(), default=0)
    for label, shown in dataset.classes.shown.items():
        yield {
            "label": shown,
            "rows": totals[label],
            "groups": len(holders[label]),
            "files": {file: counts[label] for file, counts in sizes.items()},
            "rare": len(holders[label]) < folds or totals[label] * RARE_RATIO < largest,
            "missing_from": [file for file, counts in sizes.items() if not counts[label]],
            "spellings": dataset.classes.respelt.get(label, [shown]),
        }
