"""Writes a dataset again as folds and splits that keep copies together."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from corpus.errors import Refused
from corpus.spreadsheets import csv_lines
from releases.audit.dataset import Dataset
from releases.folds import assign_folds, assign_splits

SHARES = {"train": 80, "dev": 10, "test": 10}


def check_folder(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise Refused(f"{folder} has files in it. Name a new or empty folder for the repaired files.")


def write_repaired(dataset: Dataset, groups: list[int], folder: Path, k: int, seed: int) -> dict[str, Any]:
    """Returns how many rows each fold and split has."""
    folds = assign_folds(groups, dataset.labels, k, seed, parts=_each_label)
    names = list(SHARES)
    splits = [names[at] for at in assign_splits(groups, dataset.labels, [*SHARES.values()], seed, parts=_each_label)]
    sources = [split.name for split in dataset.splits for _ in split.span]
    several = any(labels is not None and len(labels) != 1 for labels in dataset.labels)
    columns: dict[str, list[Any]] = {"file": sources, "row": dataset.rows}
    if any(dataset.ids):
        columns["id"] = dataset.ids
    columns["text"] = dataset.texts
    if dataset.classes.shown:
        columns["label"] = [each if each is None else list(each) if several else each[0] for each in dataset.labels]
    columns |= {"group": groups, "fold": folds, "split": splits}

    def rows() -> Iterator[tuple[Any, ...]]:
        return zip(*columns.values(), strict=True)

    (folder / "folds").mkdir(parents=True)
    _write(folder / "data.jsonl", _json_lines(dict(zip(columns, row, strict=True)) for row in rows()))
    for name in SHARES:
        _write(folder / f"{name}.csv", csv_lines(columns, (row for row in rows() if row[-1] == name)))
    for fold in range(k):
        _write(folder / "folds" / f"fold-{fold}.csv", csv_lines(columns, (row for row in rows() if row[-2] == fold)))
    left_out = [{"file": each.name, "row": row, "reason": why} for each in dataset.splits for row, why in each.left_out]
    if left_out:
        _write(folder / "left-out.jsonl", _json_lines(left_out))
    return {
        "folder": str(folder),
        "folds": [folds.count(fold) for fold in range(k)],
        "splits": {name: splits.count(name) for name in SHARES},
        "left_out": len(left_out),
    }


def _each_label(labels: Any) -> Iterable[Any]:
    return labels or [labels]


def _json_lines(rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    return (json.dumps(row).encode() + b"\n" for row in rows)


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("xb") as file:
        file.writelines(pieces)
