"""Fits the members, then their blend and its thresholds on inner folds of the same training comments."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baselines.recommended.blending import Blend
from baselines.recommended.deciding import Rule
from baselines.recommended.encoding import Encoded
from baselines.recommended.members import Floats, Members
from baselines.recommended.weighting import Views, Weighting
from releases.folds import assign_folds

INNER_FOLDS = 5
# The blend has few weights: once this many comments have been held out, further inner folds teach it nothing.
ENOUGH_HELD_OUT = 15_000


@dataclass(frozen=True)
class Learner:
    """What is learnt about the classes that some training comments have and others lack."""

    weighting: Weighting
    members: Members
    blend: Blend
    rule: Rule


@dataclass(frozen=True)
class Model:
    learner: Learner | None
    learnt: NDArray[np.bool_]  # which classes the learner knows
    constant: NDArray[np.bool_]  # which classes every training comment has

    def probabilities(self, test: Encoded) -> NDArray[np.float64]:
        """Comments × classes, calibrated on the inner folds. With one label to a comment, rows sum to 1."""
        probabilities = np.tile(self.constant.astype(np.float64), (len(test), 1))
        if learner := self.learner:
            margins = learner.members.margins(learner.weighting.views(test))
            probabilities[:, self.learnt] = learner.blend.probabilities(_for_all(margins, int(self.learnt.sum())))
        return probabilities

    def predict(self, test: Encoded) -> NDArray[np.bool_]:
        """The labels that are best for macro-F1, which favour rare classes more than the likeliest labels do."""
        chosen = np.tile(self.constant, (len(test), 1))
        if self.learner:
            chosen[:, self.learnt] = self.learner.rule.choose(self.probabilities(test)[:, self.learnt])
        return chosen


def fit(train: Encoded, truth: NDArray[np.bool_], groups: NDArray[np.integer[Any]], multi_label: bool) -> Model:
    """`truth` is comments × classes. Comments with the same number in `groups` are copies."""
    if not len(train) == len(truth) == len(groups):
        raise ValueError("comments, labels and groups differ in length")
    counts = truth.sum(axis=0)
    constant, learnt = (counts > 0) & (counts == len(truth)), (counts > 0) & (counts < len(truth))
    if not learnt.any():
        return Model(None, learnt, constant)
    truth = truth[:, learnt]
    weighting = Weighting.learn(train)
    views = weighting.views(train)
    # Of two classes that exclude each other, the second is the first with its sign changed.
    targets = truth[:, :1] if truth.shape[1] == 2 and not multi_label else truth
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # A comment pasted a hundred times says more than one comment, but far less than a hundred.
    weights = sizes[group_of] ** -0.5

    members = Members.fit(views, targets, weights)
    if len(sizes) > 1:
        rows, margins = _held_out_margins(views, targets, weights, group_of)
    else:
        rows, margins = np.arange(len(truth)), members.margins(views)
    margins = _for_all(margins, truth.shape[1])
    blend = Blend.fit(margins, truth[rows], members.trust, multi_label)
    rule = Rule.fit(blend.probabilities(margins), multi_label, bool(truth.any(axis=1).all()))
    return Model(Learner(weighting, members, blend, rule), learnt, constant)


def _held_out_margins(
    views: Views, truth: NDArray[np.bool_], weights: Floats, groups: NDArray[np.intp]
) -> tuple[NDArray[np.intp], Floats]:
    """Some or all of the rows, and their margins from members that saw neither them nor their copies."""
    count = min(INNER_FOLDS, int(groups.max()) + 1)
    # A comment with several labels is placed by its rarest, which is the one that could go missing from a fold.
    strata = np.where(truth, truth.sum(axis=0), np.inf).argmin(axis=1) + truth.any(axis=1)
    folds = np.array(assign_folds(groups.tolist(), strata.tolist(), count, seed=0))
    rows, margins = [], []
    for fold in range(count):
        held = folds == fold
        rows.append(np.flatnonzero(held))
        margins.append(Members.fit(views.take(~held), truth[~held], weights[~held]).margins(views.take(held)))
        if sum(map(len, rows)) >= ENOUGH_HELD_OUT:
            break
    return np.concatenate(rows), np.concatenate(margins)


def _for_all(scores: Floats, classes: int) -> Floats:
    return scores if scores.shape[1] == classes else np.concatenate([scores, -scores], axis=1)
