import csv
import random

import pytest

from corpus.errors import Refused
from corpus.language import OTHER, UNDETERMINED, check_code, language_name, sort_languages
from corpus.words import worded
from tests.data import real

TAMIL_PROJECT = ("en", "ta", "ta-en")

ENGLISH = "Everyone deserves respect, whoever they love"
TAMIL = "அவர்களும் நம்மைப் போன்ற மனிதர்கள் தான்"
TANGLISH = "Avangalum namma madhiri manushanga dhaan, respect pannunga"
MANGLISH = "Avarum nammale pole ulla manushyar thanne aanu, athu manassilakkanam"
HINDI = "वे भी हमारी तरह इंसान हैं और उन्हें सम्मान मिलना चाहिए"
HINGLISH = "Wo bhi hamari tarah insaan hain, unki respect karo"
MARATHI = "तेही आपल्यासारखीच माणसे आहेत आणि त्यांना आदर मिळाला पाहिजे"
SPANISH = "Todas las personas merecen respeto, amen a quien amen"
POLISH = "Każdy człowiek zasługuje na szacunek, niezależnie od tego, kogo kocha"


def sort(texts, languages):
    return sort_languages(list(map(worded, texts)), languages)


@pytest.mark.parametrize(
    ("given", "code", "name"),
    [
        (" TA_en ", "ta-en", "Tamil-English"),
        ("eng-tam", "ta-en", "Tamil-English"),
        ("hi-EN", "hi-en", "Hindi-English"),
        ("ar-fr", "ar-fr", "Arabic-French"),
        ("ger", "de", "German"),
        ("sw", "sw", "Swahili"),
        ("tcy", "tcy", "Tulu"),
    ],
)
def test_codes_and_names(given, code, name):
    assert check_code(given) == code
    assert language_name(code) == name


def test_names_of_what_is_not_a_language():
    assert [language_name(code) for code in (OTHER, UNDETERMINED, "xx", "")] == ["Other", "Undetermined", "xx", ""]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("", "not a language code"),
        ("Tamil", "not a language code"),
        ("other", "not a language code"),
        ("ta-en-hi", "not a language code"),
        ("ta-xx", '"xx" is not an ISO 639'),
        ("ta-tam", "twice"),
        ("pt-BR", "names a country"),
    ],
)
def test_bad_codes(code, reason):
    with pytest.raises(Refused, match=reason):
        check_code(code)


@pytest.mark.parametrize(
    ("languages", "text", "expected"),
    [
        ("en,ta,ta-en", ENGLISH, "en"),
        ("en,ta,ta-en", "Love is love", "en"),
        ("en,ta,ta-en", "[USER] sooooo goooood\nthank you [URL]", "en"),
        ("en,ta,ta-en", "They are not a t h r e a t", "en"),
        ("en,ta,ta-en", "Who invited Amadu?", "en"),
        ("en,ta,ta-en", "Kanu is the new Amadu", "en"),
        ("en,ta,ta-en", "amadu amadu amadu saved the match", "en"),
        ("en,ta,ta-en", "van dijk tackled van dijk and van dijk", "en"),
        ("en,ta,ta-en", "This video romba useful", "ta-en"),
        ("en,ta,ta-en", "Very useful, sollikoduthathukku thanks", "ta-en"),
        ("en,ta,ta-en", TAMIL, "ta"),
        ("en,ta,ta-en", f"{TAMIL} bro #LoveIsLove #PrideMonth #EqualRightsForEveryone", "ta"),
        ("en,ta,ta-en", TANGLISH, "ta-en"),
        ("en,ta,ta-en", "இந்த video really super brother", "ta-en"),
        ("en,ta,ta-en", MANGLISH, OTHER),
        ("en,ta,ta-en", HINDI, OTHER),
        ("en,ta,ta-en", SPANISH, OTHER),
        ("en,ta", TANGLISH, "ta"),
        ("en,ta-en", TAMIL, "ta-en"),
        ("en,ta-en,ml-en", MANGLISH, "ml-en"),
        ("es", SPANISH, "es"),
        ("es", ENGLISH, OTHER),
        ("en,es,es-en", SPANISH, "es"),
        ("en,es,es-en", "No puedo con esto, the ending was so beautiful, de verdad", "es-en"),
        ("hi,hi-en,en", HINDI, "hi"),
        ("hi,hi-en,en", HINGLISH, "hi-en"),
        ("hi,hi-en,en", MARATHI, OTHER),
        ("hi,mr", MARATHI, "mr"),
        ("en,ur-en", HINGLISH, "ur-en"),
        ("en,pl", POLISH, "pl"),
        ("en,pl", ENGLISH, "en"),
        ("en,pl", SPANISH, OTHER),
        ("en,si-en", "Meka harima lassanai, oyata godak sthuthi", "si-en"),
        ("bho", HINDI, "bho"),
        ("ru", ENGLISH, OTHER),
        ("en,gon", HINDI, UNDETERMINED),
    ],
)
def test_sorting(languages, text, expected):
    assert sort([text], tuple(languages.split(","))) == [expected]


