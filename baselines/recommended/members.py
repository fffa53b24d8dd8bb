"""The classifiers that are blended. Each scores one class against the rest, and they err differently."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betaincinv
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from baselines.recommended.weighting import Views

Floats = NDArray[np.floating[Any]]

SVM = LinearSVC(C=0.5, class_weight="balanced", dual=True, tol=0.1, max_iter=50, random_state=0)
SPARSE_SVM = LinearSVC(C=0.1, penalty="l1", dual=False, tol=0.03, max_iter=50, intercept_scaling=3, random_state=0)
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
    svm: Linear
    ratios: NDArray[np.float32]  # naive Bayes: n-grams × classes
    ratio_svm: Linear  # on n-grams scaled by their ratios
    stem_svm: Linear
    sparse_svm: Linear  # on a few stems, which is all that a class with a dozen comments can support
    lifts: NDArray[np.float32]  # for and against × stems × classes: one word may give a long text away
    ridges: list[Linear]  # one for each encoder

    @classmethod
    def fit(cls, train: Views, truth: NDArray[np.bool_], weights: Floats) -> Self:
        ngrams, stems = train.ngrams.astype(np.float64), train.stems.astype(np.float64)
        svm = Linear.stack([_fit_svm(SVM, ngrams, members, weights) for members in truth.T])
        ratios = _log_ratios(train.ngrams, truth, weights)
        scaled = []
        for members, ratio in zip(truth.T, ratios.T, strict=True):
            np.multiply(train.ngrams.data, ratio[train.ngrams.indices], out=ngrams.data)
            inplace_csr_row_normalize_l2(ngrams)
            slopes, intercept = _fit_svm(SVM, ngrams, members, weights)
            scaled.append((slopes * ratio, intercept))
        return cls(
            svm=svm,
            ratios=ratios,
            ratio_svm=Linear.stack(scaled),
            stem_svm=Linear.stack([_fit_svm(SVM, stems, members, weights) for members in truth.T]),
            sparse_svm=Linear.stack([_fit_svm(SPARSE_SVM, _present(stems), members, weights) for members in truth.T]),
            lifts=_log_lifts(train.stems, truth, weights),
            ridges=[_fit_ridge(each, truth, weights) for each in train.embeddings],
        )

    def margins(self, test: Views) -> Floats:
        """Comments × classes × members, in the order of `trust`."""
        norms = np.sqrt(test.ngrams.power(2) @ self.ratios**2) + 1e-9
        length = np.log1p(test.ngrams.getnnz(axis=1))
        margins = [
            self.svm.margins(test.ngrams),
            test.ngrams @ self.ratio_svm.weights / norms + self.ratio_svm.intercepts,
            test.ngrams @ self.ratios,
            self.stem_svm.margins(test.stems),
            self.sparse_svm.margins(_present(test.stems)),
            _strongest(test.stems, self.lifts[0]) - _strongest(test.stems, self.lifts[1]),
            np.broadcast_to(length[:, None], norms.shape),
            *(ridge.margins(each) for ridge, each in zip(self.ridges, test.embeddings, strict=True)),
        ]
        return np.stack(margins, axis=2, dtype=np.float64)

    @property
    def trust(self) -> Floats:
        """Each member's share of the blend, until the labels show better."""
        shares = np.array([1, 1, 0, 0, 1, 1, 0] + [2] * len(self.ridges))
        return np.asarray(shares / shares.sum())


def _present(features: sparse.csr_matrix) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones_like(features.data), features.indices, features.indptr), features.shape)


def _count(features: sparse.csr_matrix, truth: NDArray[np.bool_], weights: Floats) -> list[Floats]:
    """Features × classes, twice: how many comments have the feature inside each class, and outside it."""
    sides = (np.hstack([truth, ~truth]) * weights[:, None]).astype(np.float32)
    return np.hsplit(_present(features).T @ sides, 2)


def _log_ratios(ngrams: sparse.csr_matrix, truth: NDArray[np.bool_], weights: Floats) -> NDArray[np.float32]:
    """How much likelier each n-gram is inside a class than outside it."""
    inside, outside = _count(ngrams, truth, weights)
    share = (inside.sum(axis=0) + 1) / (inside.sum(axis=0) + outside.sum(axis=0) + 2)
    return np.asarray(np.log((inside / share + SMOOTHING) / (outside / (1 - share) + SMOOTHING)), np.float32)


def _log_lifts(stems: sparse.csr_matrix, truth: NDArray[np.bool_], weights: Floats) -> NDArray[np.float32]:
    """How much likelier each stem makes a class, and its absence, at the least: with 95% confidence."""
    counts = np.stack(_count(stems, truth, weights))
    share = (weights @ truth + 1) / (weights.sum() + 2)
    shares = np.stack([share, 1 - share])[:, None]
    posterior = counts + shares
    # The quantile is slow to compute, and most stems have the same few pairs of counts.
    pairs, places = np.unique(posterior + 1j * posterior[::-1], return_inverse=True)
    least = betaincinv(pairs.real, pairs.imag, 0.05)[places].reshape(counts.shape)
    return np.asarray(np.log(np.maximum(least / shares, 1)), np.float32)


def _strongest(stems: sparse.csr_matrix, lifts: Floats) -> Floats:
    """Comments × classes: the largest lift among each comment's stems."""
    strongest = np.zeros((stems.shape[0], lifts.shape[1]))
    filled = stems.getnnz(axis=1) > 0
    strongest[filled] = np.maximum.reduceat(lifts[stems.indices], stems.indptr[:-1][filled])
    return strongest


def _fit_svm(
    svm: LinearSVC, features: sparse.csr_matrix, members: NDArray[np.bool_], weights: Floats
) -> tuple[Floats, float]:
    if members.all() or not members.any() or not features.shape[1]:
        return np.zeros(features.shape[1]), 2 * members.mean() - 1
    # On a small corpus, checking the arguments takes longer than solving.
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        # Copies with conflicting labels keep the solver short of its tolerance; the model is usable all the same.
        warnings.simplefilter("ignore", ConvergenceWarning)
        fitted = clone(svm).fit(features, members, sample_weight=weights)
    return fitted.coef_[0], fitted.intercept_[0]


def _fit_ridge(embeddings: Floats, truth: NDArray[np.bool_], weights: Floats) -> Linear:
    ridge = Ridge(RIDGE_PENALTY).fit(embeddings, truth.astype(np.float32), sample_weight=weights)
    return Linear(ridge.coef_.reshape(truth.shape[1], -1).T, ridge.intercept_)
