"""Which script a word is in, and which languages are written in it."""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path

LATIN = "LATIN"
LANGUAGES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("scripts.toml").read_text("utf-8"))
SCRIPTS = [LATIN, *LANGUAGES]


@cache
def script_of(letter: str) -> int:
    """A position in SCRIPTS, or -1 for digits and for scripts that are mostly met as ornaments."""
    name = unicodedata.name(letter, "").partition(" ")[0]
    return SCRIPTS.index(name) if name in SCRIPTS else -1


def is_romanised(language: str) -> bool:
    """Whether Latin letters are not the language's own."""
    return any(language in languages for languages in LANGUAGES.values())
