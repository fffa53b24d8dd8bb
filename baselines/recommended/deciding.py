"""From probabilities to labels, for the best expected macro-F1.

Giving a comment a class raises that class's F1 by (2 × probability - F1) / (members + predictions). The counts come
from probabilities, not labels, so a rare class's threshold does not hang on where a few of its members fell.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baselines.recommended.members import Floats

ROUNDS = 20


@dataclass(frozen=True)
class Rule:
    f1: Floats
    sizes: Floats  # each class's members plus predictions
    multi_label: bool
    always_labelled: bool  # no label at all is an answer only if some training comment has none

    @classmethod
    def fit(cls, probabilities: Floats, multi_label: bool, always_labelled: bool) -> Self:
        members = probabilities.sum(axis=0) + 1e-9
        rule = cls(np.ones_like(members), np.ones_like(members), multi_label, always_labelled)
        right, predictions = members / 2, members
        tried = []
        for _ in range(ROUNDS):
            chosen = rule.choose(probabilities)
            now_right, now_predictions = (probabilities * chosen).sum(axis=0), chosen.sum(axis=0)
            tried.append(((now_right / (members + now_predictions)).sum(), rule))
            # Half steps, since whole ones swing between too many predictions and too few.
            right, predictions = (right + now_right) / 2, (predictions + now_predictions) / 2
            rule = cls(2 * right / (members + predictions), members + predictions, multi_label, always_labelled)
        return max(tried, key=lambda each: each[0])[1]

    def choose(self, probabilities: Floats) -> NDArray[np.bool_]:
        """Comments × classes. Ties go to the earlier class."""
        gains = (2 * probabilities - self.f1) / self.sizes
        chosen = (gains > 0) & self.multi_label
        if self.always_labelled or not self.multi_label:
            # With several labels a gain may be negative for all; the likeliest is then the safest.
            rows = np.flatnonzero(~chosen.any(axis=1))
            chosen[rows, (probabilities if self.multi_label else gains)[rows].argmax(axis=1)] = True
        return np.asarray(chosen)
