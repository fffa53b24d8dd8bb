"""Row numbers as a spreadsheet shows them. Readers count lines, and one quoted cell can span several."""

import zipfile
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import BinaryIO

from corpus.readers import Part
from corpus.readers.streams import OpenBytes, encoding_of, gunzip, open_text, open_zip, read_head, unzip


def row_numbers(file: BinaryIO, name: str, part: Part, lines: list[int]) -> list[int]:
    """The row that starts on each of these lines. In a JSON document, which may be one line, the record's position."""
    if part.format.rstrip(")").endswith("JSON"):
        return list(range(1, len(lines) + 1))
    starts = sorted(set(lines))
    unbroken = not starts or starts[-1] <= len(starts) + 1
    if unbroken or not any(kind in part.format for kind in ("CSV", "TSV", "Plain text")):
        return lines
    source = _unpacked(file, part.name.removeprefix(f"{name}/"))
    text = open_text(source, encoding_of(read_head(source)))
    rows, line, row = {}, 1, 1
    for start in starts:
        row += _count_rows(islice(text, start - line))
        rows[line := start] = row
    return [rows[line] for line in lines]


def _count_rows(lines: Iterable[str]) -> int:
    """A row ends where its quotation marks are paired. If they never are, they were the commenter's own."""
    rows = waiting = quotes = 0
    for line in lines:
        quotes += line.count('"')
        rows, waiting = (rows, waiting + 1) if quotes % 2 else (rows + 1, 0)
    return rows + waiting


def _unpacked(file: BinaryIO, member: str) -> OpenBytes:
    def rewound() -> BinaryIO:
        file.seek(0)
        return file

    def inflated(source: OpenBytes) -> OpenBytes:
        return partial(gunzip, source) if read_head(source, 2) == b"\x1f\x8b" else source

    source = inflated(rewound)
    return inflated(partial(unzip, open_zip(source), member)) if zipfile.is_zipfile(source()) else source
