import unicodedata

import pytest

from baselines.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("திருநங்கைகள் நம் சகோதரிகள்", ["திருநங்கைகள்", "நம்", "சகோதரிகள்"]),
        ("हम सब बराबर हैं", ["हम", "सब", "बराबर", "हैं"]),
        ("I am NOT a 9", ["i", "am", "not", "a", "9"]),
        ("Don’t say 'no'", ["don't", "say", "'", "no", "'"]),
        ("¿Qué año?", ["¿", "qué", "año", "?"]),
        ("[USER] call[PHONE], user", ["[USER]", "call", "[PHONE]", ",", "user"]),
        ("super😍😍அருமை", ["super", "😍", "😍", "அருமை"]),
        ("👍🏽🇮🇳🇱🇰", ["👍🏽", "🇮🇳", "🇱🇰"]),
        ("pride🏳\ufe0f\u200d🌈", ["pride", "🏳\u200d🌈"]),
        ("one\u00a0two\r\nthree", ["one", "two", "three"]),
        (" \u200b\n", []),
        ("", []),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


@pytest.mark.parametrize(
    ("variant", "plain"),
    [
        (unicodedata.normalize("NFD", "கொடி"), "கொடி"),
        ("நன்\u200cறி", "நன்றி"),
        ("நன்\u200dறி", "நன்றி"),
        ("lo\u200bve", "love"),
        ("𝐋𝐎𝐕𝐄", "love"),
        ("❤\ufe0f", "❤"),
    ],
)
def test_ways_of_typing_the_same_thing_give_one_token(variant, plain):
    assert tokenize(variant) == [plain]
