"""CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

_ROWS_AT_ONCE = 2000


def as_text(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, list):
        value = ",".join(value)
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> Iterator[bytes]:
    # The mark tells Excel that the file is UTF-8.
    yield codecs.BOM_UTF8
    rest = chain([header], rows)
    while chunk := list(islice(rest, _ROWS_AT_ONCE)):
        yield csv_page(chunk)


def csv_page(rows: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(page := io.StringIO()).writerows(map(as_text, row) for row in rows)
    return page.getvalue().encode()
