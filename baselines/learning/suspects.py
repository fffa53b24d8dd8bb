"""Ranks labels by how likely they are to be wrong. The model, the votes and the copies each add to the log-odds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from baselines.recommended import Encoded, fit

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]

# A model that gives a class's own comments less than this on average cannot see the class, and its doubts are
# discounted in proportion. Otherwise the whole of a very rare class would head the list.
RECOGNISED = 0.3
# The log-odds added if no vote backed the label, and for each unit of the log ratio of differing to agreeing copies.
VOTE_WEIGHT, COPY_WEIGHT = 4, 1.5
PASSES = 2
LEFT_OUT_ABOVE = 0.9


@dataclass(frozen=True)
class Suspect:
    row: int
    score: float  # from 0 to 1; it ranks, and is not a calibrated probability
    likelier: tuple[int, ...] | None  # the classes that the model and the copies prefer, if not the label's own
    reasons: tuple[str, ...]


def out_of_fold(
    comments: Encoded,
    truth: NDArray[np.bool_],
    groups: Integers,
    folds: Integers,
    multi_label: bool,
    progress: Callable[[int, int], object] | None = None,
) -> Floats:
    """Each comment's probabilities, from a model trained on the other folds. `progress` gets fits done, and all.

    Wrong labels mislead the model too, so a second pass trains without those that the first doubts most.
    """
    probabilities = np.zeros(truth.shape)
    numbers = np.unique(folds)
    trusted = np.ones(len(truth), np.bool_)
    for turn in range(PASSES):
        for done, fold in enumerate(numbers, turn * len(numbers) + 1):
            train, test = np.flatnonzero((folds != fold) & trusted), np.flatnonzero(folds == fold)
            model = fit(comments.take(train), truth[train], groups[train], multi_label)
            probabilities[test] = model.probabilities(comments.take(test))
            if progress:
                progress(done, PASSES * len(numbers))
        trusted = _against(_believed(probabilities, truth), truth, multi_label).max(axis=1) < logit(LEFT_OUT_ABOVE)
    return probabilities


def rank_suspects(
    probabilities: Floats,
    truth: NDArray[np.bool_],
    groups: Integers,
    names: Sequence[str],
    multi_label: bool,
    backing: Sequence[float | None] | None = None,
    limit: int | None = None,
) -> list[Suspect]:
    """The first `limit` comments, or all of them, with the likeliest wrong label first.

    `names` are the classes as the reasons should call them. `backing` is the share of each comment's votes that
    chose its label, or None for a comment with no votes.
    """
    shares = np.ones(len(truth)) if backing is None else np.nan_to_num(np.array(backing, np.float64), nan=1)
    copies, copies_with = _count_copies(truth, groups)
    by_copies = np.log((copies_with + 0.5) / (copies[:, None] - copies_with + 0.5))
    has = _believed(probabilities, truth) + COPY_WEIGHT * by_copies
    wrong = _against(has, truth, multi_label)
    log_odds = wrong.max(axis=1) + VOTE_WEIGHT * (1 - shares)

    preferred = (has > 0) & multi_label
    if len(truth) and truth.any(axis=1).all():
        preferred[np.arange(len(truth)), has.argmax(axis=1)] = True
    suspects = []
    for row in np.argsort(-log_odds, kind="stable")[:limit].tolist():
        column = wrong[row].argmax()
        differing = copies[row] - copies_with[row, column] if truth[row, column] else copies_with[row, column]
        reasons = (
            *_model_reasons(probabilities[row], truth[row], names, multi_label),
            *([f"Only {shares[row]:.0%} of the votes chose this label."] if shares[row] < 1 else []),
            *([_copy_reason(differing, copies[row])] if differing else []),
        )
        likelier = tuple(np.flatnonzero(preferred[row]).tolist()) if (preferred[row] != truth[row]).any() else None
        suspects.append(Suspect(row, float(expit(log_odds[row])), likelier, reasons))
    return suspects


def _believed(probabilities: Floats, truth: NDArray[np.bool_]) -> Floats:
    """Comments × classes: the model's log-odds that the comment has the class, allowing for classes it cannot see."""
    chances = probabilities.clip(1e-6, 1 - 1e-6)
    typical = (chances * truth).sum(axis=0) / np.maximum(truth.sum(axis=0), 1)
    raised = np.minimum(chances * RECOGNISED / np.maximum(typical, 1e-6), 0.5)
    return np.asarray(logit(np.where(truth, np.maximum(chances, raised), chances)))


def _against(has: Floats, truth: NDArray[np.bool_], multi_label: bool) -> Floats:
    """Comments × classes: the log-odds that it is wrong to have the class or, with several labels, to lack it."""
    return np.where(truth, -has, has if multi_label else -np.inf)


def _count_copies(truth: NDArray[np.bool_], groups: Integers) -> tuple[Integers, Integers]:
    """How many other comments are in each comment's group, and how many of them have each class."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    totals = np.zeros((len(sizes), truth.shape[1]), np.int64)
    np.add.at(totals, group_of, truth)
    return sizes[group_of] - 1, totals[group_of] - truth


def _model_reasons(chances: Floats, label: NDArray[np.bool_], names: Sequence[str], multi_label: bool) -> list[str]:
    if multi_label:
        return [
            f"The model gives “{names[column]}” only {chances[column]:.0%}."
            if label[column]
            else f"The model gives “{names[column]}” {chances[column]:.0%}, but the label lacks it."
            for column in np.flatnonzero((chances > 0.5) != label).tolist()
        ]
    given, best = int(label.argmax()), int(chances.argmax())
    if chances[best] <= chances[given]:
        return []
    return [f"The model gives “{names[given]}” {chances[given]:.0%} and “{names[best]}” {chances[best]:.0%}."]


def _copy_reason(differing: int, copies: int) -> str:
    if copies == 1:
        return "A copy of this comment has another label."
    return f"{differing} of this comment's {copies} copies {'has' if differing == 1 else 'have'} another label."
