"""A record of erasures, maskings and withdrawals, kept outside the database so that a restore cannot undo them.

An entry has keyed hashes and lengths, never a comment's words, and never ids, which a restored database may give out
again. It is written before the change that it records, and applying it twice changes nothing more.
"""

import json
import secrets
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.utils import timezone

from corpus.errors import Refused
from corpus.hashing import Hasher
from corpus.models import Comment, Project
from corpus.projects import hasher_for
from corpus.sql import chunks

Entry = dict[str, Any]
ERASURE, SPAN, NAME, THREADS = "erasure", "span", "name", "threads"
HOLD, SOURCE, MEMBER, SHARE, TOKEN, DOWNLOAD = "hold", "source", "member", "share", "token", "download"
# The folder for entries that concern no one project.
ACCOUNTS = "accounts"


def digest(hasher: Hasher, words: str) -> int:
    return hasher.number(f"ledger\0{words}")


def _folder(project: Project | None) -> str:
    if not project:
        return ACCOUNTS
    return format(digest(hasher_for(project), f"{project.created.timestamp():.3f}") % 2**64, "016x")


def keys_of(ids: Iterable[int]) -> dict[int, int]:
    """What the ledger calls each of these comments."""
    return {
        pk: key for chunk in chunks(ids) for pk, key in Comment.objects.filter(pk__in=chunk).values_list("id", "key")
    }


def record(project: Project | None, kind: str, **entry: Any) -> None:
    name = f"{_folder(project)}/{timezone.now():%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}.{kind}"
    try:
        storages["ledger"].save(name, ContentFile(json.dumps(entry).encode()))
    except OSError as error:
        raise Refused(f"Nothing was changed, because the ledger could not be written: {error.strerror}.") from None


def entries(project: Project | None, *kinds: str) -> Iterator[tuple[str, Entry]]:
    """The project's entries of these kinds, oldest first."""
    folder = _folder(project)
    for name in sorted(storages["ledger"].listdir(folder)[1]):
        if (kind := name.rpartition(".")[2]) in kinds:
            with storages["ledger"].open(f"{folder}/{name}") as file:
                try:
                    entry = json.load(file)
                except ValueError:
                    raise Refused(f"ledger/{folder}/{name} is damaged. Copy it from a backup, or delete it.") from None
            yield kind, entry


def other_projects(projects: Iterable[Project]) -> int:
    """How many projects besides these have entries."""
    return len(set(storages["ledger"].listdir("")[0]) - set(map(_folder, [None, *projects])))


def is_empty() -> bool:
    return not storages["ledger"].listdir("")[0]
