"""Read the labels and votes in a row, in the file's own spelling."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from corpus.readers.cells import NULLS
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.documents import storable
from corpus.readers.names import LONGEST
from corpus.readers.parts import Result
from corpus.readers.rows import Rejected, Row

_FLAG_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "x"), True),
    **dict.fromkeys(("false", "no", "n", *map(str.lower, NULLS)), False),
}
_BETWEEN_LABELS = re.compile(r"[|;,]")
_DECIMAL_COMMA = re.compile(r"-?\d+,0+")
_AFTER_PREFIX = re.compile(r"[._:/ ]")

Labeller = Callable[[Row, Sequence[str]], Row | Rejected]


def split_labels(cell: str, is_label: IsLabel) -> tuple[str, ...]:
    """A cell's labels: none, one, a list as JSON or Python writes it, or known labels with separators between."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]") and len(cell) < 2000:
        try:
            return tuple(label for each in ast.literal_eval(cell) if (label := storable(str(each)).strip()))
        except ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError:
            return (cell,)
    if not cell or (cell in NULLS and not is_label(cell)):
        return ()
    if _DECIMAL_COMMA.fullmatch(cell):
        return (cell.replace(",", "."),)
    pieces = tuple(piece.strip() for piece in _BETWEEN_LABELS.split(cell) if piece.strip())
    return pieces if len(pieces) > 1 and not is_label(cell) and all(map(is_label, pieces)) else (cell,)


def read_flag(cell: str) -> bool | None:
    """None for what is neither a 0 nor a 1, however written."""
    word = cell.strip().lower()
    if word in _FLAG_WORDS:
        return _FLAG_WORDS[word]
    try:
        number = float(word.replace(",", "."))
    except ValueError:
        return None
    return bool(number) if number in (0, 1) else None


def flag_spellings(flags: Sequence[str], is_label: IsLabel) -> list[str]:
    """The label that each 0/1 column stands for: its name, or else what follows the prefix that they share."""
    ends = [gap.end() for gap in _AFTER_PREFIX.finditer(flags[0][:LONGEST])] if flags else []
    start = max((end for end in ends if all(name.startswith(flags[0][:end]) for name in flags)), default=0)
    return [name if is_label(name) else name[start:] or name for name in flags]


def make_labeller(header: Sequence[str], columns: Columns, is_label: IsLabel) -> Labeller | None:
    """A function that puts a row's labels and votes on it, if the table has any."""
    if not (columns.label or columns.flags or columns.votes):
        return None
    split = lru_cache(maxsize=4096)(lambda cell: split_labels(cell, is_label))
    flag = lru_cache(maxsize=64)(read_flag)
    label = header.index(columns.label) if columns.label else None
    annotator = header.index(columns.annotator) if columns.annotator else None
    votes = [(name, header.index(name)) for name in columns.votes or ()]
    flag_names = columns.flags or ()
    flags = list(zip(flag_spellings(flag_names, is_label), map(header.index, flag_names), strict=True))
    # A million votes are a few dozen distinct pairs, which then share their memory.
    vote = lru_cache(maxsize=4096)(lambda person, labels: (person.strip(), labels))

    def labelled(row: Row, cells: Sequence[str]) -> Row | Rejected:
        labels = () if label is None else split(cells[label])
        for spelling, index in flags:
            is_set = flag(cells[index])
            if is_set is None:
                return Rejected(row.line, f'has neither 0 nor 1 in the column "{header[index]}"')
            if is_set:
                labels += (spelling,)
        if votes:
            row.votes = tuple([vote(name, voted) for name, index in votes if (voted := split(cells[index]))])
        if annotator is None:
            row.labels = labels
        elif labels:
            if not cells[annotator].strip():
                return Rejected(row.line, "has a vote but no annotator")
            row.votes += (vote(cells[annotator], labels),)
        return row

    return labelled


def gather_votes(results: Iterable[tuple[object, Result]]) -> Iterator[Result]:
    """Join rows that have the same key into one item. Its last vote may be the file's last row, so items wait."""
    items: dict[object, Row] = {}
    later: dict[object, list[tuple[str, tuple[str, ...]]]] = {}
    for key, result in results:
        if not isinstance(result, Row):
            yield result
        elif (item := items.setdefault(key, result)) is not result:
            item.rows += result.rows
            later.setdefault(key, []).extend(result.votes)
    for key, item in items.items():
        item.votes += tuple(later.pop(key, ()))
        yield item
