"""Language codes and their names."""

import re
from functools import lru_cache

lazy from iso639 import Lang, is_language

from corpus.errors import Refused

OTHER = "other"
UNDETERMINED = "undetermined"
ENGLISH = "en"


def check_code(code: str) -> str:
    """The shortest ISO 639 code in lower case, or two joined by a hyphen with English last."""
    code = code.strip().replace("_", "-")
    if not re.fullmatch("[A-Za-z]{2,3}(-[A-Za-z]{2,3})?", code):
        raise Refused(f'"{code[:40]}" is not a language code: use one such as ta, or a pair such as ta-en.')
    # Read as a pair, pt-BR would be Portuguese-Breton.
    if re.fullmatch("[a-z]+-(?!EN)[A-Z]{2}", code):
        raise Refused(f'"{code}" names a country: use {code[:-3]} alone, or lower case for a mix of two languages.')
    parts = []
    for part in code.lower().split("-"):
        if not (found := _look_up(part)):
            raise Refused(f'"{part}" is not an ISO 639 language code, such as en, ta or tcy.')
        parts.append(found[0])
    if len(set(parts)) < len(parts):
        raise Refused(f'"{code}" names the same language twice: use {parts[0]} alone.')
    return "-".join(sorted(parts, key=lambda part: part == ENGLISH))


def language_name(code: str) -> str:
    """The name in English, such as Tamil-English for ta-en. An unknown code is its own name."""
    if code in (OTHER, UNDETERMINED):
        return code.capitalize()
    return "-".join(found[1] if (found := _look_up(part)) else part for part in code.split("-"))


@lru_cache(maxsize=1024)
def _look_up(part: str) -> tuple[str, str] | None:
    if not is_language(part, ("pt1", "pt2b", "pt2t", "pt3")):
        return None
    language = Lang(part)
    return language.pt1 or part, language.name.partition(" (")[0]
