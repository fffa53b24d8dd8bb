"""Scores for predictions, whether a baseline's or a submission's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

Labels = tuple[str, ...]
# How many comments have each true and predicted set of classes.
Tally = Counter[tuple[Labels, Labels]]

METRICS = {
    "macro_f1": "Macro-F1",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "weighted_f1": "Weighted F1",
    "weighted_precision": "Weighted precision",
    "weighted_recall": "Weighted recall",
    "accuracy": "Accuracy",
}


@dataclass(frozen=True)
class ClassScores:
    key: str
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores:
    """Pooled over the folds. Macro averages, each fold's too, run over the classes that are true of any comment."""

    macro_f1: float
    macro_precision: float
    macro_recall: float
    weighted_f1: float
    weighted_precision: float
    weighted_recall: float
    accuracy: float  # with several labels, the whole set must be right
    by_fold: dict[str, list[float]]  # for each metric, in fold order
    per_class: list[ClassScores]  # every class asked for, in that order
    confusion: list[list[int]] | None  # [true][predicted], ordered as per_class; None with several labels
    rare_classes: list[str]  # missing from some fold, where they score 0 whatever the model


def score(folds: Sequence[Tally], classes: Sequence[str], multi_label: bool) -> Scores:
    pooled: Tally = sum(folds, Counter())
    per_class = [_class_scores(pooled, key) for key in classes]
    occurring = [each.key for each in per_class if each.support]
    each_fold = [_averages(fold, occurring) for fold in folds]
    return Scores(
        **_averages(pooled, occurring),
        by_fold={name: [fold[name] for fold in each_fold] for name in METRICS},
        per_class=per_class,
        confusion=None if multi_label else [[pooled[(true,), (given,)] for given in classes] for true in classes],
        rare_classes=[key for key in occurring if not all(_class_scores(fold, key).support for fold in folds)],
    )


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _class_scores(tally: Tally, key: str) -> ClassScores:
    actual = sum(count for (true, _), count in tally.items() if key in true)
    guessed = sum(count for (_, given), count in tally.items() if key in given)
    right = sum(count for (true, given), count in tally.items() if key in true and key in given)
    return ClassScores(key, _ratio(right, guessed), _ratio(right, actual), _ratio(2 * right, guessed + actual), actual)


def _averages(tally: Tally, classes: Sequence[str]) -> dict[str, float]:
    rows = [_class_scores(tally, key) for key in classes]
    support = sum(row.support for row in rows)
    right = sum(count for (true, given), count in tally.items() if set(true) == set(given))
    averages = {"accuracy": _ratio(right, tally.total())}
    for name in ("f1", "precision", "recall"):
        averages[f"macro_{name}"] = fmean(getattr(row, name) for row in rows)
        averages[f"weighted_{name}"] = _ratio(sum(getattr(row, name) * row.support for row in rows), support)
    return averages
