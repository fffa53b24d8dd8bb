"""The most that a file may hold: far above real use, and low enough that no file can exhaust the machine."""

import io
from dataclasses import dataclass
from typing import IO

from corpus.errors import Refused

MB = 2**20


@dataclass(slots=True)
class Limits:
    file_bytes: int = 4096 * MB
    unpacked_bytes: int = 16384 * MB
    # Unpacked. A sheet, unlike any other input, is held in memory whole.
    workbook_bytes: int = 1024 * MB
    sheet_cells: int = 20_000_000
    sheet_memory: int = 3072 * MB
    # One line of a table, or one JSON value that cannot be taken a piece at a time.
    record_bytes: int = 128 * MB
    comment_characters: int = 200_000
    json_depth: int = 254
    members: int = 5_000
    columns: int = 2_000


LIMITS = Limits()


def check_limit(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Refused(f"{what} is larger than the limit of {limit // MB:,} MB; split it into smaller files.")


def check_size(file: IO[bytes], name: str) -> None:
    """Refuse a file that is too large, without reading it. Leaves it at its start."""
    file.seek(0, io.SEEK_END)
    size = file.tell()
    file.seek(0)
    check_limit(size, LIMITS.file_bytes, name)
