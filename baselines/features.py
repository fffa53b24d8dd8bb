"""Word and character n-grams: counted once for a set of comments, then weighted inside each training fold."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from baselines.tokens import tokenize

T = TypeVar("T")

CHARACTER_NGRAM_SIZES = range(1, 6)
# An n-gram found in a single training comment can only memorise it, and most n-grams are of that kind.
MIN_COMMENTS = 2


@dataclass(frozen=True)
class Counts:
    """Raw counts, with nothing fitted, so any fold of any subset of the comments may use them."""

    words: sparse.csr_matrix  # comments × words and pairs of words
    # The product of the next two counts character n-grams. It is many times their size, so it is not kept.
    tokens: sparse.csr_matrix  # comments × tokens
    spellings: sparse.csr_matrix  # tokens × character n-grams

    def __len__(self) -> int:
        return int(self.words.shape[0])

    def take(self, rows: Sequence[int] | NDArray[np.intp]) -> Self:
        """The counts of these comments, in this order."""
        index = np.asarray(rows, dtype=np.intp)
        return type(self)(self.words[index], self.tokens[index], self.spellings)


def count_ngrams(texts: Iterable[str]) -> Counts:
    # One string per distinct token, however often it occurs.
    seen: dict[str, str] = {}
    comments = [[seen.setdefault(token, token) for token in tokenize(text)] for text in texts]
    vocabulary = sorted(seen)
    return Counts(
        words=_count(comments, word_ngrams),
        tokens=_count(comments, list, vocabulary),
        spellings=_count(vocabulary, character_ngrams),
    )


def word_ngrams(tokens: Sequence[str]) -> list[str]:
    return [*tokens, *map(" ".join, pairwise(tokens))]


def character_ngrams(token: str) -> list[str]:
    padded = f" {token} "
    return [padded[start : start + size] for size in CHARACTER_NGRAM_SIZES for start in range(len(padded) - size + 1)]


def tfidf(train: Counts, test: Counts) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Features of both sets, with the vocabulary and weights taken from `train` alone."""
    words = _weigh(train.words, test.words)
    characters = _weigh(train.tokens @ train.spellings, test.tokens @ test.spellings)
    return sparse.hstack([words[0], characters[0]], "csr"), sparse.hstack([words[1], characters[1]], "csr")


def _count(
    rows: Sequence[T], terms: Callable[[T], list[str]], vocabulary: list[str] | None = None
) -> sparse.csr_matrix:
    if not any(rows):
        return sparse.csr_matrix((len(rows), 0), dtype=np.float32)
    counter = CountVectorizer(analyzer=terms, vocabulary=vocabulary, lowercase=False, dtype=np.float32)
    return counter.fit_transform(rows)


def _weigh(train: sparse.csr_matrix, test: sparse.csr_matrix) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    known = np.flatnonzero(train.getnnz(axis=0) >= MIN_COMMENTS)
    train, test = train[:, known], test[:, known]
    if not known.size:
        return train, test
    weights = TfidfTransformer(sublinear_tf=True).fit(train)
    return weights.transform(train, copy=False), weights.transform(test, copy=False)
