"""Each class's F1 as the training set grows, and what more labels are likely to bring."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baselines.recommended import Encoded, fit

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]

SHARES = (0.125, 0.25, 0.5, 1.0)
# With fewer different comments in a class, its F1 moves more by luck than by training.
FEWEST_MEMBERS = 30
# No forecast reaches beyond this many times the present training set.
FURTHEST = 5
DRAWS, BUCKETS = 1000, 500


@dataclass(frozen=True)
class Forecast:
    """The change in F1 that more labels, drawn like the present ones, are likely to bring."""

    gain: float
    low: float  # the range is meant to hold the change nine times in ten
    high: float


@dataclass(frozen=True)
class ClassCurve:
    members: int
    f1: list[float]  # at each size
    forecast: Forecast | None
    note: str  # why there is no forecast; "" if there is one


@dataclass(frozen=True)
class Curves:
    sizes: list[int]  # training comments at each point, averaged over the folds
    more: int
    classes: list[ClassCurve]


def learning_curves(
    comments: Encoded,
    truth: NDArray[np.bool_],
    groups: Integers,
    folds: Integers,
    multi_label: bool,
    more: int = 1000,
    progress: Callable[[int, int], object] | None = None,
) -> Curves:
    """Scores every fold with models trained on growing shares of the others. It costs two cross-validations."""
    random = np.random.default_rng(0)
    numbers, group_of = np.unique(groups, return_inverse=True)
    predicted = np.zeros((len(SHARES), *truth.shape), np.bool_)
    held_out = np.unique(folds)
    sizes = np.zeros(len(SHARES))
    # Each fold takes the groups in an order of its own, so that one lucky small sample does not bend the curve.
    turns = {fold: random.permutation(len(numbers))[group_of] / len(numbers) for fold in held_out}
    for done, (point, fold) in enumerate(product(range(len(SHARES)), held_out), 1):
        train, test = np.flatnonzero((folds != fold) & (turns[fold] < SHARES[point])), np.flatnonzero(folds == fold)
        model = fit(comments.take(train), truth[train], groups[train], multi_label)
        predicted[point, test] = model.predict(comments.take(test))
        sizes[point] += len(train) / len(held_out)
        if progress:
            progress(done, len(SHARES) * len(held_out))
    return summarise_curves(sizes, predicted, truth, group_of, more)


def summarise_curves(
    sizes: Floats, predicted: NDArray[np.bool_], truth: NDArray[np.bool_], groups: Integers, more: int
) -> Curves:
    """`predicted` is sizes × comments × classes, and `groups` are numbered from 0."""
    f1, resampled = _f1_and_bootstrap(predicted, truth, groups)
    classes = []
    for column, members in enumerate(truth.T):
        if len(np.unique(groups[members])) < FEWEST_MEMBERS:
            note = f"Too little to tell: a forecast needs {FEWEST_MEMBERS} different comments in the class."
        elif sizes[0] < 1 or sizes[-1] + more > FURTHEST * sizes[-1]:
            note = f"Too little to tell: there are too few labels yet to see {more:,} further ahead."
        else:
            note = ""
        forecast = None if note else _forecast(sizes, f1[:, column], resampled[:, :, column], more)
        classes.append(ClassCurve(int(members.sum()), f1[:, column].tolist(), forecast, note))
    return Curves([round(size) for size in sizes], more, classes)


def _f1_and_bootstrap(
    predicted: NDArray[np.bool_], truth: NDArray[np.bool_], groups: Integers
) -> tuple[Floats, Floats]:
    """Sizes × classes, and the same for each resampling of the comments. Whole buckets of groups are resampled."""
    counts = np.zeros((BUCKETS, 2, len(predicted), truth.shape[1]))
    each = np.stack([2 * (predicted & truth), predicted.astype(np.int8) + truth], dtype=np.int8)
    np.add.at(counts, groups % BUCKETS, each.transpose(2, 0, 1, 3))
    weights = np.vstack([np.ones(BUCKETS), np.random.default_rng(0).exponential(size=(DRAWS, BUCKETS))])
    # Without the annotation, mypy spends a minute on numpy's overloads in the next line.
    totals: Floats = np.tensordot(weights, counts, 1)
    f1 = totals[:, 0] / np.maximum(totals[:, 1], 1e-9)
    return f1[0], f1[1:]


def _forecast(sizes: Floats, f1: Floats, resampled: Floats, more: int) -> Forecast:
    """Fits 1 - F1 = a × size^-b, the usual shape of a learning curve, and follows it on from the last point."""
    curves = np.vstack([f1, resampled])
    logs = np.log(sizes)
    errors = np.log(np.maximum(1 - curves, 1e-3)).T
    slopes = np.polyfit(logs, errors, 1, w=sizes**0.25)[0]
    growth = np.log1p(more / sizes[-1])
    gains = (1 - curves[:, -1]) * -np.expm1(np.minimum(slopes, 0) * growth)
    # Which comments arrive is luck too. The last doubling shows how much, and luck grows as the root of the step.
    luck = np.std(resampled[:, -1] - resampled[:, -2]) * np.sqrt(growth / (logs[-1] - logs[-2]))
    # Curves flatten at different rates, so the slope itself is trusted only to within about half.
    spread = 1.645 * np.sqrt(gains[1:].var() + luck**2 + (gains[0] / 3) ** 2)
    return Forecast(float(gains[0]), float(max(gains[0] - spread, -f1[-1])), float(min(gains[0] + spread, 1 - f1[-1])))
