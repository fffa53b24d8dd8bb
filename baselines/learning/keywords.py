"""Scores comments by a coordinator's keywords, for as long as there are too few labels to learn from."""

from collections.abc import Iterable

import regex

from corpus.words import MASK, fold

# A shorter keyword begins too many other words: "sin" is in "since" and "single". A final * overrides this.
SHORTEST_STEM = 4

_LETTER = r"[\p{L}\p{M}\p{N}]"
# A word of a script that puts spaces between words. Other keywords, and emoji, are found anywhere.
_SPACED = regex.compile(rf"(?![\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\p{{Thai}}\p{{Lao}}\p{{Khmer}}]){_LETTER}")
# A Tamil ending replaces a final virama or short u (அவன், அவனை), or a final ம் (பாவம், பாவத்தை, பாவங்கள்).
_TAMIL_ENDS = {"ம்": "(?:ம|த்த|ங்க)", "்": "", "ு": ""}


class Keywords:
    """Words or phrases, found whatever their case and accents, and with any ending joined on."""

    def __init__(self, keywords: Iterable[str]) -> None:
        patterns = {_pattern(folded) for keyword in keywords if (folded := fold(keyword)).strip("* ")}
        # Longest first, so that a phrase wins over its own first word. Each group stands for one keyword.
        choices = "|".join(f"({pattern})" for pattern in sorted(patterns, key=lambda each: (-len(each), each)))
        self._search = regex.compile(choices) if patterns else None

    def __bool__(self) -> bool:
        return self._search is not None

    def score(self, text: str) -> float:
        """0 with no keyword, 1/2 with one, 3/4 with two different ones, and so on."""
        if not self._search:
            return 0.0
        return 1 - 0.5 ** len({match.lastindex for match in self._search.finditer(MASK.sub(" ", fold(text)))})


def _pattern(keyword: str) -> str:
    stem = keyword.rstrip("* ")
    start = f"(?<!{_LETTER})" if _SPACED.match(stem[0]) else ""
    if len(stem) < SHORTEST_STEM and stem == keyword and _SPACED.match(stem[-1]) and stem.isascii():
        return f"{start}{regex.escape(stem)}s?(?!{_LETTER})"
    for end, joined in _TAMIL_ENDS.items():
        if stem.endswith(end) and len(stem) >= SHORTEST_STEM:
            return start + str(regex.escape(stem.removesuffix(end))) + joined
    return start + str(regex.escape(stem))
