"""The word lists in `languages/`, and patterns built from them.

In a pattern, `$street` stands for any entry of the list `street`, in any language.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import groupby

lazy import regex

from corpus.privacy.folding import fold

LANGUAGES = files("corpus.privacy") / "languages"

# What `_` and `*` mean in an entry. RE2 reads these too, and its \s and \w are ASCII only.
_WILDCARDS = {"_": "[ \t\r\n\xa0]+", "*": "[a-z\u0900-\u0dff]*"}


@cache
def _lists() -> dict[str, frozenset[str]]:
    lists: defaultdict[str, set[str]] = defaultdict(set)
    for file in LANGUAGES.iterdir():
        if file.name.endswith(".toml"):
            for name, entries in tomllib.loads(file.read_text("utf-8")).items():
                lists[name].update(fold(entries).split())
    return {name: frozenset(entries) for name, entries in lists.items()}


@cache
def cues(name: str) -> frozenset[str]:
    """The folded entries of one list, without the values that some carry."""
    return frozenset(entry.partition("=")[0] for entry in _lists()[name])


@cache
def cue_values(name: str) -> dict[str, str]:
    """A list whose entries are `word=value`."""
    return {word: value for word, _, value in (entry.partition("=") for entry in sorted(_lists()[name]))}


def _any_of(entries: Iterable[str]) -> str:
    """Entries share their prefixes, so a long list costs a backtracking engine little more than a short one."""
    ordered = sorted(entries)
    branches = [
        _WILDCARDS.get(first, re.escape(first)) + _any_of(entry[1:] for entry in group)
        for first, group in groupby(filter(None, ordered), key=lambda entry: entry[0])
    ]
    optional = "" in ordered
    if not branches or (len(branches) == 1 and not optional):
        return "".join(branches)
    return f"(?:{'|'.join(branches)}){'?' if optional else ''}"


def expand(template: str) -> str:
    return re.sub(r"\$([a-z_]+)", lambda name: f"(?:{_any_of(cues(name[1]))})", template)


@cache
def pattern(template: str) -> regex.Pattern[str]:
    """Compiled on first use, in verbose mode. Unlike in `re`, Tamil vowel signs count as word characters."""
    return regex.compile(expand(template), regex.VERBOSE)


def cue_before(template: str, text: str, position: int, reach: int) -> bool:
    """Whether the pattern occurs in the `reach` characters before a position."""
    return pattern(template).search(text, max(0, position - reach), position) is not None
