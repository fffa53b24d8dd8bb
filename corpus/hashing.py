"""Keyed hashes, which let a project recognise a comment, an author or a name without storing it."""

from collections.abc import Callable, Iterable
from hashlib import blake2b

from django.conf import settings

from corpus.errors import Refused
from corpus.models import Project
from corpus.privacy import name_keys
from corpus.words import fold


class Hasher:
    def __init__(self, project: Project) -> None:
        if project.installation != settings.INSTALLATION:
            raise Refused("This project was made with another hash.key: put that file back in MANDRAM_HOME.")
        key = blake2b(f"{settings.HASH_KEY} {project.pk}".encode(), digest_size=32).digest()
        self._keyed = blake2b(key=key, digest_size=8)

    def _digest(self, text: str) -> bytes:
        state = self._keyed.copy()
        state.update(text.encode())
        return state.digest()

    def number(self, text: str) -> int:
        return int.from_bytes(self._digest(text), signed=True)

    def link(self, platform: str, origin_id: str) -> int | None:
        """What other comments call this one."""
        return self.number(f"{platform}\0{origin_id}") if origin_id else None

    def authors(self, spellings: Iterable[str]) -> str:
        return " ".join([self._digest("author\0" + fold(each).lstrip("@")).hex() for each in spellings])

    def names(self, names: Iterable[str]) -> str:
        return " ".join([self._digest(key).hex() for name in names for key in name_keys(name)])

    def name_test(self, stored: Iterable[str]) -> Callable[[str], bool] | None:
        """The scrubber's test for the names of a thread, from its comments' `names`."""
        known = set(" ".join(stored).split())
        return (lambda key: self._digest(key).hex() in known) if known else None
