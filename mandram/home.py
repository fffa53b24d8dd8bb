"""The folder that holds an installation's state, and the secrets made in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home_folder() -> Path:
    return Path(os.environ.get("MANDRAM_HOME") or user_data_path("mandram", appauthor=False)).expanduser().resolve()


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def secret(path: Path) -> str:
    """The secret kept in this file, made on first use."""
    if not path.exists():
        # The web server and the worker may start together, and must agree.
        with FileLock(path.with_name("start.lock")):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(48))
                draft.replace(path)
    return path.read_text().strip()
