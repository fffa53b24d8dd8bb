"""The vocabulary and scales learnt from the training comments, and the views of a comment that they give."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from baselines.recommended.encoding import Encoded

# An n-gram found in a single training comment can only memorise it, and most n-grams are of that kind.
MIN_COMMENTS = 2
# Characters count for more than words, since they survive the spellings and endings that words do not.
CHARACTER_WEIGHT, WORD_WEIGHT = 0.92, 0.39


@dataclass(frozen=True)
class Vocabulary:
    hashes: NDArray[np.intp]  # ascending; a column for each
    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, present: sparse.csr_matrix) -> Self:
        comments = np.bincount(present.indices)
        hashes = np.flatnonzero(comments >= MIN_COMMENTS)
        return cls(hashes, (np.log((1 + present.shape[0]) / (1 + comments[hashes])) + 1).astype(np.float32))

    def weigh(self, present: sparse.csr_matrix, length: float = 1) -> sparse.csr_matrix:
        """Each known n-gram's rarity, in rows of this length. How often a comment repeats one is ignored."""
        known = present[:, self.hashes]
        weighted = sparse.csr_matrix((self.idf[known.indices], known.indices, known.indptr), shape=known.shape)
        inplace_csr_row_normalize_l2(weighted)
        weighted.data *= length
        return weighted


@dataclass(frozen=True)
class Views:
    ngrams: sparse.csr_matrix  # words' columns, then characters'
    stems: sparse.csr_matrix
    embeddings: tuple[NDArray[np.float32], ...]

    def take(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.ngrams[rows], self.stems[rows], tuple(each[rows] for each in self.embeddings))


@dataclass(frozen=True)
class Weighting:
    words: Vocabulary
    characters: Vocabulary
    stems: Vocabulary
    scales: list[tuple[NDArray[np.float32], NDArray[np.float32]]]  # each encoder's means and deviations

    @classmethod
    def learn(cls, train: Encoded) -> Self:
        scales = [(each.mean(axis=0), each.std(axis=0) + 1e-6) for each in train.embeddings]
        words, characters, stems = map(Vocabulary.learn, (train.words, train.characters, train.stems))
        return cls(words, characters, stems, scales)

    def views(self, comments: Encoded) -> Views:
        blocks = [
            self.words.weigh(comments.words, WORD_WEIGHT),
            self.characters.weigh(comments.characters, CHARACTER_WEIGHT),
        ]
        embeddings = tuple(
            (each - mean) / deviation / each.shape[1] ** 0.5
            for each, (mean, deviation) in zip(comments.embeddings, self.scales, strict=True)
        )
        return Views(sparse.hstack(blocks, "csr"), self.stems.weigh(comments.stems), embeddings)
