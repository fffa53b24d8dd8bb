"""Which n-grams each comment has. They are hashed and nothing is fitted, so a model can score any other text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

from baselines.tokens import tokenize
from corpus.words import fold

# The second recommended model blends in these encoders' mean-pooled embeddings.
ENCODERS = ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "FacebookAI/xlm-roberta-base")

HASH_BITS = 22
LONGEST_CHARACTER_NGRAM = 5
# A word's first letters stand for its stem in any language that joins endings on.
STEM_LETTERS = 5
CHUNK = 2000

_STRETCHED = re.compile(r"(\D)\1{2,}")
_HASHER = FeatureHasher(2**HASH_BITS, input_type="string", alternate_sign=False, dtype=np.float32)


@dataclass(frozen=True)
class Encoded:
    """Each sparse matrix is comments × hashes, and true where the comment has an n-gram with that hash."""

    characters: sparse.csr_matrix  # runs of characters, which may cross from one word to the next
    words: sparse.csr_matrix  # words and pairs of words
    stems: sparse.csr_matrix  # stems and pairs of stems
    embeddings: tuple[NDArray[np.float32], ...]
    texts: list[str]  # for keywords

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | NDArray[np.intp]) -> Self:
        """These comments, in this order."""
        index = np.asarray(rows, dtype=np.intp)
        embeddings = tuple(each[index] for each in self.embeddings)
        texts = [self.texts[row] for row in index]
        return type(self)(self.characters[index], self.words[index], self.stems[index], embeddings, texts)


def encode(texts: Sequence[str], embeddings: Sequence[NDArray[Any]] = ()) -> Encoded:
    """`embeddings` holds one comments × dimensions array for each encoder."""
    if any(len(each) != len(texts) for each in embeddings):
        raise ValueError("texts and embeddings differ in length")
    none = sparse.csr_matrix((0, 2**HASH_BITS), dtype=np.bool_)
    characters, words, stems = [none], [none], [none]
    for start in range(0, len(texts), CHUNK):
        spelled = [plain_spelling(" ".join(tokenize(text))) for text in texts[start : start + CHUNK]]
        tokens = [text.split() for text in spelled]
        characters.append(_hash_characters(spelled))
        words.append(hash_terms(map(with_pairs, tokens)))
        stems.append(hash_terms(with_pairs([token[:STEM_LETTERS] for token in each]) for each in tokens))
    dense = tuple(np.asarray(each, np.float32) for each in embeddings)
    return Encoded(sparse.vstack(characters), sparse.vstack(words), sparse.vstack(stems), dense, list(texts))


def plain_spelling(text: str) -> str:
    """Without case or Latin accents, and with "sooooo" as "soo"."""
    return _STRETCHED.sub(r"\1\1", fold(text.encode(errors="replace").decode()))


def with_pairs(tokens: Sequence[str]) -> list[str]:
    return [*tokens, *map(" ".join, pairwise(tokens))]


def hash_terms(comments: Iterable[Sequence[str]]) -> sparse.csr_matrix:
    return sparse.csr_matrix(_HASHER.transform(comments), dtype=np.bool_)


def _hash_characters(texts: Sequence[str]) -> sparse.csr_matrix:
    """A rolling hash over all the texts at once: making a string of each n-gram would take most of a run's time."""
    padded = [f" {text} " if text else "" for text in texts]
    points = np.frombuffer("".join(padded).encode("utf-32-le"), "<u4")
    rows = np.repeat(np.arange(len(texts), dtype=np.uint64), [len(text) for text in padded])
    hashes, found = np.zeros(len(points), np.uint64), []
    for last in range(LONGEST_CHARACTER_NGRAM):
        starts = len(points[last:])
        hashes = (hashes[:starts] + points[last:] + 1) * 0x9E3779B97F4A7C15
        hashes ^= hashes >> 29
        keys = rows[:starts] << HASH_BITS | hashes >> (64 - HASH_BITS)
        found.append(keys[rows[:starts] == rows[last:]])
    keys = np.sort(np.concatenate(found))
    keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
    bounds = np.searchsorted(keys >> HASH_BITS, np.arange(len(texts) + 1, dtype=np.uint64))
    columns = (keys & (2**HASH_BITS - 1)).astype(np.int32)
    return sparse.csr_matrix((np.ones(len(keys), np.bool_), columns, bounds), shape=(len(texts), 2**HASH_BITS))
