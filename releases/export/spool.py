"""Holds a release's files while they are written side by side. They have no names on disk, so a crash leaves none."""

import hashlib
import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO

from django.conf import settings

PIECE = 2**20


class Spool:
    def __init__(self) -> None:
        self.files: dict[str, IO[bytes]] = {}
        self.digests: dict[str, hashlib._Hash] = {}
        # A download that is never started is never closed either.
        self.close = weakref.finalize(self, _close, self.files)

    def write(self, name: str, data: bytes, header: bytes = b"") -> None:
        """`header` goes first, if the file is new."""
        if name not in self.files:
            self.files[name] = SpooledTemporaryFile(PIECE, dir=str(settings.STAGING))  # noqa: SIM115
            self.digests[name] = hashlib.sha256()
            data = header + data
        self.files[name].write(data)
        self.digests[name].update(data)

    def checksums(self) -> dict[str, str]:
        return {name: self.digests[name].hexdigest() for name in sorted(self.files)}

    def read(self, name: str) -> Iterator[bytes]:
        """Once only, since it then frees the file's space."""
        with self.files[name] as file:
            file.seek(0)
            while piece := file.read(PIECE):
                yield piece


def _close(files: dict[str, IO[bytes]]) -> None:
    for file in files.values():
        file.close()
