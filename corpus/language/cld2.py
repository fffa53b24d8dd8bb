"""The second opinion: CLD2 knows some 160 languages in their own scripts, but takes romanised text for English."""

import re

import pycld2

_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}
_SAME_AS = {"nb": "no", "nn": "no", "fil": "tl", "cmn": "zh"}
_KNOWN = {_ISO_CODES.get(code, code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
# Masks and hashtags would mislead it, and it refuses control characters.
_NOISE = re.compile(r"\[[A-Z_]+\]|#\S+|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def detect(text: str, among: list[str]) -> tuple[str | None, bool]:
    """Which of `among` CLD2 finds, if any, and whether it is sure of what it found, be that one of them or not."""
    text = _NOISE.sub(" ", text)
    try:
        reliable, _, found = pycld2.detect(text, isPlainText=True)
        if not reliable:
            found = pycld2.detect(text, isPlainText=True, bestEffort=True)[2]
    except pycld2.error:  # a noncharacter
        return None, False
    code = _ISO_CODES.get(found[0][1], found[0][1])
    return next((one for one in among if code in (one, _SAME_AS.get(one))), None), reliable


def knows(language: str) -> bool:
    return _SAME_AS.get(language, language) in _KNOWN
