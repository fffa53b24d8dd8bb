"""Chooses a language for text in Latin letters.

Every language, the project's and all others with a word list, is a *reading* of the comment: a mixture of that
language's words, English words and names. The reading under which the words are likeliest wins, but one from outside
the project has to win by a margin.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.language import cld2
from corpus.language.codes import ENGLISH, OTHER, UNDETERMINED
from corpus.language.scripts import is_romanised
from corpus.language.vocabulary import UNLISTED, Vocabulary

# Shares of a comment's words.
_MIXED_IN = 0.5
_BORROWED = 0.05
_NAMES = 0.005

# Scores are log-likelihoods in hundredths: whole numbers add up the same in any batch.
_SCALE = 100
# How far an outside reading must lead to make a comment undetermined, and to make it other.
_DOUBT = 450
_CERTAIN = 600

# Romanised, these are written alike.
_SHARED_LISTS = {"ur": "hi", "ms": "id", "fil": "tl"}

_vocabulary = cache(Vocabulary)


class Reading(NamedTuple):
    code: str
    language: str
    second: str
    second_share: float


class LatinSorter:
    def __init__(self, codes: tuple[str, ...]) -> None:
        self._vocabulary = _vocabulary()
        own = []
        for code in codes:
            language, _, second = code.partition("-")
            # With no mixed code to go to, romanised Tamil belongs with Tamil.
            if second or not is_romanised(language) or not any(language in c.split("-") for c in codes if c != code):
                own.append(_reading(code, language, second))
        taken = {self._list(reading.language) for reading in own}
        self._own = own
        self._readings = own + [_reading(OTHER, one) for one in self._vocabulary.columns if one not in taken]
        self._unlisted = [reading.language for reading in own if self._list(reading.language) == UNLISTED]
        self._native = [one.language for one in own if one.language != ENGLISH and not is_romanised(one.language)]
        self._ask_always = any(language in self._native and cld2.knows(language) for language in self._unlisted)
        # A language that nothing here recognises could be what any outside reading has matched.
        self._blind = any(is_romanised(language) or not cld2.knows(language) for language in self._unlisted)

    def word_scores(self, words: list[str]) -> NDArray[np.int32]:
        """A row per word, a column per reading."""
        likelihoods = dict(zip(self._vocabulary.columns, self._vocabulary.likelihoods(words).T.copy(), strict=True))
        names = _NAMES * likelihoods[UNLISTED]
        mixtures = [
            (1 - share) * likelihoods[self._list(language)] + share * likelihoods[self._list(second)] + names
            for _, language, second, share in self._readings
        ]
        return (np.log(mixtures).T * _SCALE).astype(np.int32, order="C")

    def choose(self, scores: NDArray[np.int32], comments: list[list[bytes]]) -> list[str]:
        """A language for each comment, given the sum of its words' scores."""
        own, outside = scores[:, : len(self._own)], scores[:, len(self._own) :]
        leads = outside.max(axis=1) - own.max(axis=1)
        chosen = [self._own[best].code for best in own.argmax(axis=1).tolist()]
        for row in np.flatnonzero((leads > _DOUBT) | self._ask_always).tolist():
            chosen[row] = self._reconsider(comments[row], own[row].tolist(), int(leads[row]))
        return chosen

    def _reconsider(self, words: list[bytes], scores: list[int], lead: int) -> str:
        ranked = [self._own[at] for at in sorted(range(len(scores)), key=lambda at: -scores[at])]
        best = ranked[0]
        found, sure = cld2.detect(words, self._native) if self._native else (None, False)
        if found and (sure or best.language in self._unlisted):
            return next(reading.code for reading in ranked if reading.language == found)
        if best.language in self._native and best.language in self._unlisted and cld2.knows(best.language):
            return OTHER if sure and lead > _CERTAIN and not self._blind else UNDETERMINED
        if lead <= _DOUBT:
            return best.code
        return OTHER if lead > _CERTAIN and not found and not self._blind else UNDETERMINED

    def _list(self, language: str) -> str:
        if language not in self._vocabulary.columns:
            return _SHARED_LISTS.get(language, UNLISTED)
        return language


def _reading(code: str, language: str, second: str = "") -> Reading:
    return Reading(code, language, second or ENGLISH, _MIXED_IN if second or is_romanised(language) else _BORROWED)
