"""Fits the recommended model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax
from sklearn.linear_model import LogisticRegression

from baselines.recommended.encoding import Encoded, count, terms


@dataclass(frozen=True)
class Model:
    weights: NDArray[np.float64]
    intercepts: NDArray[np.float64]
    vocabulary: list[str]
    multi_label: bool
    always_labelled: bool

    def probabilities(self, test: Encoded) -> NDArray[np.float64]:
        scores = test.counts @ self.weights + self.intercepts
        return np.asarray(expit(scores) if self.multi_label else softmax(scores, axis=1))

    def predict(self, test: Encoded) -> NDArray[np.bool_]:
        probabilities = self.probabilities(test)
        chosen = (probabilities > 0.5) & self.multi_label
        if self.always_labelled or not self.multi_label:
            chosen[np.arange(len(test)), probabilities.argmax(axis=1)] = True
        return chosen

    def telling_terms(self, n: int) -> list[list[tuple[str, float]]]:
        """For each class, the words and pairs of words that speak most for it, with their weights."""
        weights = count([[term] for term in self.vocabulary], list) @ self.weights
        return [
            [(self.vocabulary[row], float(column[row])) for row in np.argsort(-column)[:n] if column[row] > 0]
            for column in weights.T
        ]


def fit(train: Encoded, truth: NDArray[np.bool_], groups: NDArray[np.integer[Any]], multi_label: bool) -> Model:
    """`truth` is comments × classes. Comments with the same number in `groups` are copies."""
    weights = np.zeros((train.counts.shape[1], truth.shape[1]))
    intercepts = logit((truth.sum(axis=0) + 0.01) / (len(train) + 0.02))
    for column, members in enumerate(truth.T):
        if members.any() and not members.all():
            fitted = LogisticRegression(C=3, class_weight="balanced", solver="liblinear").fit(train.counts, members)
            weights[:, column], intercepts[column] = fitted.coef_[0], fitted.intercept_[0]
    vocabulary = sorted({term for text in train.texts for term in terms(text)})
    return Model(weights, intercepts, vocabulary, multi_label, bool(truth.any(axis=1).all()))
