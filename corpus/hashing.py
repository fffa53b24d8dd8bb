"""Keyed hashes, which let a project recognise a comment, an author or a name without storing it."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import blake2b

from corpus.privacy import Names
from corpus.words import fold


class Hasher:
    def __init__(self, key: bytes) -> None:
        self.key = key
        self._keyed = blake2b(key=key, digest_size=8)
        # The scrubber asks about the same words over and over.
        self._name = lru_cache(maxsize=1 << 16)(lambda key: self._digest(key).hex())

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

    def names(self, spelt: str) -> str:
        """The stored form of what `spell_names` gives."""
        return " ".join(map(self._name, spelt.split()))

    def name_test(self, spelt: str, stored: str) -> Callable[[str], bool] | None:
        """The scrubber's test for a thread's names: those of its new comments, and the hashed ones of the rest."""
        if not stored:
            return Names(spelt) if spelt else None
        known, digest = {*stored.split(), *self.names(spelt).split()}, self._name
        return lambda key: digest(key) in known
