"""Comments as counts of hashed n-grams. Nothing is fitted, so a model can score texts from any other call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from baselines.features import word_ngrams
from baselines.tokens import tokenize

# The second recommended model blends in these encoders' mean-pooled embeddings.
ENCODERS = ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "FacebookAI/xlm-roberta-base")


@dataclass(frozen=True)
class Encoded:
    counts: sparse.csr_matrix
    texts: list[str]
    embeddings: tuple[NDArray[np.float32], ...]

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | NDArray[np.intp]) -> Self:
        """These comments, in this order."""
        index = np.asarray(rows, dtype=np.intp)
        return type(self)(
            self.counts[index], [self.texts[row] for row in index], tuple(each[index] for each in self.embeddings)
        )


def terms(text: str) -> list[str]:
    return word_ngrams(tokenize(text))


def count(rows: Sequence[Any], analyzer: Any) -> sparse.csr_matrix:
    hasher = HashingVectorizer(analyzer=analyzer, n_features=2**18, alternate_sign=False)
    return hasher.transform([*rows, ""])[:-1]


def encode(texts: Sequence[str], embeddings: Sequence[NDArray[Any]] = ()) -> Encoded:
    """`embeddings` holds one comments × dimensions array for each encoder."""
    return Encoded(count(texts, terms), list(texts), tuple(np.asarray(each, np.float32) for each in embeddings))
