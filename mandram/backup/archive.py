"""A backup's file: a zip whose last member, the manifest, has a checksum for each of the others.

tables/TABLE    JSON Lines: the columns' names, then a list of rows on each line
keys/FILE       the keys
STORE/PATH      the files of `home`, and of each storage but the uploads
"""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from corpus.errors import Refused

FORMAT = 1
MANIFEST = "manifest.json"
LATER = "This backup was made by a later version of Mandram. Upgrade, and restore it again."
_COMMENT = b"Mandram backup"


def is_backup(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        file.seek(-len(_COMMENT), 2)
        return file.read() == _COMMENT
    return False


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.checksums: dict[str, str] = {}

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        checksum = hashlib.sha256()
        with self.archive.open(name, "w", force_zip64=True) as member:
            for piece in pieces:
                checksum.update(piece)
                member.write(piece)
        self.checksums[name] = checksum.hexdigest()


@contextmanager
def writing(file: IO[bytes], manifest: dict[str, Any]) -> Iterator[Writer]:
    """The manifest may be added to until the block ends. If the block fails, the file has none and is refused."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        yield (writer := Writer(archive))
        archive.writestr(MANIFEST, json.dumps(manifest | {"format": FORMAT, "checksums": writer.checksums}, indent=1))
        archive.comment = _COMMENT


class Backup:
    """A backup that has been read to its end and found whole."""

    def __init__(self, file: IO[bytes]) -> None:
        damaged = Refused("That file is damaged, cut short or not a Mandram backup. Nothing was changed.")
        try:
            self.archive = zipfile.ZipFile(file)
            self.manifest: dict[str, Any] = json.loads(self.archive.read(MANIFEST))
            if self.manifest["format"] > FORMAT:
                raise Refused(LATER)
            self.migrations = [(app, name) for app, name in self.manifest["migrations"]]
            for name, checksum in self.manifest["checksums"].items():
                with self.archive.open(name) as member:
                    found = hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
                if found != checksum or {"", ".", ".."} & set(name.split("/")):
                    raise damaged
        except zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError:
            raise damaged from None

    def names(self, folder: str) -> list[str]:
        return [name.partition("/")[2] for name in self.manifest["checksums"] if name.startswith(f"{folder}/")]

    def open(self, folder: str, name: str) -> IO[bytes]:
        return self.archive.open(f"{folder}/{name}")

    def has(self, folder: str, name: str, file: Any) -> bool:
        """Whether its copy of a file is the same as this one."""
        return bool(hashlib.file_digest(file, "sha256").hexdigest() == self.manifest["checksums"][f"{folder}/{name}"])

    @property
    def keys(self) -> dict[str, str]:
        return {name: self.archive.read(f"keys/{name}").decode() for name in self.names("keys")}
