import random
import subprocess
import sys
from unicodedata import normalize

import pytest

from corpus.words import fold, split_words


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("  Love\tIS\r\n love\xa0", "love is love"),
        ("CANCIÓN, Straße, İstanbul, Việt", "cancion, strasse, istanbul, viet"),
        ("cancio\u0301n", "cancion"),
        ("g\u200ba\xady\ufeff", "gay"),
        ("𝐋𝐨𝐯𝐞 ＬＯＶＥ", "love love"),
        ("க\u0bc6\u0bbeடு", "க\u0bcaடு"),
        ("க\u0bc6\u200c\u0bbeடு", "க\u0bcaடு"),
        ("हिंदी में", "हिंदी में"),
        ("МОЙ 한국어", "мой 한국어"),
        ("❤\ufe0f 👍🏽", "❤ 👍🏽"),
        ("", ""),
    ],
)
def test_fold(text, folded):
    assert fold(text) == folded


def test_a_tamil_vowel_sign_does_not_match_half_of_another():
    assert fold("அவனே") not in fold("அவனோ")


def test_tamil_is_composed_as_unicode_says():
    chance = random.Random(0)
    letters = [chr(code) for code in range(0xB80, 0xC00)] + list("ஒ\u0bc6\u0bc7\u0bbe\u0bd7a😀") * 20
    for _ in range(2000):
        text = "".join(chance.choices(letters, k=8))
        assert fold(text) == normalize("NFC", text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("திருநங்கைகள் நம் சகோதரிகள்", ["திருநங்கைகள்", "நம்", "சகோதரிகள்"]),
        ("[USER] Don’t say 9...don't😡ok [URL]", ["dont", "say", "9", "dont", "ok"]),
        ("¿Qué? ठीक है।", ["que", "ठीक", "है"]),
        ("a\ud83db\x00c", ["a", "b", "c"]),
        ("👍 !!", []),
    ],
)
def test_split_words(text, words):
    assert [word.decode() for word in split_words(fold(text))] == words


def test_folding_and_naming_languages_load_no_numpy():
    code = "import sys, corpus.words, corpus.language as l; l.language_name('ta'); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
