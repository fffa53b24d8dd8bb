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

# Weights in a reading's mixture. They sum to more than 1 in a mixed one, since a comment may lean either way.
_MIXED = (0.8, 1.0)  # the first language, and the second
_MIXED_NO_ENGLISH = (0.6, 0.7)  # where plain English has no code, and has to stand out to be turned away
_PLAIN = (1.0, 0.05)
_NAMES = 0.01  # words of no particular language
_GAPS = 0.04  # the same, where the word list is far smaller than the English dictionary
_STRAY = 0.00001  # the likeliest of all languages, which limits what one word can prove
_OUTSIDE = 0.85  # on each word of a reading from outside the project
# The most that a word proves against English by its spelling alone. A short one may be a name from anywhere, whereas
# a long one shows its language's endings.
_NAME_ODDS = 3.0
_NAME_LETTERS = 5
_PER_FURTHER_LETTER = 100.0
# A mixed comment takes nouns from English more often than grammar, so words above this frequency count less there.
_GRAMMAR_FREQUENCY = 0.003
_GRAMMAR = 0.2

# Scores are log-likelihoods in hundredths: whole numbers add up the same in any batch.
_SCALE = 100
# How far another reading must lead English, since one odd name should not make a comment mixed.
_ENGLISH_START = 180
# The same in a project with no code for Latin letters, where romanised readings would take in plain English.
_ENGLISH_START_OUTSIDE = 600
# How far an outside reading must lead to make a comment undetermined, and to make it other.
_DOUBT = 800
_CERTAIN = 900

# Romanised, these are written alike.
_SHARED_LISTS = {"ur": "hi", "ms": "id", "fil": "tl"}

_vocabulary = cache(Vocabulary)


class Reading(NamedTuple):
    code: str
    language: str
    second: str = ""


class LatinSorter:
    def __init__(self, codes: tuple[str, ...]) -> None:
        self._vocabulary = _vocabulary()
        readings = [Reading(code, *code.split("-")) for code in codes]
        has_mixed_code = {reading.language for reading in readings if reading.second}
        # Romanised Tamil is ta-en if the project has that, and otherwise ta.
        self._own = [
            one for one in readings if one.second or not (one.code in has_mixed_code and is_romanised(one.code))
        ]
        self._mixed = _MIXED if ENGLISH in codes else _MIXED_NO_ENGLISH
        taken = {self._list(reading.language) for reading in self._own}
        self._outside = [Reading(OTHER, column) for column in self._vocabulary.columns if column not in taken]
        outside_start = _ENGLISH_START_OUTSIDE if all(map(is_romanised, codes)) else 0
        self._own_starts = _head_starts(self._own, _ENGLISH_START)
        self._outside_starts = _head_starts(self._outside, outside_start)

        languages = [reading.language for reading in self._own if reading.language != ENGLISH]
        self._detectable = [one for one in languages if not is_romanised(one) and cld2.knows(one)]
        unlisted = {one for one in languages if self._list(one) == UNLISTED}
        self._only_detectable = unlisted.intersection(self._detectable)
        self._unrecognised = unlisted - self._only_detectable

    def word_scores(self, words: list[str]) -> NDArray[np.int32]:
        """A row per word, a column per reading."""
        table, is_listed = (each.T.copy() for each in self._vocabulary.likelihoods(words))
        likelihoods = dict(zip(self._vocabulary.columns, table, strict=True))
        listed = dict(zip(self._vocabulary.columns, is_listed, strict=True))
        english, stray = likelihoods[ENGLISH], _STRAY * table.max(axis=0)
        mixed_in = likelihoods | {ENGLISH: english * (_GRAMMAR + (1 - _GRAMMAR) / (1 + english / _GRAMMAR_FREQUENCY))}
        gaps = _GAPS * likelihoods[UNLISTED] + stray
        as_english = english + _NAMES * likelihoods[UNLISTED] + stray
        letters = np.fromiter(map(len, words), np.intp, len(words)).clip(_NAME_LETTERS, 2 * _NAME_LETTERS)
        most_by_spelling = as_english * _NAME_ODDS * _PER_FURTHER_LETTER ** (letters - _NAME_LETTERS)
        mixtures = []
        for code, language, second in self._own + self._outside:
            if language == ENGLISH:
                mixtures.append(as_english)
                continue
            first_weight, second_weight = self._mixed if second or is_romanised(language) else _PLAIN
            mixture = first_weight * likelihoods[self._list(language)] + gaps
            mixture += second_weight * mixed_in[self._list(second or ENGLISH)]
            if self._list(language) != UNLISTED and second in ("", ENGLISH):
                mixture = np.where(listed[self._list(language)], mixture, np.minimum(mixture, most_by_spelling))
            mixtures.append(mixture * _OUTSIDE if code == OTHER else mixture)
        return np.ascontiguousarray(np.log(mixtures).T * _SCALE, np.int32)

    def choose(self, scores: NDArray[np.int32], texts: list[str]) -> list[str]:
        """A language for each text, given the sum of its words' scores."""
        own, outside = scores[:, : len(self._own)], scores[:, len(self._own) :] + self._outside_starts
        leads = outside.max(axis=1) - own.max(axis=1)
        own = own + self._own_starts
        chosen = [self._own[best].code for best in own.argmax(axis=1).tolist()]
        rows = np.flatnonzero((leads > _DOUBT) | bool(self._only_detectable))
        for row, own_scores, rival, lead in zip(
            rows.tolist(), own[rows].tolist(), outside[rows].argmax(axis=1).tolist(), leads[rows].tolist(), strict=True
        ):
            chosen[row] = self._reconsider(texts[row], own_scores, self._outside[rival].language, lead)
        return chosen

    def _reconsider(self, text: str, scores: list[int], rival: str, lead: int) -> str:
        """Asks CLD2 before a comment is turned away, and about the languages that only it knows."""
        ranked = [self._own[at] for at in sorted(range(len(scores)), key=scores.__getitem__, reverse=True)]
        best = ranked[0]
        guessed = best.language in self._only_detectable
        found, sure = cld2.detect(text, self._detectable) if self._detectable else (None, False)
        if found and (sure or guessed):
            return next(reading.code for reading in ranked if reading.language == found)
        if lead <= _DOUBT:
            return UNDETERMINED if guessed and (sure or len(self._only_detectable) > 1) else best.code
        # A language that nothing here recognises could be behind any reading but English.
        if lead <= _CERTAIN or found or (self._unrecognised and rival != ENGLISH) or (guessed and not sure):
            return UNDETERMINED
        return OTHER

    def _list(self, language: str) -> str:
        return language if language in self._vocabulary.columns else _SHARED_LISTS.get(language, UNLISTED)


def _head_starts(readings: list[Reading], for_english: int) -> NDArray[np.int32]:
    return np.array([for_english * (reading.language == ENGLISH) for reading in readings], np.int32)
