"""What the reader of a scraper's format declares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from corpus.readers.documents import Json
from corpus.readers.parts import Result


@dataclass(frozen=True, slots=True)
class Scraper:
    name: str
    # Given a record and the object that its list was in.
    matches: Callable[[Json, Json], bool]
    # Given a line number, those two, and the list to add warnings to.
    read: Callable[[int, Json, Json, list[str]], Iterator[Result]]
    # The fields that hold the comment.
    texts: tuple[str, ...]
    # Every field that is read, if records are flat and so may come as a table.
    fields: tuple[str, ...] = ()
    # It reads its own labels and votes.
    labelled: bool = False


def dig(value: Any, *path: str) -> Any:
    """The value at a path, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
