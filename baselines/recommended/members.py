"""The linear classifiers that are blended. Each scores one class against the rest, and they err differently."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from baselines.recommended.weighting import Views

Floats = NDArray[np.floating[Any]]

SVM_COST = 0.5
# Every n-gram is taken to have been seen this many more times, in proportion to the classes' sizes.
SMOOTHING = 3
RIDGE_PENALTY = 3


@dataclass(frozen=True)
class Linear:
    """Scores `features @ weights + intercepts`, with a column for each class."""

    weights: NDArray[np.float32]
    intercepts: NDArray[np.float32]

    @classmethod
    def stack(cls, classes: list[tuple[Floats, float]]) -> Self:
        weights, intercepts = zip(*classes, strict=True)
        return cls(np.stack(weights, axis=1, dtype=np.float32), np.array(intercepts, np.float32))

    def margins(self, features: sparse.csr_matrix | Floats) -> Floats:
        return np.asarray(features @ self.weights + self.intercepts)


@dataclass(frozen=True)
class Members:
    ratios: NDArray[np.float32]  # naive Bayes: n-grams × classes
    svm: Linear
    ratio_svm: Linear  # on n-grams scaled by their ratios, which suits classes that a few terms give away
    stem_svm: Linear
    ridges: list[Linear]  # one for each encoder

    @classmethod
    def fit(cls, train: Views, truth: NDArray[np.bool_], weights: Floats) -> Self:
        ngrams, stems = train.ngrams.astype(np.float64), train.stems.astype(np.float64)
        ratios = _log_ratios(ngrams, truth, weights)
        svm = Linear.stack([_fit_svm(ngrams, members, weights) for members in truth.T])
        scaled = []
        for members, ratio in zip(truth.T, ratios.T, strict=True):
            ngrams.data = np.multiply(train.ngrams.data, ratio[train.ngrams.indices], out=ngrams.data)
            inplace_csr_row_normalize_l2(ngrams)
            slopes, intercept = _fit_svm(ngrams, members, weights)
            scaled.append((slopes * ratio, intercept))
        stem_svm = Linear.stack([_fit_svm(stems, members, weights) for members in truth.T])
        ridges = [_fit_ridge(each, truth, weights) for each in train.embeddings]
        return cls(ratios, svm, Linear.stack(scaled), stem_svm, ridges)

    def margins(self, test: Views) -> Floats:
        """Comments × classes × members."""
        lengths = np.sqrt(test.ngrams.power(2) @ self.ratios**2) + 1e-9
        margins = [
            self.svm.margins(test.ngrams),
            test.ngrams @ self.ratio_svm.weights / lengths + self.ratio_svm.intercepts,
            test.ngrams @ self.ratios,
            self.stem_svm.margins(test.stems),
            np.log1p(test.ngrams.getnnz(axis=1))[:, None] + 0 * lengths,
            *(ridge.margins(each) for ridge, each in zip(self.ridges, test.embeddings, strict=True)),
        ]
        return np.stack(margins, axis=2, dtype=np.float64)

    @property
    def trust(self) -> Floats:
        """Each member's share of the blend, until the labels show better."""
        shares = np.array([1, 1, 0, 0, 0] + [1] * len(self.ridges))
        return np.asarray(shares / shares.sum())


def _log_ratios(ngrams: sparse.csr_matrix, truth: NDArray[np.bool_], weights: Floats) -> NDArray[np.float32]:
    """How much likelier each n-gram is inside a class than outside it."""
    present = sparse.csr_matrix((np.ones(ngrams.nnz, np.float32), ngrams.indices, ngrams.indptr), ngrams.shape)
    inside, outside = np.hsplit(present.T @ (np.hstack([truth, ~truth]) * weights[:, None]).astype(np.float32), 2)
    share = (inside.sum(axis=0) + 1) / (inside.sum(axis=0) + outside.sum(axis=0) + 2)
    return np.asarray(np.log((inside / share + SMOOTHING) / (outside / (1 - share) + SMOOTHING)), np.float32)


def _fit_svm(features: sparse.csr_matrix, members: NDArray[np.bool_], weights: Floats) -> tuple[Floats, float]:
    if members.all() or not members.any() or not features.shape[1]:
        return np.zeros(features.shape[1]), 2 * members.mean() - 1
    svm = LinearSVC(C=SVM_COST, class_weight="balanced", dual=True, tol=0.1, max_iter=50, random_state=0)
    with warnings.catch_warnings():
        # Copies with conflicting labels keep the solver short of its tolerance; the model is usable all the same.
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(features, members, sample_weight=weights)
    return svm.coef_[0], svm.intercept_[0]


def _fit_ridge(embeddings: Floats, truth: NDArray[np.bool_], weights: Floats) -> Linear:
    ridge = Ridge(RIDGE_PENALTY).fit(embeddings, truth.astype(np.float32), sample_weight=weights)
    return Linear(ridge.coef_.reshape(truth.shape[1], -1).T, ridge.intercept_)
