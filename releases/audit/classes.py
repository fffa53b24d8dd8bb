"""Turns the labels in someone's files into classes, with no taxonomy to say what they are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from corpus.privacy import scrub
from corpus.readers.labels import split_labels

Labels = tuple[str, ...]

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_LONGEST = 60
_FEW_ROWS = 5


class Classes:
    def __init__(self, cells: Counter[Labels], unused: Iterable[str] = ()) -> None:
        """`cells` counts the rows' labels as they were read, and `unused` are classes that may have no row."""
        # "a, b" is two labels if either is also found apart from the other.
        pieces = {cell: split_labels(cell, cell.__ne__) or (cell,) for labels in cells for cell in labels}
        homes = Counter(key for keys in {frozenset(map(_key, each)) for each in pieces.values()} for key in keys)
        pieces = {cell: each if any(homes[_key(one)] > 1 for one in each) else (cell,) for cell, each in pieces.items()}
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for labels, rows in (*cells.items(), (tuple(unused), 0)):
            for cell in labels:
                for piece in pieces.get(cell, [cell]):
                    spellings[_key(piece)][piece] += rows

        names = {key: found.most_common(1)[0][0] for key, found in spellings.items()}
        self.of = {
            labels: tuple(sorted({names[_key(piece)] for cell in labels for piece in pieces[cell]})) for labels in cells
        }
        ranked = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
        # What a report may call each class, largest first.
        self.shown = {
            names[key]: f"(hidden label {rank})" if _may_be_private(names[key], spellings[key].total()) else names[key]
            for rank, key in enumerate(ranked, 1)
        }
        self.respelt = {
            names[key]: list(found)
            for key, found in spellings.items()
            if len(found) > 1 and self.shown[names[key]] == names[key]
        }


def _key(label: str) -> str:
    number = _WHOLE_NUMBER.fullmatch(label)
    return number[1] if number else " ".join(normalize("NFKC", label).casefold().split()).removesuffix(".")


def _may_be_private(label: str, rows: int) -> bool:
    """A stray separator can push the end of a comment into the label column."""
    words = label.replace("_", " ")
    return len(label) > _LONGEST or (0 < rows < _FEW_ROWS and (len(words.split()) > 4 or scrub(words).text != words))
