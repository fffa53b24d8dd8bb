"""Which script a word is in, and which languages are written in it."""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path

LANGUAGES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("scripts.toml").read_text("utf-8"))
SCRIPTS = ["LATIN", *LANGUAGES]


def script_of(word: str) -> int:
    """A folded word's position in SCRIPTS, or -1 if it says nothing about the language."""
    if word.isascii():
        # Other lone letters are initials, or a w o r d spaced out.
        return 0 if word.isalpha() and (len(word) > 1 or word in "iu") else -1
    # The highest letter is not Latin if any is not, so an English word with a Tamil ending counts as Tamil.
    return _script_of_letter(max(word))


@cache
def _script_of_letter(letter: str) -> int:
    """Latin letters beyond a to z are in no word list, and are often the marks of a wrong encoding."""
    name = unicodedata.name(letter, "").partition(" ")[0]
    return SCRIPTS.index(name) if name in LANGUAGES else -1


def is_romanised(language: str) -> bool:
    """Whether Latin letters are not the language's own."""
    return any(language in languages for languages in LANGUAGES.values())
