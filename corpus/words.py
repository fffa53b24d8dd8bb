"""One spelling for each text, and its words, for search, duplicates and language sorting."""

import re
from string import ascii_lowercase, digits
from typing import NamedTuple
from unicodedata import normalize

_INVISIBLE = "\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
# An accent goes only after a Latin letter: elsewhere it makes another letter, as in Cyrillic й.
_DROPPED = re.compile(f"[{_INVISIBLE}\u0300-\u036f](?:(?<=[{_INVISIBLE}])|(?<=[a-z].)[\u0300-\u036f]*)")

# Python composes Tamil slowly. These four letters are all that NFC would compose among ASCII, Tamil and emoji.
_TAMIL_PAIRS = [(normalize("NFD", letter), letter) for letter in "\u0b94\u0bca\u0bcb\u0bcc"]
_BEYOND_TAMIL = re.compile("[^\x00-\x7f\u0b80-\u0bff\u2010-\u2027\u2600-\u27bf\U0001f000-\U0001faff]")

MASK = re.compile(r"\[[a-z][a-z_]+\]")

# Ranges, not Unicode categories, so that stored fingerprints do not depend on Python's version of Unicode.
_SYMBOL = re.compile(
    "[\x80-\xbf\xd7\xf7\u060c\u061b\u061f\u06d4\u0964\u0965\u2000-\u2bff\u2e00-\u2e7f\u3000-\u303f"
    "\ud800-\uf8ff\ufe10-\ufe6f\ufff0-\uffff\U0001f000-\U0001faff\U000e0000-\U0010ffff]"
)
_WORD_BYTES = (ascii_lowercase + digits).encode()
_PUNCTUATION_TO_SPACE = bytes(byte if byte > 127 or byte in _WORD_BYTES else 32 for byte in range(256))


def fold(text: str) -> str:
    """The text without case, Latin accents, invisible characters or repeated spaces. Vowel signs and emoji stay."""
    if text.isascii():
        return " ".join(text.lower().split())
    bare = _DROPPED.sub("", normalize("NFKD", text).casefold())
    if _BEYOND_TAMIL.search(bare):
        bare = normalize("NFC", bare)
    else:
        for parts, letter in _TAMIL_PAIRS:
            bare = bare.replace(parts, letter)
    return " ".join(bare.split())


def split_words(folded: str) -> list[bytes]:
    """The words and numbers of a folded text in UTF-8, without masks, punctuation or emoji. "don't" is "dont"."""
    if "[" in folded:
        folded = MASK.sub(" ", folded)
    if not folded.isascii():
        folded = _SYMBOL.sub(" ", folded.replace("’", ""))
    return folded.encode().translate(_PUNCTUATION_TO_SPACE, b"'").split()


class Worded(NamedTuple):
    text: str
    folded: str
    words: list[bytes]


def worded(text: str) -> Worded:
    folded = fold(text)
    return Worded(text, folded, split_words(folded))
