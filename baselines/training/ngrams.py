"""N-grams: counted once for all comments, then chosen and weighted inside each training fold."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2

from baselines.recipes import Part
from baselines.tokens import tokenize


def ngrams(text: str, features: Part) -> list[str]:
    low, high = features["sizes"]
    units: Sequence[str] = tokenize(text)
    joint = " "
    if features["unit"] == "characters":
        units, joint = " ".join(units), ""
    return [joint.join(units[at : at + size]) for size in range(low, high + 1) for at in range(len(units) - size + 1)]


def count(texts: Sequence[str], features: Part) -> sparse.csr_matrix:
    terms = [ngrams(text, features) for text in texts]
    if not any(terms):
        return sparse.csr_matrix((len(texts), 0))
    return CountVectorizer(analyzer=list, dtype=np.float64).fit_transform(terms).sorted_indices()


def weigh(
    train: sparse.csr_matrix, test: sparse.csr_matrix, truth: NDArray[np.bool_], features: Part
) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    known = np.flatnonzero(train.getnnz(axis=0) >= features["min_comments"])
    if not known.size:
        # A classifier needs a column, even one that tells it nothing.
        return sparse.csr_matrix((train.shape[0], 1)), sparse.csr_matrix((test.shape[0], 1))
    train, test = train[:, known], test[:, known]
    if features["weighting"] == "binary":
        train, test = train.sign(), test.sign()
    elif features["weighting"] == "tfidf":
        weights = TfidfTransformer().fit(train)
        train, test = weights.transform(train), weights.transform(test)
    classes = truth[:, truth.any(axis=0)].astype(int)
    if 0 < features["best"] < known.size and classes.shape[1] > 1:
        best = SelectKBest(chi2, k=features["best"]).fit(train, classes)
        train, test = best.transform(train), best.transform(test)
    return train, test
