"""Turn a file of comments, in whatever format, into rows. `open_parts` is the way in."""

from corpus.readers.columns import Columns
from corpus.readers.files import open_parts
from corpus.readers.limits import LIMITS, check_size
from corpus.readers.parts import Part
from corpus.readers.rows import Rejected, Row, Skipped

__all__ = ["LIMITS", "Columns", "Part", "Rejected", "Row", "Skipped", "check_size", "open_parts"]
