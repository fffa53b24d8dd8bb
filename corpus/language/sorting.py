"""Sorts comments by script first. Only a script that several languages share needs a closer look."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count, filterfalse

import numpy as np
from numpy.typing import NDArray

from corpus.language import cld2
from corpus.language.codes import OTHER, UNDETERMINED
from corpus.language.latin import LatinSorter
from corpus.language.scripts import LANGUAGES, SCRIPTS, is_romanised, script_of
from corpus.words import Worded, split_words, worded

# The opening of a long comment is evidence enough.
_OPENING = 500
_BATCH = 10_000
_MOST_WORDS = 80_000
_MIN_LETTERS = 2
# Shares of the letters in a script other than Latin: from the first a comment is mixed, from the second it is not.
_MIXED_SHARE = 0.1
_UNMIXED_SHARE = 0.5
# Faces such as ಠ_ಠ have fewer.
_MIN_LETTERS_FOR_OTHER = 4
# CLD2 confuses neighbours such as Hindi and Marathi on anything shorter.
_MIN_LETTERS_FOR_NEIGHBOUR = 25

_HASHTAG = re.compile(r"#[^\s#]+")
_LATIN = re.compile("[A-Za-z]+")
_latin_sorter = lru_cache(maxsize=16)(LatinSorter)


def sort(texts: Sequence[Worded], codes: tuple[str, ...]) -> list[str]:
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    return [code for batch in batches for code in _sort_batch(batch, codes)]


def _sort_batch(texts: Sequence[Worded], codes: tuple[str, ...]) -> list[str]:
    texts = [each if len(each.text) <= _OPENING else worded(each.text[:_OPENING]) for each in texts]
    comments = list(map(_words, texts))
    numbers: dict[bytes, int] = defaultdict(count().__next__)
    tokens = np.fromiter(map(numbers.__getitem__, chain.from_iterable(comments)), np.intp)
    sizes = np.fromiter(map(len, comments), np.intp, len(comments))
    starts = np.cumsum(sizes) - sizes
    facts = _facts(list(numbers), codes)
    scripts, lengths = facts[:, 0], facts[:, 1]
    present = np.union1d(scripts[scripts > 0], [0])
    letters = np.add.reduceat(((scripts[:, None] == present) * lengths[:, None]).take(tokens, axis=0), starts)
    totals, latin_letters = letters.sum(axis=1), letters[:, 0].copy()
    letters[:, 0] = 0
    foreign = letters.max(axis=1)

    result = [UNDETERMINED] * len(texts)
    is_latin = foreign < _MIXED_SHARE * totals
    rows = np.flatnonzero((foreign >= _MIN_LETTERS) & ~is_latin)
    for row, script, own, latin in zip(
        rows.tolist(),
        present[letters[rows].argmax(axis=1)].tolist(),
        foreign[rows].tolist(),
        latin_letters[rows].tolist(),
        strict=True,
    ):
        mixed = own < _UNMIXED_SHARE * (own + latin)
        result[row] = _by_script(texts[row].text, SCRIPTS[script], own, mixed, codes)
        is_latin[row] = mixed and result[row] not in codes

    rows = np.flatnonzero(is_latin & (latin_letters >= _MIN_LETTERS))
    if len(rows):
        sums = _sum_distinct(np.ascontiguousarray(facts[:, 2:]), tokens, sizes)
        chosen = _latin_sorter(codes).choose(sums[rows], [texts[row].text for row in rows.tolist()])
        for row, code in zip(rows.tolist(), chosen, strict=True):
            result[row] = code
    return result


@lru_cache(maxsize=4)
def _examined(codes: tuple[str, ...]) -> dict[bytes, bytes]:
    return {}


def _facts(words: list[bytes], codes: tuple[str, ...]) -> NDArray[np.int32]:
    """A row per word: its script, its length, and its score for each Latin reading. Most words recur."""
    known = _examined(codes)
    if len(known) > _MOST_WORDS:
        _examined.cache_clear()
    if new := list(filterfalse(known.__contains__, words)):
        spelt = b" ".join(new).decode().split(" ")
        scripts = np.fromiter(map(script_of, spelt), np.int32, len(new))
        latin = np.flatnonzero(scripts == 0)
        # The scorer needs at least one word.
        scores = _latin_sorter(codes).word_scores([*map(spelt.__getitem__, latin.tolist()), "a"])[:-1]
        table = np.zeros((len(new), 2 + scores.shape[1]), np.int32)
        table[:, 0], table[:, 1], table[latin, 2:] = scripts, list(map(len, spelt)), scores
        known.update(zip(new, table.view(f"V{table[0].nbytes}").ravel().tolist(), strict=True))
    return np.frombuffer(b"".join(map(known.__getitem__, words)), np.int32).reshape(len(words), -1)


def _sum_distinct(scores: NDArray[np.int32], tokens: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.int32]:
    """Each comment's sum of word scores. A word counts once, since saying a name again proves nothing more."""
    offsets = np.arange(len(sizes)) * len(scores)
    pairs = np.sort(np.repeat(offsets, sizes) + tokens)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return np.add.reduceat(scores.take(pairs % len(scores), axis=0), np.searchsorted(pairs, offsets), dtype=np.int32)


def _words(text: Worded) -> list[bytes]:
    """Never empty, which `reduceat` needs: a digit, being in no script, stands in."""
    _, folded, words = text
    # Hashtags are often in another language than the comment, so they count only when there is nothing else.
    return ("#" in folded and split_words(_HASHTAG.sub("", folded))) or words or [b"0"]


def _by_script(text: str, script: str, letters: int, mixed: bool, codes: tuple[str, ...]) -> str:
    candidates = _candidates(script, codes)
    if not candidates:
        return OTHER if letters >= _MIN_LETTERS_FOR_OTHER and _all_recognised(codes) else UNDETERMINED
    language, *others = candidates
    if _is_shared(script):
        found, sure = cld2.detect(_LATIN.sub("", text), list(candidates))
        if found:
            language = found
        elif sure and all(map(cld2.knows, candidates)):
            return OTHER if letters >= _MIN_LETTERS_FOR_NEIGHBOUR else UNDETERMINED
        elif others:
            return UNDETERMINED
    elif others:
        return UNDETERMINED
    return candidates[language][mixed]


@lru_cache(maxsize=256)
def _candidates(script: str, codes: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """The project's languages in this script, each with its code for unmixed and for mixed comments."""
    candidates = {}
    for language in LANGUAGES[script]:
        if matching := sorted((code for code in codes if language in code.split("-")), key=len):
            candidates[language] = matching[0], matching[-1]
    return candidates


@lru_cache(maxsize=256)
def _is_shared(script: str) -> bool:
    return sum(map(cld2.knows, LANGUAGES[script])) > 1


@lru_cache(maxsize=16)
def _all_recognised(codes: tuple[str, ...]) -> bool:
    """If not, a script that seems to be none of the project's may be the one of the language that is not."""
    return all(cld2.knows(part) or is_romanised(part) for code in codes for part in code.split("-"))
