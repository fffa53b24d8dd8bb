"""Whether a folded word is an ordinary word or somebody's name."""

import re
from functools import cache

from corpus.privacy.cues import LANGUAGES, cue_values, cues

WORD = r"[\p{L}\p{M}\p{N}]++"
_STRETCHED = re.compile(r"([a-z])\1\1")


@cache
def common_words() -> frozenset[str]:
    """Words so frequent that a capital letter does not make them a name."""
    return cues("function_word") | cues("common_word") | cues("place") | cues("public_figure")


@cache
def dictionary() -> frozenset[str]:
    lists = (file.read_text("utf-8") for file in LANGUAGES.iterdir() if file.name.endswith(".words"))
    return frozenset(word for words in lists for word in words.split())


@cache
def ordinary_words() -> frozenset[str]:
    return dictionary() | common_words()


def is_function_word(word: str) -> bool:
    if "'" not in word:
        return word in cues("function_word")
    head, _, clitic = word.partition("'")
    return clitic == "t" or (len(clitic) <= 2 and head in cues("function_word"))


def is_common(word: str) -> bool:
    return word in common_words() or is_function_word(word)


def is_listed_name(word: str) -> bool:
    return word in cues("name")


def is_known_word(word: str) -> bool:
    return word in ordinary_words() or is_function_word(word)


def is_ordinary(word: str) -> bool:
    """Known, or inflected as a word is. A name may be ordinary too ("Rose"), but not by its ending ("Fernando")."""
    if is_known_word(word):
        return True
    if "-" in word:
        return all(len(part) < 4 or is_ordinary(part) for part in word.split("-"))
    inflected = _has_ending(word, "word_ending") or _STRETCHED.search(word) is not None
    return inflected and not looks_like_name(word)


def looks_like_name(word: str) -> bool:
    if is_listed_name(word):
        return not is_function_word(word)
    return _has_ending(word, "name_ending") and not is_known_word(word)


def is_english(rest: str) -> bool:
    """Before words from the dictionary, one that is not in it stands out."""
    words = rest.split()[:3]
    return len(words) > 1 and all(word.partition("'")[0].strip(".,!?") in dictionary() for word in words)


def is_capitalised(word: str) -> bool:
    return word[:1].isupper() and not word.isupper()


@cache
def _endings(kind: str) -> tuple[str, ...]:
    return tuple(cues(kind))


def _has_ending(word: str, kind: str) -> bool:
    return word[2:].endswith(_endings(kind))


@cache
def _case_endings() -> dict[str, list[tuple[str, str]]]:
    """By their last letter, which spares most words the comparison with all of them."""
    endings: dict[str, list[tuple[str, str]]] = {}
    for ending, replaced in cue_values("case_ending").items():
        endings.setdefault(ending[-1], []).append((ending, replaced))
    return endings


def stems(word: str) -> list[str]:
    """The word, and each name that it could be with a case ending attached."""
    endings = _case_endings().get(word[-1])
    if not endings or word in ordinary_words():
        return [word]
    rest = word[3:]
    return [word, *[word.removesuffix(ending) + replaced for ending, replaced in endings if rest.endswith(ending)]]
