"""Whether the best model's lead over the others could be chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, variance

lazy from scipy.special import stdtr

ALPHA = 0.05


@dataclass(frozen=True)
class Comparison:
    """Two-sided p-values. The folds share most of their training data, so the plain paired test is too bold."""

    gain: float
    paired: float
    corrected: float  # Nadeau and Bengio's
    holm: float  # the corrected one, allowing for the number of models compared

    @property
    def p_values(self) -> tuple[float, float, float]:
        return self.paired, self.corrected, self.holm

    @property
    def significant(self) -> bool:
        return self.holm < ALPHA


def compare(best: Sequence[float], others: Sequence[Sequence[float]]) -> list[Comparison]:
    """Each model is given as its scores on the same folds, of which there are at least two."""
    gains = [[ours - theirs for ours, theirs in zip(best, other, strict=True)] for other in others]
    folds = len(best)
    corrected = [_p_value(each, 1 / folds + 1 / (folds - 1)) for each in gains]
    return [
        Comparison(fmean(each), _p_value(each, 1 / folds), p, adjusted)
        for each, p, adjusted in zip(gains, corrected, holm(corrected), strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[at] = max(highest, min(1.0, (len(p_values) - rank) * p_values[at]))
    return adjusted


def _p_value(gains: Sequence[float], variance_factor: float) -> float:
    mean, error = fmean(gains), sqrt(variance(gains) * variance_factor)
    if not error:
        return 0.0 if mean else 1.0
    return float(2 * stdtr(len(gains) - 1, -abs(mean) / error))
