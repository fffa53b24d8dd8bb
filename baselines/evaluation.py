"""Cross-validate a model on given folds, and score its pooled out-of-fold predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from baselines.classifiers import MODELS, Indicators, predict
from baselines.features import Counts
from corpus.errors import Refused


@dataclass(frozen=True)
class ClassScores:
    key: str
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores:
    """Macro averages run over the classes that occur anywhere in the labels, and so do those of each fold."""

    macro_f1: float
    weighted_f1: float
    accuracy: float  # with several labels, the whole set must be right
    macro_precision: float
    macro_recall: float
    fold_macro_f1: list[float]  # in fold order, for the folds that hold comments
    per_class: list[ClassScores]  # every class asked for, in that order
    confusion: list[list[int]] | None  # [true][predicted], ordered as per_class; None with several labels
    rare_classes: list[str]  # missing from some fold, where they score 0 whatever the model


def evaluate(
    model: str,
    counts: Counts,
    labels: Sequence[tuple[str, ...]],
    folds: Sequence[int],
    classes: Sequence[str],
    multi_label: bool,
) -> Scores:
    """`counts`, `labels` and `folds` describe the same comments in the same order: see `Counts.take`."""
    if model not in MODELS:
        raise Refused(f"There is no model named {model}; choose from {', '.join(MODELS)}.")
    if not len(counts) == len(labels) == len(folds):
        raise ValueError("counts, labels and folds differ in length")
    if not multi_label and any(len(keys) != 1 for keys in labels):
        raise ValueError("each comment needs exactly one label")
    truth = _indicators(labels, classes)
    if not truth.any():
        raise Refused("There are no labelled comments to train on.")

    fold_of = np.asarray(folds)
    held_out = [fold_of == fold for fold in np.unique(fold_of)]
    predicted = np.zeros_like(truth)
    for rows in held_out:
        train, test = np.flatnonzero(~rows), np.flatnonzero(rows)
        predicted[test] = predict(model, counts.take(train), truth[train], counts.take(test), multi_label)
    return _score(truth, predicted, held_out, classes, multi_label)


def _indicators(labels: Sequence[tuple[str, ...]], classes: Sequence[str]) -> Indicators:
    columns = {key: column for column, key in enumerate(classes)}
    truth = np.zeros((len(labels), len(classes)), dtype=np.bool_)
    for row, keys in enumerate(labels):
        for key in keys:
            truth[row, columns[key]] = True
    return truth


def _score(
    truth: Indicators,
    predicted: Indicators,
    held_out: Sequence[NDArray[np.bool_]],
    classes: Sequence[str],
    multi_label: bool,
) -> Scores:
    support = truth.sum(axis=0)
    occurs = support > 0
    in_every_fold = np.all([truth[rows].any(axis=0) for rows in held_out], axis=0)
    precision, recall, f1 = _precision_recall_f1(truth, predicted)
    return Scores(
        macro_f1=float(f1[occurs].mean()),
        weighted_f1=float(np.average(f1, weights=support)),
        accuracy=float((truth == predicted).all(axis=1).mean()),
        macro_precision=float(precision[occurs].mean()),
        macro_recall=float(recall[occurs].mean()),
        fold_macro_f1=[
            float(_precision_recall_f1(truth[rows], predicted[rows])[2][occurs].mean()) for rows in held_out
        ],
        per_class=[
            ClassScores(key, float(precision[column]), float(recall[column]), float(f1[column]), int(support[column]))
            for column, key in enumerate(classes)
        ],
        confusion=None if multi_label else (truth.T.astype(np.int64) @ predicted).tolist(),
        rare_classes=[key for key, rare in zip(classes, occurs & ~in_every_fold, strict=True) if rare],
    )


def _precision_recall_f1(truth: Indicators, predicted: Indicators) -> NDArray[np.float64]:
    """Three rows with a column per class. A ratio with nothing to divide by is 0."""
    right, guessed, actual = (truth & predicted).sum(axis=0), predicted.sum(axis=0), truth.sum(axis=0)
    return np.asarray(np.array([right, right, 2 * right]) / np.maximum([guessed, actual, guessed + actual], 1))
