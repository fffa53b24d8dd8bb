"""Krippendorff's alpha, worked from counts of vote patterns so that its cost does not grow with the corpus."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from annotation.agreement.metrics import NOMINAL, Metric

# How many items got each combination of votes.
Patterns = Mapping[tuple[str, ...], int]

DRAWS = 2000
# Samples are worked in blocks of about this many numbers, which bounds the memory.
BLOCK = 500_000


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
    fleiss: float | None = None
    # The share of pairs of votes on one item that are the same.
    raw: float | None = None
    commonest: str = ""
    prevalence: float | None = None


class Table:
    """A row for each pattern with two or more votes, and a column for each value that was given."""

    def __init__(self, patterns: Patterns, metric: Metric = NOMINAL) -> None:
        paired = sorted((votes, items) for votes, items in patterns.items() if len(votes) > 1 and items)
        self.values = sorted({vote for votes, _ in paired for vote in votes}, key=metric.rank)
        column = {value: index for index, value in enumerate(self.values)}
        self.counts = np.zeros((len(paired), len(self.values)))
        for row, (votes, _) in enumerate(paired):
            for vote in votes:
                self.counts[row, column[vote]] += 1
        self.items = np.array([items for _, items in paired], dtype=float)
        self.sizes = self.counts.sum(axis=1)
        self.metric = metric
        self.distances = np.array([[metric.distance(a, b) for b in self.values] for a in self.values])
        if paired:
            self.disagreement = ((self.counts @ self.distances) * self.counts).sum(axis=1) / (self.sizes - 1)

    def coincidences(self) -> np.ndarray:
        """How often each two values were given to one item, weighted so that every vote adds 1 to its row."""
        weighted = self.counts * (self.items / (self.sizes - 1))[:, None]
        return np.asarray(weighted.T @ self.counts - np.diag(weighted.sum(axis=0)))

    def alphas(self, samples: np.ndarray) -> np.ndarray:
        """Alpha for each row of counts of patterns; NaN where it is undefined."""
        used = samples @ self.counts
        votes = used.sum(axis=1)
        if self.metric.ordinal:
            # Ordinal distance is the squared difference between mid-ranks, which differ from sample to sample.
            ranks = used.cumsum(axis=1) - used / 2
            within = self.sizes * (ranks**2 @ self.counts.T) - (ranks @ self.counts.T) ** 2
            observed = (samples * within / (self.sizes - 1)).sum(axis=1)
            expected = votes * (used * ranks**2).sum(axis=1) - (used * ranks).sum(axis=1) ** 2
        else:
            observed, expected = samples @ self.disagreement, ((used @ self.distances) * used).sum(axis=1)
        defined = (used > 0).sum(axis=1) > 1
        return np.asarray(np.where(defined, 1 - observed * (votes - 1) / np.where(defined, expected, 1), np.nan))

    def interval(self, alpha: float) -> tuple[float, float]:
        """Bias-corrected and accelerated, since plain percentiles cover too little when a label is rare."""
        chance, total, kinds = np.random.default_rng(0), int(self.items.sum()), len(self.items)
        step = max(BLOCK // kinds, 1)
        draws = DRAWS if kinds <= 2000 else DRAWS // 4
        blocks = (chance.multinomial(total, self.items / total, min(step, draws - at)) for at in range(0, draws, step))
        drawn = np.concatenate([self.alphas(block) for block in blocks])
        drawn = drawn[~np.isnan(drawn)]
        below = (np.mean(drawn < alpha - 1e-12) + np.mean(drawn < alpha + 1e-12)) / 2
        normal = NormalDist()
        bias, skew = normal.inv_cdf(min(max(below, 0.01), 0.99)), self._acceleration()
        edges = (bias + normal.inv_cdf(tail) for tail in (0.025, 0.975))
        low, high = np.quantile(drawn, [normal.cdf(bias + edge / (1 - skew * edge)) for edge in edges])
        return float(min(low, alpha)), float(max(high, alpha))

    def _acceleration(self) -> float:
        # So many patterns need so many items that the correction is nothing.
        if len(self.items) ** 2 > BLOCK:
            return 0
        left_out = self.alphas(self.items - np.eye(len(self.items)))
        weights = np.where(np.isnan(left_out), 0, self.items)
        if not weights.any():
            return 0
        influence = np.nan_to_num(np.nansum(left_out * weights) / weights.sum() - left_out)
        spread = weights @ influence**2
        return float(weights @ influence**3 / (6 * spread**1.5)) if spread > 1e-24 else 0


def measure(patterns: Patterns, metric: Metric = NOMINAL, interval: bool = True) -> Agreement:
    table = Table(patterns, metric)
    if not table.values:
        return Agreement(undefined="No comment has votes from two people yet.")
    totals = table.items @ table.counts
    shares = totals / totals.sum()
    result = Agreement(
        items=int(table.items.sum()),
        votes=int(totals.sum()),
        raw=float(table.coincidences().trace() / totals.sum()),
        commonest=table.values[totals.argmax()],
        prevalence=float(shares.max()),
    )
    if len(table.values) == 1:
        result.undefined = "Only one label is in use, so agreement cannot be told from chance."
        return result
    result.alpha = float(table.alphas(table.items[None])[0])
    same = (table.counts * (table.counts - 1)).sum(axis=1) / (table.sizes * (table.sizes - 1))
    result.fleiss = _beyond_chance(float(np.average(same, weights=table.items)), float(shares @ shares))
    if interval:
        result.low, result.high = table.interval(result.alpha)
    return result


def cohen(pairs: Mapping[tuple[str, str], int]) -> float | None:
    """Cohen's kappa, from how often two people gave each two values to one item."""
    total = sum(pairs.values())
    first, second = ({pair[side]: 0.0 for pair in pairs} for side in (0, 1))
    for (a, b), items in pairs.items():
        first[a] += items / total
        second[b] += items / total
    chance = sum(share * second.get(value, 0) for value, share in first.items())
    return _beyond_chance(sum(items for (a, b), items in pairs.items() if a == b) / total, chance) if total else None


def _beyond_chance(observed: float, chance: float) -> float | None:
    return (observed - chance) / (1 - chance) if chance < 1 - 1e-12 else None


TENTATIVE = 0.667


def reading(alpha: float) -> str:
    """Krippendorff's own thresholds, in plain words."""
    if alpha >= 0.8:
        return "Reliable"
    return "Enough for tentative conclusions" if alpha >= TENTATIVE else "Too low to rely on"
