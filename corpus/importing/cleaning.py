"""The costly work on a chunk of rows, as pure functions that helper processes can run."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from corpus.duplicates import fingerprint
from corpus.hashing import Hasher
from corpus.language import sort_languages
from corpus.privacy import scrub_all
from corpus.words import fold

TEXT_COLUMNS = ("text", "folded", "fingerprint", "text_hash", "tokens", "characters")
_hasher = lru_cache(maxsize=1)(Hasher)


def text_columns(text: str, hasher: Hasher) -> tuple[Any, ...]:
    """The columns that follow from a comment's text."""
    folded = fold(text)
    return text, folded, fingerprint(folded), hasher.number(text), len(text.split()), len(text)


def hash_people(key: bytes, people: Sequence[tuple[Sequence[str], Sequence[str]]]) -> tuple[list[str], list[str]]:
    """Each row's `names` and `authors`."""
    hasher = _hasher(key)
    return [hasher.names(names) for names, _ in people], [hasher.authors(ids) for _, ids in people]


def clean(
    key: bytes, texts: Sequence[str], names: Sequence[str], languages: tuple[str, ...]
) -> list[tuple[str, str, tuple[Any, ...]]]:
    """Why each comment is held, its language ("" if there are none to sort into) and its text columns.

    `names` has the hashed names in each comment's thread.
    """
    hasher = _hasher(key)
    tests = {each: hasher.name_test(each) for each in set(names)}
    scrubbed = scrub_all(texts, [tests[each] for each in names])
    found = sort_languages([each.text for each in scrubbed], languages) if languages else [""] * len(texts)
    return [(each.held, code, text_columns(each.text, hasher)) for each, code in zip(scrubbed, found, strict=True)]


def warm_up() -> None:
    names, _ = hash_people(b"", [(["Kavi Arasan"], [])])
    clean(b"", ["@Kavi Arasan my name is kavi, call 9840012345 or a@example.com, நன்றி"], names, ("en", "ta-en"))
