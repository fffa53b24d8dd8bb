"""Turns the members' margins into probabilities, by a logistic regression that is shrunk towards their average.

A class with hundreds of comments learns weights of its own. One with a dozen cannot, and borrows those that all the
classes share. scikit-learn's regression has no way to share weights between classes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from baselines.recommended.members import Floats

# What it costs to depart from the average: for all classes at once, and for one class.
SHARED_PENALTY, OWN_PENALTY = 20, 100
# On a handful of comments, held-out margins can point the wrong way by chance; the members are still believed.
LEAST_SLOPE = 0.1


@dataclass(frozen=True)
class Blend:
    weights: Floats  # (classes × members) × classes
    intercepts: Floats
    multi_label: bool

    @classmethod
    def fit(cls, margins: Floats, truth: NDArray[np.bool_], trust: Floats, multi_label: bool) -> Self:
        """`margins` is comments × classes × members, from members that were not trained on those comments."""
        _, classes, members = margins.shape
        flat = margins.reshape(len(margins), -1)
        mean, deviation = flat.mean(axis=0), np.maximum(flat.std(axis=0), 1e-3)
        flat = (flat - mean) / deviation
        same_class = np.repeat(np.eye(classes), members, axis=0)
        bounds = np.cumsum([1, members, classes])

        def unpack(parameters: Floats) -> tuple[Floats, Floats]:
            slope, shared, intercepts, own = np.split(parameters, bounds)
            common = np.tile(slope * trust + shared, classes)
            return same_class * common[:, None] + own.reshape(-1, classes), intercepts

        centre = np.zeros(bounds[-1] + same_class.size)
        centre[0] = 1
        penalties = np.repeat([1, SHARED_PENALTY, 0.01, OWN_PENALTY], [1, members, classes, same_class.size])
        # In these units the parameters are about equally curved, and the solver needs far fewer steps.
        units = (penalties + np.r_[np.full(1 + members, len(flat) / 20), np.ones(len(centre) - 1 - members)]) ** -0.5

        def loss(steps: Floats) -> tuple[float, Floats]:
            shift = steps * units
            weights, intercepts = unpack(centre + shift)
            logits = flat @ weights + intercepts
            if multi_label:
                misfit, errors = (np.logaddexp(0, logits) - truth * logits).sum(), expit(logits) - truth
            else:
                logs = log_softmax(logits, axis=1)
                misfit, errors = -logs[truth].sum(), np.exp(logs) - truth
            own = flat.T @ errors
            shared = (own * same_class).sum(axis=1).reshape(classes, members).sum(axis=0)
            gradient = np.r_[shared @ trust, shared, errors.sum(axis=0), own.ravel()]
            return misfit + penalties @ shift**2 / 2, (gradient + penalties * shift) * units

        limits = [((LEAST_SLOPE - 1) / units[0], None)] + [(None, None)] * (len(centre) - 1)
        best = minimize(loss, np.zeros(len(centre)), jac=True, method="L-BFGS-B", bounds=limits, tol=1e-7)
        weights, intercepts = unpack(centre + best.x * units)
        return cls(weights / deviation[:, None], intercepts - mean / deviation @ weights, multi_label)

    def probabilities(self, margins: Floats) -> Floats:
        logits = margins.reshape(len(margins), len(self.weights)) @ self.weights + self.intercepts
        return np.asarray(expit(logits) if self.multi_label else softmax(logits, axis=1))
