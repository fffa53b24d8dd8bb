"""Bytes, packed or not, as text that can be read more than once."""

import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any

lazy from charset_normalizer import from_bytes

from corpus.errors import Refused
from corpus.readers.limits import LIMITS, check_limit

# Each call gives the content from its start.
OpenBytes = Callable[[], IO[bytes] | io.BufferedIOBase]
OpenText = Callable[[], IO[str]]

HEAD_BYTES = 2**20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UNPACKING_ERRORS = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)
_DAMAGED = "The archive is damaged or cut short; pack or download it again."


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
        except _UNPACKING_ERRORS:
            raise Refused(_DAMAGED) from None
        except OSError as error:
            # With no error number it comes from the unpacker, as bzip2's does, and not from the disk.
            if error.errno:
                raise
            raise Refused(_DAMAGED) from None
        self.total += len(chunk)
        check_limit(self.total, LIMITS.unpacked_bytes, "The unpacked file")
        if self.by_line:
            self.line = 0 if b"\n" in chunk or b"\r" in chunk else self.line + len(chunk)
            check_limit(self.line, LIMITS.record_bytes, "One line of the file")
        buffer[: len(chunk)] = chunk
        return len(chunk)


def open_zip(source: OpenBytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source())
    except (*_UNPACKING_ERRORS, NotImplementedError, ValueError, OSError):
        raise Refused(_DAMAGED) from None


def unzip(archive: zipfile.ZipFile, member: str | zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError:
        raise Refused("The zip has a password or an unusual compression; unpack it first.") from None
    except (*_UNPACKING_ERRORS, ValueError, OSError):
        raise Refused(_DAMAGED) from None


def gunzip(source: OpenBytes) -> gzip.GzipFile:
    return gzip.GzipFile(fileobj=source(), mode="rb")


def open_bytes(source: OpenBytes, by_line: bool = False) -> IO[bytes]:
    return io.BufferedReader(_Guarded(source, by_line), 2**16)


def read_head(source: OpenBytes, size: int = HEAD_BYTES) -> bytes:
    return open_bytes(source).read(size)


def encoding_of(head: bytes) -> str:
    # A sample, like a file that was cut off, may end in the middle of a character.
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        head = head[: len(head) // 2 * 2]
        high_byte = head[-1] if head.startswith(codecs.BOM_UTF16_LE) else head[-2]
        head = head[:-2] if 0xD8 <= high_byte <= 0xDB else head
    else:
        head = head[:-3] + re.sub(rb"[\xc2-\xf4][\x80-\xbf]*\Z", b"", head[-3:])
    # Its scoring of "mess" is turned off: comments are messy, and an emoji could make UTF-8 lose to Windows-1252.
    match = from_bytes(
        head, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise Refused("The file is not text that can be read; save it as CSV UTF-8, XLSX or JSON.")
    return match.encoding.replace("utf_8", "utf_8_sig")


def open_text(source: OpenBytes, encoding: str, by_line: bool = False) -> IO[str]:
    """Line ends are left as they are, since they may be inside a comment."""
    return io.TextIOWrapper(open_bytes(source, by_line), encoding, "replace", newline="")
