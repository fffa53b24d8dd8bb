"""A copy of a comment without its disguises, and the way back from it to the original."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from corpus.privacy.findings import MASKS, Finding

# Stands in for the masks already in a text. It is neither a letter nor a space, so no rule reads through it.
BLANK = "\0"

_MASK = re.compile("|".join(map(re.escape, MASKS)))
# ASCII, most of Tamil and the commonest emoji fold to themselves, and skipping them is faster than translating them.
_FOLDABLE = re.compile(
    "[^\0-\x7f\u0b80-\u0b93\u0b95-\u0bc9\u0bcd\u2600-\u2775\U0001f300-\U0001f64f\U0001f900-\U0001f9ff]+"
)
_INVISIBLE = re.compile("[\u0300-\u036f\u20d0-\u20ff\ufe00-\ufe0f\u115f\u1160]")
_STYLED_LETTER = re.compile(r"LATIN (?:LETTER SMALL CAPITAL|CAPITAL LETTER) ([A-Z])$")
_CYRILLIC_AND_GREEK = dict(zip("авекмнорстухіјѕαβεικνορτχ", "abekmhopctyxijsabeikvoptx", strict=True))
_LOOK_ALIKES = {
    **_CYRILLIC_AND_GREEK,
    **{foreign.upper(): latin.upper() for foreign, latin in _CYRILLIC_AND_GREEK.items()},
    **dict.fromkeys("‐‑‒–—―−➖", "-"),
    **dict.fromkeys("‘’ʼ´", "'"),
    **dict.fromkeys("“”«»", '"'),
    **dict.fromkeys("。｡", "."),
    **dict.fromkeys("\u2800\u3164", " "),
    "➕": "+",
    "ß": "ss",
    "™": "™",
    # The no-break space is how YouTube marks the end of a mention.
    "\xa0": "\xa0",
}


def _fold_character(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    if category in ("Cs", "Cn"):
        # A lone surrogate, or a character newer than this Python.
        return "\ufffd"
    plain = unicodedata.normalize("NFKD", character)
    if plain == character and (styled := _STYLED_LETTER.search(unicodedata.name(character, ""))):
        return styled[1]
    return "".join(_LOOK_ALIKES.get(part, part) for part in _INVISIBLE.sub("", plain))


class _Table(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = folded = _fold_character(chr(code))
        return folded


_TABLE = _Table()


def _fold_keeping_case(text: str) -> str:
    return text if text.isascii() else _FOLDABLE.sub(lambda run: run[0].translate(_TABLE), text)


def fold(text: str) -> str:
    """Lower case, with ASCII digits and no accents, styled letters or invisible characters."""
    return _fold_keeping_case(text).lower()


class Folded:
    """`cased` and `lower` have the same length, so a span of one is a span of the other."""

    __slots__ = ("cased", "lower", "original")

    def __init__(self, text: str) -> None:
        self.original = text
        if "[" in text:
            text = _MASK.sub(lambda mask: BLANK * len(mask[0]), text)
        self.cased = _fold_keeping_case(text)
        self.lower = self.cased.lower()

    def locate(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings as spans of the original, in order. Those that overlap become one, named by the first."""
        merged: list[Finding] = []
        for finding in sorted(findings, key=lambda finding: (finding.start, -finding.end)):
            if not merged or finding.start >= merged[-1].end:
                merged.append(finding)
            elif finding.end > merged[-1].end:
                merged[-1] = merged[-1]._replace(end=finding.end)
        changed = "".join(_FOLDABLE.findall(self.original, 0, merged[-1].end + 1)) if merged else ""
        if all(len(_TABLE[ord(character)]) == 1 for character in changed):
            return merged
        ends = list(accumulate(map(len, map(_TABLE.__getitem__, map(ord, self.original)))))
        located = []
        for start, end, verdict in merged:
            last = bisect_right(ends, end - 1)
            # Dropped characters after the last one, such as its accent or keycap, go with it.
            located.append(Finding(bisect_right(ends, start), bisect_right(ends, ends[last]), verdict))
        return located

    def masked(self, findings: Iterable[Finding]) -> str:
        pieces, position = [], 0
        for start, end, mask in self.locate(findings):
            pieces += [self.original[position:start], mask]
            position = end
        return "".join(pieces) + self.original[position:]
