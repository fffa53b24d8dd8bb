"""What the papers remove from a comment before they extract its features."""

from collections.abc import Sequence

import regex
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
lazy from stop_words import safe_get_stop_words

from corpus.privacy import MASKS

# In this order: a mask is made of brackets, and a bracket is punctuation.
PATTERNS = {
    "masks": regex.compile("|".join(map(regex.escape, MASKS))),
    "brackets": regex.compile(r"\[[^\[\]\n]{1,60}\]"),
    "emoji": regex.compile(r"(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}\p{So}]|[#*\d]\ufe0f?\u20e3)\X)+"),
    # An apostrophe inside a word stays, or "don't" would miss the stop list.
    "punctuation": regex.compile(r"(?!(?<=\p{L})['’]\p{L})[\p{P}$+<=>^`|~]"),
    "numbers": regex.compile(r"\p{Nd}+"),
}
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’]\p{L}+)*")


def stop_words(language: str) -> frozenset[str]:
    """Those of each language in a mix. A language with no list, such as Tamil, keeps all its words."""
    # The package's English list has 1,333 words, among them "man" and "good".
    lists = [ENGLISH_STOP_WORDS if code == "en" else safe_get_stop_words(code) for code in language.split("-")]
    return frozenset().union(*lists)


def clean(texts: Sequence[str], remove: Sequence[str], language: str = "") -> list[str]:
    stop = stop_words(language) if "stop-words" in remove else frozenset()
    patterns = [pattern for name, pattern in PATTERNS.items() if name in remove]

    def cleaned(text: str) -> str:
        for pattern in patterns:
            text = pattern.sub(" ", text)
        if stop:
            text = WORD.sub(lambda word: "" if word[0].lower() in stop else word[0], text)
        return " ".join((text.lower() if "case" in remove else text).split())

    return [cleaned(text) for text in texts]
