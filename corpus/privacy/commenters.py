"""The names of a thread's commenters, which may be known only through a test of their keys."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain

from corpus.privacy.cues import cue_values, cues, pattern
from corpus.privacy.findings import NAME, USER, Finding, IsName
from corpus.privacy.folding import BLANK, Folded, fold
from corpus.privacy.words import (
    WORD,
    is_capitalised,
    is_common,
    is_english,
    is_function_word,
    is_known_word,
    is_listed_name,
    is_ordinary,
    looks_like_name,
    ordinary_words,
    stems,
)

LONGEST_NAME = 6
# YouTube's limit on a display name, and the most words that fit in it in practice.
_OPENING_CHARACTERS, _OPENING_WORDS = 50, 8
# Begins the extra key of someone called just "Rose", whom the plain key does not tell from "Maple Rose".
_ALONE = "="
_LONGEST_TOKEN = 40
_MOST_TOKENS = 100_000
_ONE_WORD = re.compile("[a-z0-9\u0b82-\u0bd7]+")
_NOT_ASCII_WORD = bytes(code for code in range(256) if code > 127 or not chr(code).isalnum())
_NOR_SPACE = _NOT_ASCII_WORD.replace(b" ", b"")
# Characters. Looking for more keys than this, one by one, is slower than testing a comment's words.
_MOST_TO_LOOK_FOR = 500
_MARK_OF_MENTION = r"\ ?[\xa0:+] | \ \ \S | ,?\ (?!I\b) (?=\p{Lu}\p{Ll}) (?i:$sentence_opener) (?:'\w+)? \ \p{Ll}"
_WORD_BEFORE = r"(?r) (?<![\w'-]) (?P<word>\p{Lu}\p{L}{2,20}) \ "
_WORD_AFTER = r"\ (?P<word>\p{Lu}\p{L}{2,20}+) (?![\w'-])"
_CAPITALISED_RUN = re.compile(r"[A-Z][a-z]{1,20}(?: [A-Z][a-z]{1,20})+")


def name_keys(name: str) -> tuple[str, ...]:
    """The whole name without spaces or punctuation, then each part that could identify its owner alone."""
    words = pattern(WORD).findall(fold(name))
    parts = (word.strip("0123456789") for word in words)
    alone = [_ALONE + words[0]] if len(words) == 1 and is_listed_name(words[0]) else []
    return tuple(dict.fromkeys(filter(None, ["".join(words), *filter(_is_telling, parts), *alone])))


def spell_names(names: Iterable[str]) -> str:
    return " ".join([key for name in names for key in name_keys(name)])


class Names:
    """An `IsName` for keys that are known in the clear, which can clear most comments at a glance."""

    def __init__(self, keys: str) -> None:
        """Takes what `spell_names` gives."""
        self.keys = keys
        self._roots = _ascii_letters(keys, _NOR_SPACE).split(" ") if len(keys) <= _MOST_TO_LOOK_FOR else [""]
        if changed := _most_changed():
            self._roots = [root[:-changed] for root in self._roots]

    def __call__(self, key: str) -> bool:
        return key in self._known

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.keys.split())

    def may_be_in(self, text: Folded) -> bool:
        """Every key that is tested is a run of the text's letters, whatever stands between them."""
        return any(map(_ascii_letters(text.lower, _NOT_ASCII_WORD).__contains__, self._roots))


def _ascii_letters(text: str, dropped: bytes) -> str:
    return text.encode().translate(None, dropped).decode()


@cache
def _most_changed() -> int:
    """How many of a name's last letters a case ending can take the place of."""
    return max(len(_ascii_letters(replaced, _NOT_ASCII_WORD)) for replaced in cue_values("case_ending").values())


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
    if isinstance(is_name, Names) and not is_name.may_be_in(text):
        return []
    found = list(_names_of_ordinary_words(text, is_name)) if _CAPITALISED_RUN.search(text.cased) else []
    if keys := set(filter(is_name, chain.from_iterable(map(_keys_to_try, text.lower.split())))):
        found += _names_around(keys, text, is_name)
    words = pattern(WORD).findall(text.lower, 0, _OPENING_CHARACTERS + 1)
    if any(map(is_name, accumulate(words[:_OPENING_WORDS]))):
        found += _opening_name(text, is_name)
    return found


