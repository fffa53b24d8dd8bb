"""Reads the files of a dataset, one for each split."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from corpus.errors import Refused
from corpus.readers import Columns, Part, Row, open_parts
from corpus.readers.columns import AbsentColumn
from corpus.readers.labels import flag_spellings
from releases.audit.classes import Classes, Labels
from releases.audit.numbering import row_numbers

# What exports put before a cell that a spreadsheet would run.
_FORMULA_GUARD = re.compile(r"'(?=\s*[=+\-@])")
_RELEASE_LABEL = re.compile(rb'fold(?:":\d+,"split":"\w+","|,split,)(label_[\w-]+)')
_MOST_UNIQUE_LABELS = 30


@dataclass
class Split:
    # The path as it was typed, and the shortest end of it that no other split has.
    file: str
    name: str
    format: str
    columns: Columns
    # Its positions in the dataset's lists.
    span: range
    # The row and the reason, for each that holds no comment that can be read.
    left_out: list[tuple[int, str]]
    with_author: list[int]
    notes: list[str]


@dataclass
class Dataset:
    splits: list[Split] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    # None for an unlabelled row. With a 0/1 column for each label, having none of them is a label too.
    labels: list[Labels | None] = field(default_factory=list)
    classes: Classes = field(default_factory=lambda: Classes(Counter()))


def read_dataset(paths: Sequence[Path], columns: Columns) -> Dataset:
    """Each member of a zip, and each sheet of a workbook, is a split of its own."""
    dataset = Dataset()
    seen: dict[tuple[int, int], Path] = {}
    lacking: list[Refused] = []
    for path, name in zip(paths, _short_names(paths), strict=True):
        if not path.is_file():
            raise Refused(f"{path} is a pipe. Save it as a file first.")
        if (identity := (path.stat().st_dev, path.stat().st_ino)) in seen:
            raise Refused(f"{seen[identity]} was given twice; name each split once.")
        seen[identity] = path
        with path.open("rb") as file:
            try:
                try:
                    _read_file(dataset, file, path, name, columns)
                except AbsentColumn as absence:
                    # A shared task's test file often has no labels.
                    lacking.append(Refused(f"{name}: {absence}"))
                    _read_file(dataset, file, path, name, replace(columns, label="", flags=()))
            except Refused as refusal:
                raise Refused(f"{name}: {refusal}") from None
    if len(lacking) == len(paths):
        raise lacking[0]
    if not dataset.texts:
        raise Refused("There is no comment to audit in these files.")

    flags = [label for split in dataset.splits for label in flag_spellings(split.columns.flags or (), lambda _: False)]
    dataset.classes = Classes(Counter(labels for labels in dataset.labels if labels is not None), flags)
    dataset.labels = [None if labels is None else dataset.classes.of[labels] for labels in dataset.labels]
    return dataset


def _storable(path: str | Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def _short_names(paths: Sequence[Path]) -> Iterator[str]:
    steps = [Path(os.path.normpath(path.absolute())).parts for path in paths]
    for own in steps:
        depth = 1
        while any(other != own and other[-depth:] == own[-depth:] for other in steps):
            depth += 1
        yield _storable(Path(*own[-depth:]))


def _on_one_level(file: BinaryIO, columns: Columns) -> Columns:
    """A Mandram release has a label for each level. Unless one is named, the coarsest is audited."""
    file.seek(0)
    found = _RELEASE_LABEL.search(file.readline(2**20))
    return replace(columns, label=found[1].decode()) if found and columns.label is None else columns


def _read_file(dataset: Dataset, file: BinaryIO, path: Path, name: str, columns: Columns) -> None:
    # Empty while columns are guessed. Later it lets a row with a separator in its comment be recognised.
    known: set[str] = set()
    for part in open_parts(file, name, _on_one_level(file, columns), known.__contains__):
        start = len(dataset.texts)
        lines, reasons, authored = _read_part(dataset, part, known)
        rows = row_numbers(file, name, part, lines)
        dataset.rows += [row for at, row in enumerate(rows) if at not in reasons]
        split = Split(
            _storable(path) + part.name.removeprefix(name), part.name, part.format, part.columns,
            range(start, len(dataset.texts)), [(rows[at], reason) for at, reason in reasons.items()],
            [rows[at] for at in authored], part.warnings,
        )  # fmt: skip
        _check_labels(dataset, split, asked=bool(columns.label))
        dataset.splits.append(split)


def _read_part(dataset: Dataset, part: Part, known: set[str]) -> tuple[list[int], dict[int, str], list[int]]:
    """Adds the comments. Returns every row's line and, by position, why some have no comment and which name authors."""
    lines: list[int] = []
    reasons, authored = {}, []
    cells: dict[Labels, Labels | None] = {(): () if part.columns.flags and not part.columns.annotator else None}
    for row in part.rows():
        if not isinstance(row, Row):
            reasons[len(lines)] = row.reason
        elif not row.rows:
            continue
        else:
            if row.labels not in cells:
                cells[row.labels] = tuple(map(unguarded, row.labels))
                known.update(row.labels)
            if row.author_ids:
                authored.append(len(lines))
            dataset.ids.append(row.id)
            dataset.texts.append(row.text)
            dataset.labels.append(cells[row.labels])
        lines.append(row.line)
    return lines, reasons, authored


def unguarded(cell: str) -> str:
    return cell[1:].lstrip() if _FORMULA_GUARD.match(cell) else cell


def _check_labels(dataset: Dataset, split: Split, asked: bool) -> None:
    """Classes are printed, so a column of names or comments must not pass for labels."""
    column, labels = split.columns.label, dataset.labels[split.span.start :]
    if split.columns.votes or split.columns.annotator:
        split.notes.append("Annotators' votes were not audited, only final labels.")
    distinct = len({label for each in set(labels) for label in each or ()})
    if column and (column == split.columns.text or distinct > max(_MOST_UNIQUE_LABELS, len(labels) / 2)):
        problem = f'The column "{column}" has too many different values to be labels'
        if asked:
            raise Refused(f"{problem}; choose another with --label.")
        split.notes.append(f"{problem}, and was not used.")
        split.columns = replace(split.columns, label="")
        dataset.labels[split.span.start :] = [None] * len(labels)
