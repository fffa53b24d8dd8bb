"""The names of a thread's commenters, which are known only through a test of their keys."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from corpus.privacy.cues import cues, pattern
from corpus.privacy.findings import NAME, Finding, IsName
from corpus.privacy.folding import BLANK, Folded, fold
from corpus.privacy.words import WORD, is_capitalised, is_common, is_known_word, ordinary_words, stems

LONGEST_NAME = 6
_LONGEST_TOKEN = 40
_MOST_TOKENS = 100_000
_ONE_WORD = re.compile("[a-z0-9\u0b82-\u0bd7]+")
_CAPITALISED_RUN = re.compile(r"[A-Z][a-z]{1,20}(?: [A-Z][a-z]{1,20})+")


def name_keys(name: str) -> tuple[str, ...]:
    """The whole name without spaces or punctuation, then each part that could identify its owner alone."""
    words = pattern(WORD).findall(fold(name))
    parts = (word.strip("0123456789") for word in words)
    return tuple(dict.fromkeys(filter(None, ["".join(words), *filter(_is_telling, parts)])))


@cache
def _never_telling() -> frozenset[str]:
    return ordinary_words() - cues("name")


def _is_telling(word: str) -> bool:
    return len(word) >= 3 and word not in _never_telling() and not word.isdigit()


class _KeysToTry(dict[str, tuple[str, ...]]):
    """For each token, the keys under which it could be a name. Most have none, and most recur."""

    def __missing__(self, token: str) -> tuple[str, ...]:
        words = [token] if _ONE_WORD.fullmatch(token) else pattern(WORD).findall(token)
        keys = [stem for word in words for stem in stems(word)]
        if len(words) > 1 and ("_" in token or not all(map(is_known_word, words))):
            keys.append("".join(words))
        telling = tuple(filter(_is_telling, keys))
        if len(self) > _MOST_TOKENS:
            self.clear()
        if len(token) <= _LONGEST_TOKEN:
            self[token] = telling
        return telling


_keys_to_try = _KeysToTry().__getitem__


def find_commenters(text: Folded, is_name: IsName) -> list[Finding]:
    found = list(_names_of_ordinary_words(text, is_name)) if _CAPITALISED_RUN.search(text.cased) else []
    if keys := set(filter(is_name, chain.from_iterable(map(_keys_to_try, text.lower.split())))):
        found += _names_around(keys, text, is_name)
    return found


def _names_of_ordinary_words(text: Folded, is_name: IsName) -> Iterator[Finding]:
    """Only its capitals tell "Velvet Thunder" from a phrase."""
    for run in _CAPITALISED_RUN.finditer(text.cased):
        words, start = run[0].lower().split(), run.start()
        for first, word in enumerate(words):
            for last in range(first + 2, min(first + 4, len(words)) + 1):
                name = words[first:last]
                if is_name("".join(name)) and not all(map(is_common, name)):
                    yield Finding(start, start + len(" ".join(name)), NAME)
            start += len(word) + 1


def _names_around(keys: set[str], text: Folded, is_name: IsName) -> Iterator[Finding]:
    spans = [word.span() for word in pattern(WORD).finditer(text.lower)]
    words = [text.lower[start:end] for start, end in spans]
    for index, word in enumerate(words):
        known = [stem for stem in stems(word) if stem in keys]
        if not known and not (len(words) > index + 1 and text.lower[spans[index][1]] in "_.-'"):
            continue
        start, end = spans[index]
        whole = _whole_name(words, index, is_name)
        if whole and BLANK not in text.lower[spans[whole[0]][0] : spans[whole[-1]][1]]:
            if known or "".join(words[whole.start : whole.stop]) in keys:
                yield Finding(spans[whole[0]][0], spans[whole[-1]][1], NAME)
        elif known and (not all(map(is_known_word, known)) or _is_written_as_name(text, start, end)):
            yield Finding(start, end, NAME)


def _whole_name(words: Sequence[str], index: int, is_name: IsName) -> range | None:
    """The longest run of several words, around the one at `index`, that is a name."""
    for length in range(min(LONGEST_NAME, len(words)), 1, -1):
        for first in range(max(0, index - length + 1), min(index, len(words) - length) + 1):
            *head, last = words[first : first + length]
            if any(is_name("".join(head) + stem) for stem in stems(last)):
                return range(first, first + length)
    return None


def _is_written_as_name(text: Folded, start: int, end: int) -> bool:
    """For "Rose" and "Mark". A very common word also needs a capital that no sentence start explains."""
    if not is_capitalised(text.cased[start:end]):
        return False
    return not is_common(text.lower[start:end]) or text.lower[max(0, start - 2) : start].rstrip().isalpha()


def find_phrase(text: Folded, phrase: str, mask: str) -> Iterator[Finding]:
    """Whole words, whatever separates them; the last may carry a case ending."""
    wanted = pattern(WORD).findall(Folded(phrase).lower)
    if not wanted:
        if symbols := Folded(phrase).lower.replace(BLANK, "").strip():
            yield from (Finding.of(match, mask) for match in re.finditer(re.escape(symbols), text.lower))
        return
    matches = list(pattern(WORD).finditer(text.lower))
    words = [match[0] for match in matches]
    for first in range(len(words) - len(wanted) + 1):
        last = first + len(wanted) - 1
        if wanted[-1] in stems(words[last]) and words[first:last] == wanted[:-1]:
            yield Finding(matches[first].start(), matches[last].end(), mask)
