"""How likely a word in Latin letters is in each language that has a word list.

A listed word has its own frequency. Any word also has a likelihood from its spelling, by a model of letter triples
that is counted from the same lists at start-up, which is what copes with free spelling and endless suffixes.
"""

import gzip
import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

from corpus.language.codes import ENGLISH
from corpus.words import fold

# The column for a language with no list, and for names: the average of all spellings.
UNLISTED = "unlisted"

_LISTS = Path(__file__).with_name("lists")
_LETTERS = 27  # a word's edge, then a to z
_LETTER_CODES = bytes(byte - 96 if 97 <= byte <= 122 else 0 for byte in range(256))
_STRETCH = re.compile(r"(.)\1\1+")
_STRETCHED = re.compile(r" [a-z]*?([a-z])\1\1[a-z]*")
# Beside the dictionary: the weight of English that is only spelled plausibly, and of the English word list.
_ENGLISH_UNSEEN = 0.1
_ENGLISH_LISTED = 0.05
# English spelling is learnt from the words more frequent than this, some eight thousand.
_COMMON_ENGLISH = 3e-6
_SMOOTHING = 2.0


class Vocabulary:
    def __init__(self) -> None:
        lists = {path.stem: _read_list(path) for path in sorted(_LISTS.glob("*.txt"))}
        self.columns = [*lists, UNLISTED]
        self._rows = {word: row for row, word in enumerate(dict.fromkeys(w for one in lists.values() for w in one), 1)}
        self._listed = np.zeros((len(self._rows) + 1, len(self.columns)))
        for column, frequencies in enumerate(lists.values()):
            self._listed[[self._rows[word] for word in frequencies], column] = list(frequencies.values())
        self._unseen = 1 - self._listed.sum(axis=0)

        self._english = self.columns.index(ENGLISH)
        self._listed[:, self._english] *= _ENGLISH_LISTED
        self._unseen[self._english] = _ENGLISH_UNSEEN
        self._dictionary = _read_dictionary()
        self._total = sum(self._dictionary.values())
        floor = _COMMON_ENGLISH * self._total
        spellings = {language: list(frequencies) for language, frequencies in lists.items()}
        spellings[ENGLISH] += [word for word, count in self._dictionary.items() if count > floor]
        models = [_spelling_model(words) for words in spellings.values()]
        self._spelling = np.log(np.column_stack([*models, np.mean(models, axis=0)])).astype(np.float32)

    def likelihoods(self, words: list[str]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """A row per word, a column per language: how likely the word is, and whether it is in that language's list."""
        words = _STRETCHED.sub(self._unstretch, " " + " ".join(words)).split()
        triples = _triples(words)
        # Each word has a triple per letter, one for its end, and one to skip that lies between it and the next.
        ends = np.cumsum(np.fromiter(map(len, words), np.intp, len(words)) + 2)
        scores = self._spelling.take(triples, axis=0)
        scores[ends - 1] = 0
        spelled = np.add.reduceat(scores, np.concatenate([[0], ends[:-1]]), axis=0)
        result: NDArray[np.float64] = np.exp(np.maximum(spelled, -600), dtype=np.float64) * self._unseen
        listed = self._listed.take([self._rows.get(word, 0) for word in words], axis=0)
        result += listed
        result[:, self._english] += np.array([self._dictionary.get(word, 0) for word in words]) / self._total
        return result, listed > 0

    def _unstretch(self, match: re.Match[str]) -> str:
        """Reads "sooo" as "so" and "goood" as "good"."""
        spellings = (_STRETCH.sub(letters, match[0][1:]) for letters in (r"\1", r"\1\1"))
        return " " + max(spellings, key=lambda word: self._dictionary.get(word, 0))


def _read_list(path: Path) -> dict[str, float]:
    """Frequencies by Zipf's law. Paragraphs go from common to rare, and a paragraph's words count as equally common."""
    frequencies: dict[str, float] = {}
    for paragraph in re.sub("#.*", "", path.read_text("utf-8")).split("\n\n"):
        words = [word for word in fold(paragraph).split() if word not in frequencies]
        frequencies |= dict.fromkeys(words, 0.09 / (len(frequencies) + len(words) / 2 + 5))
    return frequencies


def _read_dictionary() -> dict[str, int]:
    """pyspellchecker's counts of English words, read directly because its own loader takes several times as long."""
    packed = files("spellchecker").joinpath("resources", "en.json.gz").read_bytes()
    counts: dict[str, int] = orjson.loads(gzip.decompress(packed).replace(b"'", b""))
    return counts


def _triples(words: list[str]) -> NDArray[np.intp]:
    text = "  " + "  ".join(words) + "  "
    letters = np.frombuffer(text.encode("ascii", "replace").translate(_LETTER_CODES), np.uint8).astype(np.intp)
    return (letters[:-2] * _LETTERS + letters[1:-1]) * _LETTERS + letters[2:]


def _spelling_model(words: list[str]) -> NDArray[np.float64]:
    """The chance of each letter after each two letters, smoothed towards shorter contexts (Witten-Bell)."""
    triples = np.bincount(_triples(words), minlength=_LETTERS**3).reshape((_LETTERS,) * 3)
    triples[:, 0, 0] = 0
    chances = np.full(_LETTERS, 1 / _LETTERS)
    for counts in triples.sum(axis=(0, 1)), triples.sum(axis=0), triples:
        novelty = _SMOOTHING * np.maximum((counts > 0).sum(axis=-1, keepdims=True), 1)
        chances = (counts + novelty * chances) / (counts.sum(axis=-1, keepdims=True) + novelty)
    return chances.ravel()
