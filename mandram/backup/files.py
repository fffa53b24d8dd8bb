"""Which files belong in a backup."""

import os
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core.files.storage import Storage, storages
from django.db import connection

from mandram.backup.archive import is_backup
from mandram.home import KEYS
from mandram.peers import HOME_ID
from mandram.storages import DRAFT, FOLDERS, Folder

HOME, REPLACED = "home", "replaced"
# Saved in another way, or true only of this machine, or not to be kept at all.
_LEFT_OUT = {*KEYS, *FOLDERS.values(), "broker", "demo", REPLACED, "address", HOME_ID, "start.lock", "use.lock"}


def stores() -> dict[str, Storage]:
    return {alias: storages[alias] for alias in FOLDERS if alias != "uploads"} | {HOME: Folder(settings.HOME)}


def database_files(path: Path) -> list[Path]:
    return [Path(f"{path}{ending}") for ending in ("", "-wal", "-shm", "-journal")]


def stored_files(store: Storage, folder: str = "") -> Iterator[str]:
    folders, files = store.listdir(folder)
    yield from (f"{folder}{name}" for name in sorted(files) if not name.endswith(DRAFT))
    for name in sorted(folders):
        yield from stored_files(store, f"{folder}{name}/")


def home_files(left_out: list[str]) -> Iterator[str]:
    """The user's own files. Adds to `left_out` what they might expect to be among them."""
    home: Path = settings.HOME
    databases = [home / "mandram.sqlite3", Path(connection.settings_dict["NAME"])]
    never = {home / name for name in _LEFT_OUT} | {each for path in databases for each in database_files(path)}
    for top, folders, files in os.walk(home):
        folders[:] = sorted(name for name in folders if Path(top, name) not in never)
        for path in (Path(top, name) for name in [*folders, *sorted(files)]):
            name = path.relative_to(home).as_posix()
            if path in never or DRAFT in path.name or (path.is_dir() and not path.is_symlink()):
                continue
            # An earlier backup would bring along comments that have since been erased.
            if path.is_file() and not is_backup(path) and name.isprintable():
                yield name
            else:
                left_out.append(name.encode(errors="replace").decode())