def _opening_name(text: Folded, is_name: IsName) -> Iterator[Finding]:
    """A reply opens with the whole name of the person it answers, however ordinary its words."""
    matches = list(pattern(WORD).finditer(text.lower, 0, _OPENING_CHARACTERS + _LONGEST_TOKEN))[:_OPENING_WORDS]
    for count in range(len(matches), 0, -1):
        words = [match[0] for match in matches[:count]]
        start, end = matches[0].start(), matches[count - 1].end()
        lead = text.lower[:start]
        if not is_name("".join(words)) or BLANK in text.lower[:end] or lead.endswith("#"):
            continue
        if lead.rstrip(" _").endswith(("+", "@")):
            yield Finding(len(lead.rstrip(" _")) - 1, end, USER)
        elif _is_mention(words, text, start, end, is_name):
            yield Finding(start, end, NAME)
        return


def _is_mention(words: list[str], text: Folded, start: int, end: int, is_name: IsName) -> bool:
    if pattern(r"'t\b").match(text.lower, end):
        return False
    if pattern(_MARK_OF_MENTION).match(text.cased, end):
        return True
    if len(words) > 1:
        # Keys have no spaces, so "a man" has the key of Aman.
        is_phrase = len(words) == 2 and is_function_word(words[0]) and is_known_word(words[1])
        return not (is_phrase and text.cased[start:end].endswith(" " + words[1]))
    word = words[0]
    if is_common(word) or len(word) < 3 or word.isdigit():
        return False
    return not _is_telling(word) or is_name(_ALONE + word)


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
            yield from _part_of_name(text, start, end, is_name)


def _is_namesake(text: Folded, start: int, end: int, is_name: IsName) -> bool:
    """Within a sentence, "Bikram Singh" is not the commenter Ravinder Singh, nor is "Fox News" Derek Fox."""
    word = text.lower[start:end]
    if not is_listed_name(word) or is_name(_ALONE + word) or not is_capitalised(text.cased[start:end]):
        return False
    before = pattern(_WORD_BEFORE).match(text.cased, max(0, start - 24), start)
    if before and _is_name_word(given := before["word"].lower()) and not is_name(given):
        return _is_within_sentence(text, before.start())
    after = pattern(_WORD_AFTER).match(text.cased, end)
    if not after or not is_known_word(word) or not _is_within_sentence(text, start):
        return False
    following = after["word"].lower()
    return is_capitalised(after["word"]) and following in cues("institution")


def _is_within_sentence(text: Folded, start: int) -> bool:
    return pattern(r"(?r) \p{L}{2} ,? \ \(?").match(text.lower, max(0, start - 5), start) is not None


def _is_name_word(word: str) -> bool:
    return not is_common(word) and word not in cues("title") and (looks_like_name(word) or not is_ordinary(word))


def _part_of_name(text: Folded, start: int, end: int, is_name: IsName) -> Iterator[Finding]:
    """A misspelt or fuller name shares only one word with the commenter's, and half a name still identifies."""
    if _is_namesake(text, start, end, is_name):
        return
    before = pattern(_WORD_BEFORE).match(text.cased, max(0, start - 24), start)
    if before and text.cased[start].isupper() and _belongs_to_name(before["word"], text.lower[end : end + 40]):
        start = before.start()
    after = pattern(_WORD_AFTER).match(text.cased, end)
    if after and _belongs_to_name(after["word"], text.lower[after.end() : after.end() + 40]):
        end = after.end()
    yield Finding(start, end, NAME)


def _belongs_to_name(written: str, rest: str) -> bool:
    """In a language without a dictionary an unknown word may be the insult, so it needs English or a gap after it."""
    word = written.lower()
    return _is_name_word(word) and (looks_like_name(word) or is_english(rest) or rest.startswith(("  ", "\xa0")))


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


def phrase_key(phrase: str) -> tuple[str, int]:
    """One spelling for a phrase, and its number of words or, if it has none, minus its number of symbols."""
    lower = Folded(phrase).lower
    if words := pattern(WORD).findall(lower):
        return " ".join(words), len(words)
    symbols = lower.replace(BLANK, "").strip()
    return symbols, -len(symbols)


def find_phrase(text: Folded, is_phrase: IsName, size: int, mask: str) -> Iterator[Finding]:
    """Whole words, whatever separates them; the last may carry a case ending."""
    if size < 0:
        starts = range(len(text.lower) + size + 1)
        yield from (
            Finding(start, start - size, mask) for start in starts if is_phrase(text.lower[start : start - size])
        )
    elif size:
        matches = list(pattern(WORD).finditer(text.lower))
        words = [match[0] for match in matches]
        for first, last in enumerate(range(size - 1, len(words))):
            if any(is_phrase(" ".join([*words[first:last], stem])) for stem in stems(words[last])):
                yield Finding(matches[first].start(), matches[last].end(), mask)
