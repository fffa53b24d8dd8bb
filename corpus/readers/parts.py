"""A file, a zip's member or a workbook's sheet, recognised and ready to be read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from corpus.readers.columns import Columns
from corpus.readers.rows import Rejected, Row, Skipped

Result = Row | Skipped | Rejected
# How much of a table its columns are guessed from.
SAMPLE_ROWS = 1000


class Evidence(IntEnum):
    """How sure it is that a part holds comments, and not the notes or statistics that came with them."""

    NONE = 0
    PROSE = 1
    NAMED = 2


@dataclass(slots=True)
class Part:
    name: str
    format: str
    # The columns that a person may choose from; none for a scraper's own format.
    header: list[str]
    columns: Columns
    # Reads from the start at every call. Parts share their file, so finish with one before starting another.
    rows: Callable[[], Iterator[Result]]
    # Complete once the rows have been read.
    warnings: list[str] = field(default_factory=list)
    evidence: Evidence = Evidence.NAMED
