"""Dawid and Skene's (1979) estimate of true labels, which learns how each annotator tends to err."""

from collections.abc import Hashable, Sequence

import numpy as np

MOST_STEPS = 100
# Keeps a mistake that someone has not yet made from being impossible.
SMOOTHING = 0.01


def likeliest_labels(votes: Sequence[tuple[int, Hashable, str]]) -> dict[int, str]:
    """For each item, from (item, annotator, choice). Expectation-maximisation, starting from the votes' shares."""
    if not votes:
        return {}
    (items, item), (people, person), (labels, label) = (
        np.unique(np.array(column), return_inverse=True) for column in zip(*votes, strict=True)
    )
    size, habit = len(labels), person * len(labels) + label
    belief = np.zeros((size, len(items)))
    np.add.at(belief, (label, item), 1)
    belief /= belief.sum(axis=0)
    for _ in range(MOST_STEPS):
        scores = np.empty_like(belief)
        for truth in range(size):
            habits = np.bincount(habit, belief[truth, item], len(people) * size).reshape(-1, size) + SMOOTHING
            chances = np.log(habits / habits.sum(axis=1, keepdims=True)).ravel()
            scores[truth] = np.log(belief[truth].mean() + 1e-12) + np.bincount(item, chances[habit])
        scores = np.exp(scores - scores.max(axis=0))
        before, belief = belief, scores / scores.sum(axis=0)
        if np.abs(belief - before).max() < 1e-4:
            break
    return dict(zip(items.tolist(), labels[belief.argmax(axis=0)].tolist(), strict=True))
