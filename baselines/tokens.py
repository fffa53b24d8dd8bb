"""Split a comment into words, masks, emoji and punctuation. Nothing is dropped as a stop word or as too short."""

import unicodedata

import regex

# Tag characters stay, and so does a joiner outside a word, because emoji sequences are built from them.
INVISIBLE = regex.compile(r"[[\p{Cf}\ufe0e\ufe0f]--[\u200d\U000e0020-\U000e007f]]|\u200d(?<=\p{L}\p{M}*.)", regex.V1)
# A Tamil vowel sign is a mark, not a letter: a pattern of letters alone would cut the word at each one.
TOKEN = regex.compile(
    r"""
    \[ [A-Z_]+ \]
    | [\p{L}\p{N}] [\p{L}\p{M}\p{N}]* (?: ' \p{L} [\p{L}\p{M}]* )*
    | (?=\S) \X
    """,
    regex.VERBOSE,
)


def tokenize(text: str) -> list[str]:
    """Lower-case tokens. A mask such as [USER] keeps its capitals, so it never equals a word."""
    plain = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).replace("’", "'")
    return [token if token[0] == "[" else token.casefold() for token in TOKEN.findall(plain)]
