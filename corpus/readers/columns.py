"""Which column of a table holds what."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from corpus.errors import Refused

IsLabel = Callable[[str], bool]


class AbsentColumn(Refused):
    """A column was asked for that this table lacks, though another sheet or member may have it."""


@dataclass(frozen=True, slots=True)
class Columns:
    """None means "guess"; "" or () means that there is no such column."""

    text: str | None = None
    id: str | None = None
    parent: str | None = None
    author: str | None = None
    video: str | None = None
    label: str | None = None
    # With `label` or `flags`, makes each row one person's vote.
    annotator: str | None = None
    # A column per annotator.
    votes: tuple[str, ...] | None = None
    # A 0/1 column per label.
    flags: tuple[str, ...] | None = None
    # What identifies an item, in a table with a row per vote.
    item: tuple[str, ...] | None = None
    # The texts that came before the comment, oldest first.
    context: tuple[str, ...] | None = None
    # Further columns that name the author, such as a display name beside a handle.
    names: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        # JSON gives tuples back as lists.
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), list):
                object.__setattr__(self, field.name, tuple(value))

    def named(self) -> list[str]:
        """Every column that has a role, once each."""
        values = [getattr(self, field.name) or () for field in fields(self)]
        return list(dict.fromkeys(name for value in values for name in ((value,) if isinstance(value, str) else value)))

    def spelled_as(self, header: Sequence[str]) -> Columns:
        """The same choices in the header's own spelling."""
        changes: dict[str, Any] = {}
        for field in fields(self):
            if value := getattr(self, field.name):
                one = isinstance(value, str)
                changes[field.name] = _find(value, header) if one else tuple(_find(name, header) for name in value)
        return replace(self, **changes)


def fold(name: str) -> str:
    return name.strip().casefold()


def absent(names: Iterable[str], header: Sequence[str]) -> set[str]:
    return set(map(fold, names)) - set(map(fold, header))


def listed(header: Sequence[str]) -> str:
    return ", ".join(header[:40]) + (f" and {len(header) - 40} more" if len(header) > 40 else "")


def _find(name: str, header: Sequence[str]) -> str:
    if name in header:
        return name
    for column in header:
        if fold(column) == fold(name):
            return column
    raise AbsentColumn(f'There is no column "{name}"; the columns are {listed(header)}.')
