"""The folder that holds an installation's state, and the secrets made in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from corpus.errors import Refused

# Each key's file in the home, and the variable that gives it instead. With `_FILE` added, the variable names a file.
KEYS = {"secret.key": "MANDRAM_SECRET_KEY", "hash.key": "MANDRAM_HASH_KEY"}
# What joins several homes into one installation, besides the database and the broker.
SHARED_VARIABLES = (*KEYS.values(), *(f"{name}_FILE" for name in KEYS.values()), "MANDRAM_S3_BUCKET")
SHORTEST_KEY = 32


def home_folder() -> Path:
    return Path(os.environ.get("MANDRAM_HOME") or user_data_path("mandram", appauthor=False)).expanduser().resolve()


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def given_secret(variable: str) -> str:
    """The secret in this variable or in the file that its `_FILE` twin names; empty if neither is set."""
    if value := os.environ.get(variable, "").strip():
        return value
    if not (path := os.environ.get(f"{variable}_FILE")):
        return ""
    if not (value := Path(path).read_text().strip()):
        raise Refused(f"The file that {variable}_FILE names is empty.")
    return value


def secret(path: Path) -> str:
    """The secret that the environment gives, or else the one kept in this file, made on first use."""
    given = given_secret(KEYS[path.name]) if path.name in KEYS else ""
    if not given and not path.exists():
        # The web server and the worker may start together, and must agree.
        with FileLock(path.with_name("start.lock")):
            if not path.exists():
                _make_secret(path)
    value = given or path.read_text().strip()
    if len(value) < SHORTEST_KEY:
        raise Refused(f"{KEYS[path.name] if given else path} must hold at least {SHORTEST_KEY} characters.")
    return value


def _make_secret(path: Path) -> None:
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("w") as file:
        print(secrets.token_urlsafe(48), end="", file=file, flush=True)
        os.fsync(file)
    draft.replace(path)
