"""Krippendorff's alpha, worked from counts of vote patterns so that its cost does not grow with the corpus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

Distance = Callable[[str, str], float]
DRAWS = 2000


def nominal(a: str, b: str) -> float:
    return float(a != b)


def masi(a: str, b: str) -> float:
    """Passonneau's distance between two choices as sets: overlap, discounted by how they differ."""
    first, second = set(filter(None, a.split(","))), set(filter(None, b.split(",")))
    if first == second:
        return 0.0
    weight = 2 / 3 if first <= second or second <= first else 1 / 3
    return 1 - weight * len(first & second) / len(first | second)


@dataclass
class Agreement:
    # Items with two or more votes, and their votes. A lone vote can neither agree nor disagree.
    items: int = 0
    votes: int = 0
    alpha: float | None = None
    # Why there is no alpha.
    undefined: str = ""
    # A 95% bootstrap interval over items.
    low: float | None = None
    high: float | None = None
    # The share of pairs of votes on one item that are the same.
    raw: float | None = None
    commonest: str = ""
    prevalence: float | None = None


def measure(patterns: Mapping[tuple[str, ...], int], distance: Distance = nominal) -> Agreement:
    """`patterns` counts the items that got each combination of votes."""
    paired = sorted((votes, items) for votes, items in patterns.items() if len(votes) > 1 and items)
    if not paired:
        return Agreement(undefined="No comment has votes from two people yet.")
    values = sorted({vote for votes, _ in paired for vote in votes})
    column = {value: index for index, value in enumerate(values)}
    counts = np.zeros((len(paired), len(values)))
    for row, (votes, _) in enumerate(paired):
        for vote in votes:
            counts[row, column[vote]] += 1
    items = np.array([items for _, items in paired], dtype=float)
    sizes, totals = counts.sum(axis=1), items @ counts
    result = Agreement(
        items=int(items.sum()),
        votes=int(totals.sum()),
        raw=float(items @ ((counts * (counts - 1)).sum(axis=1) / (sizes - 1)) / totals.sum()),
        commonest=values[totals.argmax()],
        prevalence=float(totals.max() / totals.sum()),
    )
    if len(values) == 1:
        result.undefined = "Only one label is in use, so agreement cannot be told from chance."
        return result

    distances = np.array([[distance(a, b) for b in values] for a in values])
    disagreement = ((counts @ distances) * counts).sum(axis=1) / (sizes - 1)

    def alphas(samples: np.ndarray) -> np.ndarray:
        used = samples @ counts
        expected = ((used @ distances) * used).sum(axis=1) / (used.sum(axis=1) - 1)
        defined = expected > 0
        return np.asarray(1 - (samples @ disagreement)[defined] / expected[defined])

    result.alpha = float(alphas(items[None])[0])
    drawn = alphas(np.random.default_rng(0).multinomial(result.items, items / items.sum(), DRAWS))
    result.low, result.high = map(float, np.quantile(drawn, [0.025, 0.975]))
    return result


def reading(alpha: float) -> str:
    """Krippendorff's own thresholds, in plain words."""
    if alpha >= 0.8:
        return "Reliable"
    return "Enough for tentative conclusions" if alpha >= 0.667 else "Too low to rely on"
