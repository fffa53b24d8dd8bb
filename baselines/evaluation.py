"""Splits labelled comments into folds, and sets a model's predictions against their labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from baselines.metrics import Labels, Tally

# Comments × classes: whether the comment has the class.
Indicators = NDArray[np.bool_]

# The fold of another release's comments, which are only ever trained on.
EXTRA = -1


class Answer(NamedTuple):
    """The comments of a fold that have the same true and predicted classes."""

    truth: Sequence[str]
    predicted: Sequence[str]
    size: int
    # Their ids, if the prediction is wrong.
    mistaken: list[int]


class Example(NamedTuple):
    id: int
    text: str
    # None if it has no label on this level. It stays, so that the levels can share their features.
    labels: Labels | None
    fold: int
    group: int
    scored: bool = True


@dataclass(frozen=True)
class Fold:
    """All that a model may know: rows to learn from, with their labels and groups, and rows to label."""

    train: NDArray[np.intp]
    truth: Indicators
    groups: NDArray[Any]
    test: NDArray[np.intp]
    multi_label: bool


class Data:
    def __init__(self, examples: Sequence[Example], classes: Sequence[str], multi_label: bool) -> None:
        self.examples, self.classes, self.multi_label = examples, classes, multi_label
        self.texts = [each.text for each in examples]
        rows = {labels: [key in (labels or ()) for key in classes] for labels in {each.labels for each in examples}}
        self._truth = np.array([rows[each.labels] for each in examples], dtype=np.bool_)
        self._fold_of = np.array([each.fold for each in examples])
        self._groups = np.array([each.group for each in examples])
        self._labelled = np.array([each.labels is not None for each in examples], dtype=np.bool_)
        self._scored = self._labelled & np.array([each.scored and each.fold != EXTRA for each in examples], np.bool_)

    @cached_property
    def digest(self) -> str:
        """Features are kept under this, so those of a text that has since been masked or erased cannot be found."""
        return blake2b("\0".join(self.texts).encode()).hexdigest()

    @property
    def folds(self) -> list[int]:
        """Those that have a comment to score, and another fold to learn from."""
        learnable = set(self._fold_of[self._labelled].tolist()) - {EXTRA}
        return sorted(set(self._fold_of[self._scored].tolist())) if len(learnable) > 1 else []

    def fold(self, number: int, extra: bool = False) -> Fold:
        train = np.flatnonzero(self._labelled & (self._fold_of != number) & (extra | (self._fold_of != EXTRA)))
        return Fold(train, self._truth[train], self._groups[train], self._test(number), self.multi_label)

    def _test(self, number: int) -> NDArray[np.intp]:
        return np.flatnonzero(self._scored & (self._fold_of == number))

    def answers(self, number: int, predicted: Indicators) -> list[Answer]:
        ids = defaultdict(list)
        rows = self._test(number)
        for row, *pair in zip(rows, self._truth[rows].tolist(), predicted.tolist(), strict=True):
            truth, given = (tuple(key for key, has in zip(self.classes, each, strict=True) if has) for each in pair)
            ids[truth, given].append(self.examples[row].id)
        return [Answer(truth, given, len(pks), pks * (truth != given)) for (truth, given), pks in ids.items()]


def tally(answers: Iterable[Sequence[Any]]) -> Tally:
    """`answers` may have been through JSON."""
    return Counter({(tuple(truth), tuple(predicted)): size for truth, predicted, size, _ in answers})
