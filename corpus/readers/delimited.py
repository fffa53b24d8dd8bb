"""CSV, TSV and plain text: find the separator, and split lines into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from corpus.errors import Refused
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.grids import open_grid
from corpus.readers.headers import Cells, find_header, find_named_header, is_coded
from corpus.readers.limits import LIMITS
from corpus.readers.parts import Part
from corpus.readers.streams import OpenText

_FORMATS = {"\t": "TSV", ",": "CSV", ";": "CSV (semicolons)", "|": "CSV (vertical bars)"}
_SNIFFED_ROWS = 200
_MOST_QUOTED_LINES = 20_000
_NEEDS_QUOTES = re.compile(r'["\t\r\n,]')


def open_delimited(text: OpenText, start: str, suffix: str, name: str, columns: Columns, is_label: IsLabel) -> Part:
    """`start` is the beginning of the text, and the file name's `suffix` only settles what the content cannot."""
    # The module's own limit is shorter than a comment may be. It can only be set for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS.record_bytes))
    tabular = suffix in (".csv", ".tsv", ".tab")
    samples = {each: _sample(start, each) for each in _FORMATS}
    scores = {each: _score(samples[each], each, tabular, columns, is_label) for each in _FORMATS}
    separator = max(scores, key=scores.__getitem__)
    if scores[separator] == (0, 0):
        return open_grid(lambda: _lines(text(), tabular), "", "Plain text", name, columns, is_label)
    header = find_header(samples[separator], columns, is_label)
    width = len(header[1]) if header else _usual_width(samples[separator])[0]
    first_line = next(islice(io.StringIO(start, ""), (header or samples[separator][0])[0] - 1, None)).strip()
    spaced = header is not None and f"{separator} " in first_line
    # In a TSV that quotes only where it must, other quotation marks are the commenter's own.
    sparing = separator == "\t" and not (first_line.startswith('"') and (header or first_line.endswith('"')))
    return open_grid(
        lambda: _split(text(), separator, width, spaced, sparing),
        separator,
        _FORMATS[separator],
        name,
        columns,
        is_label,
    )


def _sample(start: str, separator: str) -> list[Cells]:
    return list(islice(_split(io.StringIO(start, ""), separator, spaced=True), _SNIFFED_ROWS))


def _usual_width(sample: list[Cells]) -> tuple[int, float]:
    width, count = max(Counter(len(cells) for _, cells in sample).items(), key=lambda pair: pair[1], default=(0, 0))
    return width, count / max(len(sample), 1)


def _score(
    sample: list[Cells], separator: str, tabular: bool, columns: Columns, is_label: IsLabel
) -> tuple[int, float]:
    """Whether the separator reveals a header with known names, then how even it makes the rows."""
    width, share = _usual_width(sample)
    header = find_named_header(sample, columns, is_label)
    if header and len(header[1]) > 1 and (width > 1 or (header is sample[0] and (tabular or len(sample) < 3))):
        return 1, share
    if separator == "\t":
        return 0, share if sum(len(cells) > 1 for _, cells in sample) > 0.7 * len(sample) else 0
    # Sentences have commas too, so even rows alone do not make a table.
    even = [cells for _, cells in sample if len(cells) == width]
    if width < 2 or share < 0.6:
        return 0, 0
    coded = any(is_coded(column[1:] or column, is_label) for column in zip(*even, strict=True))
    spaced = all(cell.startswith(" ") for cells in even for cell in cells[1:])
    return 0, share if coded or (tabular and share > 0.95 and not spaced) else 0


def _lines(text: Iterable[str], quoted: bool) -> Iterator[Cells]:
    """A comment per line, or per record in a CSV file of one column."""
    # No line has this separator, so a record is one cell.
    return _split(text, "\0", quoted=quoted)


def _split(
    text: Iterable[str],
    separator: str,
    width: int = 0,
    spaced: bool = False,
    sparing: bool = False,
    quoted: bool = True,
) -> Iterator[Cells]:
    """Rows that are not blank. Quotation marks count as CSV's only in a record where they make sense as such.

    One csv.reader for the whole file would let a comment that starts with a quotation mark swallow those after it.
    """
    dialect = csv.reader((), delimiter=separator, strict=True, skipinitialspace=spaced).dialect
    lines = iter(text)
    given_back: list[str] = []
    number = reread = 0

    def continuation(taken: list[str]) -> Iterator[str]:
        while len(taken) < _MOST_QUOTED_LINES and (line := given_back.pop() if given_back else next(lines, "")):
            taken.append(line.replace("\0", ""))
            yield taken[-1]

    while line := given_back.pop() if given_back else next(lines, ""):
        number += 1
        first = number
        if "\0" in line:
            line = line.replace("\0", "")
        cells = None
        if '"' in line and quoted:
            taken = [line]
            try:
                cells = next(csv.reader(chain((line,), continuation(taken)), dialect))
            except csv.Error:
                cells = None
            if cells and separator == "\t" and not _is_quoted(cells, taken, width, sparing):
                cells = None
            if cells:
                number += len(taken) - 1
            else:
                given_back += taken[:0:-1]
                reread += len(taken) - 1
                if reread > 10 * (number + _MOST_QUOTED_LINES):
                    raise Refused(f"Too many quotation marks are never closed, one of them on line {number}.")
        cells = cells or line.rstrip("\r\n").split(separator)
        if cells[0].strip() or "".join(cells).strip():
            yield first, cells


def _is_quoted(cells: list[str], lines: list[str], width: int, sparing: bool) -> bool:
    """Whether a TSV record was written with quoting, as some tools do and others do not."""
    if len(lines) > 1:
        return any(line.count("\t") + 1 < max(width, 2) for line in lines)
    return not sparing or any(_NEEDS_QUOTES.search(cell) for cell in cells if f'"{cell}"' in lines[0] or '"' in cell)
