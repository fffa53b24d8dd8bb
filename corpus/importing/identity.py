"""Decides which rows of a plain table have been imported before.

A row's key is its content with its occurrence number. The published splits of a labelled corpus have no ids and
share many comments, yet each of their rows is wanted; a second export of one table shares rows too, and those
are not. The two differ in how they overlap, so that is judged once for each file.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

NEARLY_ALL = 0.8


def _key(content: int, occurrence: int) -> int:
    return (content + occurrence * 0x9E3779B97F4A7C15 + 2**63) % 2**64 - 2**63


def number_rows(contents: Sequence[int], seen: dict[int, int] | None = None) -> list[int]:
    """Keys for rows, counting occurrences on from `seen`."""
    seen = {} if seen is None else seen
    keys = []
    for content in contents:
        occurrence = seen.get(content, 0)
        seen[content] = occurrence + 1
        keys.append(_key(content, occurrence) if occurrence else content)
    return keys


class LabelledTables:
    """Keys for the labelled rows without ids in one import's files."""

    def __init__(self, stored: Mapping[int, int], source_of: Mapping[int, int]) -> None:
        """`stored` has each known key's comment id, and `source_of` each labelled comment's file."""
        self.stored, self.source_of = stored, source_of
        self.sizes = Counter(source_of.values())
        self.seen: dict[int, int] = {}
        self.files: dict[tuple[int, int], list[int]] = {}

    def number(self, contents: Sequence[int]) -> list[int]:
        whole = (len(contents), sum(contents))
        if whole not in self.files:
            if not self._seen_before(contents):
                for content in contents:
                    while _key(content, self.seen.get(content, 0)) in self.stored:
                        self.seen[content] = self.seen.get(content, 0) + 1
            self.files[whole] = number_rows(contents, self.seen)
        return self.files[whole]

    def _seen_before(self, contents: Sequence[int]) -> bool:
        """True if the file is mostly old rows, holds most of an old file, or has its old rows in their old order."""
        old = [self.stored[key] for key in number_rows(contents) if key in self.stored]
        shared = Counter(self.source_of[comment] for comment in old if comment in self.source_of)
        in_order = sum(abs(after - before) == 1 for before, after in pairwise(old))
        return (
            len(old) >= NEARLY_ALL * len(contents)
            or any(rows >= NEARLY_ALL * self.sizes[source] for source, rows in shared.items())
            or in_order >= len(old) / 2
        )