@pytest.mark.parametrize("text", ["", "😂😂", "[USER] [URL]", "9", "10k", "?!", "ಠ_ಠ", "¯\\_(ツ)_/¯", "\ud83d\x00"])
def test_no_words_to_go_by(text):
    assert sort([text], TAMIL_PROJECT) == [UNDETERMINED]


def test_nothing_to_sort():
    assert sort([], TAMIL_PROJECT) == []
    assert sort([ENGLISH], ()) == [UNDETERMINED]


@pytest.mark.parametrize("languages", [TAMIL_PROJECT, ("hi", "mr", "pl"), ("es",)])
def test_any_text_gets_the_same_answer_alone_and_in_a_batch(languages):
    chance = random.Random(0)
    pieces = f"{ENGLISH} {TAMIL} {TANGLISH} {HINDI} {SPANISH} {POLISH}".split()
    pieces += ["#", "[USER]", "\x00", "\x85", "\ud83d", "\ufdd0", "😂", "qx" * 300, "a" * 70_000]
    texts = [" ".join(chance.choices(pieces, k=chance.randrange(8))) for _ in range(400)]
    together = sort(texts, languages)
    assert together == [sort([text], languages)[0] for text in texts]
    assert set(together) <= {*languages, OTHER, UNDETERMINED}


def lines(name):
    return [line.split("\t") for line in real(name).read_text("utf-8").split("\n") if "\t" in line]


def share(texts, languages, expected):
    return sort(texts, languages).count(expected) / len(texts)


def test_real_english():
    texts = [row[0] for row in lines("corpora/hope/english_hope_dev.csv")]
    assert share(texts, TAMIL_PROJECT, "en") > 0.98
    assert share(texts, ("en", "es"), "en") > 0.99


# The floors allow for the file's labels: many comments labelled Tamil are wholly English, Hindi or Malayalam.
@pytest.mark.parametrize(
    ("label", "languages", "expected", "floor"),
    [
        ("Tamil", TAMIL_PROJECT, "ta-en", 0.89),
        ("Malayalam", TAMIL_PROJECT, OTHER, 0.65),
        ("Malayalam", ("en", "ml", "ml-en"), "ml-en", 0.96),
    ],
)
def test_real_romanised_comments(label, languages, expected, floor):
    texts = [row[0] for row in lines("language/dravidian-train.tsv") if row[-1] == label]
    assert share(texts, languages, expected) > floor


def test_real_tamil_is_seldom_turned_away():
    for name in "tam_3_train.tsv", "eng-tam_3_train.tsv":
        texts = [" ".join(row[1:]) for row in lines(f"corpora/homotransphobia/{name}")]
        assert share(texts, TAMIL_PROJECT, OTHER) < 0.01


def test_real_english_full_of_names():
    with real("scrapes/youtube-comment-scraper.csv").open(encoding="utf-8-sig", newline="") as file:
        texts = [row["commentText"] or row["replies.commentText"] for row in csv.DictReader(file)]
    assert share(texts, TAMIL_PROJECT, "ta-en") < 0.035


def test_real_spanish():
    with real("corpora/hope/spanish.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    assert share(texts, ("en", "es"), "es") > 0.99
