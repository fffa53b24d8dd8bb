"""Bytes, packed or not, as text that can be read more than once."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from gzip import BadGzipFile
from typing import IO, Any

from corpus.errors import Refused
from corpus.readers.limits import LIMITS, check_limit

# Each call gives the content from its start.
OpenBytes = Callable[[], IO[bytes] | io.BufferedIOBase]
OpenText = Callable[[], IO[str]]

HEAD_BYTES = 2**20
UNPACKING_ERRORS = (BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)
DAMAGED = "The archive is damaged or cut short; pack or download it again."


class _Guarded(io.RawIOBase):
    """Applies the limits as bytes arrive, and leaves the caller's file open."""

    def __init__(self, source: OpenBytes, by_line: bool) -> None:
        self.stream = source()
        self.by_line = by_line
        self.total = self.line = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self.stream.read(len(buffer))
        except UNPACKING_ERRORS:
            raise Refused(DAMAGED) from None
        self.total += len(chunk)
        check_limit(self.total, LIMITS.unpacked_bytes, "The unpacked file")
        if self.by_line:
            self.line = 0 if b"\n" in chunk or b"\r" in chunk else self.line + len(chunk)
            check_limit(self.line, LIMITS.record_bytes, "One line of the file")
        buffer[: len(chunk)] = chunk
        return len(chunk)


def read_head(source: OpenBytes, size: int = HEAD_BYTES) -> bytes:
    return io.BufferedReader(_Guarded(source, by_line=False)).read(size)


def encoding_of(head: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False).best()
    if match is None:
        raise Refused("The file is not text that can be read; save it as CSV UTF-8, XLSX or JSON.")
    return match.encoding.replace("utf_8", "utf_8_sig")


def open_text(source: OpenBytes, encoding: str, by_line: bool = False) -> IO[str]:
    """Line ends are left as they are, since they may be inside a comment."""
    return io.TextIOWrapper(io.BufferedReader(_Guarded(source, by_line), 2**16), encoding, "replace", newline="")
