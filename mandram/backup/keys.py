"""The keys during a restore. Django reads them as it loads, so they are chosen before it does."""

import os
from pathlib import Path

from corpus.errors import Refused
from mandram.home import KEYS, given_secret, home_folder, private_folder
from mandram.storages import whole_file


class Keys:
    def __init__(self, restored: dict[str, str]) -> None:
        """Has this process use the backup's keys, and changes no file."""
        given = {name: key for name, variable in KEYS.items() if (key := given_secret(variable))}
        if given.get("hash.key", restored["hash.key"]) != restored["hash.key"]:
            raise Refused("MANDRAM_HASH_KEY is not this backup's. Unset it, and the backup's goes to hash.key.")
        files = (home_folder() / name for name in KEYS)
        self.old = {path.name: path.read_text(errors="replace").strip() for path in files if path.exists()} | given
        # A key that the environment gives stays out of the home.
        self.new = {name: key for name, key in restored.items() if name in KEYS and name not in given}
        os.environ.update({KEYS[name]: key for name, key in self.new.items()})

    def write(self, aside: Path) -> None:
        for name, key in self.new.items():
            if self.old.get(name, key) != key:
                _write(private_folder(aside) / name, self.old[name])
            _write(home_folder() / name, key)


def _write(path: Path, key: str) -> None:
    with whole_file(path) as file:
        file.write(key.encode())
