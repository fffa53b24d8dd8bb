import random
import re
import subprocess
import sys
import unicodedata

import pytest

from corpus.hashing import Hasher
from corpus.privacy import MASKS, Scrubbed, doubtful_spans, folding, mask_phrase, scrub, scrub_all, spell_names
from tests.corpus.privacy.marked import ANY_MASK, read_cases, thread_of

CASES = list(read_cases())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.place)
def test_masks_exactly_what_is_marked(case):
    scrubbed = scrub(case.text, case.is_name)

    assert (re.sub(ANY_MASK, "█", scrubbed.text), scrubbed.held) == (case.expected, "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@mugil_77 hi", "[USER] hi"),
        ("my name is Mugil", "my name is [NAME]"),
        ("call 70123 98456", "call [PHONE]"),
        ("mugil@example.com", "[EMAIL]"),
        ("example.com/mugil", "[URL]"),
        ("48 Alder Road", "[ADDRESS]"),
        ("7012398456@ybl", "[PAYMENT]"),
        ("5500 0000 0000 0004", "[PAYMENT]"),
        ("9876 5432 1098", "[ID]"),
        ("203.0.113.57", "[IP]"),
    ],
)
def test_each_kind_has_its_own_mask(text, expected):
    assert scrub(text) == Scrubbed(expected, "")


@pytest.mark.parametrize(
    ("text", "reason", "doubtful"),
    [
        ("try 4821730 tonight", "possible phone number", ["4821730"]),
        ("70123 and after that 98456", "possible phone number", ["70123", "98456"]),
        ("@mugil_77 sí… his name is Derek Holloway, tell all", "possible name", ["Derek Holloway"]),
        ("his real name is Derek HOLLOWAY", "possible name", ["Derek HOLLOWAY"]),
        ("her name is Wren halloway fyi", "possible name", ["Wren halloway"]),
        ("he lives behind the old mill, go", "possible address", ["behind the old mill"]),
    ],
)
def test_holds_what_it_cannot_decide_and_says_where(text, reason, doubtful):
    scrubbed = scrub(text)

    assert scrubbed.held == reason
    assert [scrubbed.text[start:end] for start, end in doubtful_spans(scrubbed.text)] == doubtful


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("Mugil Vendhan", ("mugilvendhan", "mugil", "vendhan")),
        ("@Nayeli_Peña77", ("nayelipena77", "nayeli", "pena")),
        ("The Quiet One", ("thequietone",)),
        ("Rose", ("rose", "=rose")),
        ("𝐌𝐮𝐠𝐢𝐥 🌈 V.", ("mugilv", "mugil")),
        ("🌈", ()),
    ],
)
def test_name_keys(name, keys):
    assert tuple(spell_names([name]).split()) == keys


@pytest.mark.parametrize("name", ["Zorvath Quill", "Ro Zen", "கவிதா Raman", "மாணிக்கம்", "Peña_77 Ruiz", "The Quiet One"])
def test_names_in_the_clear_and_hashed_mask_alike(name):
    hasher, spelt, chance = Hasher(b"key"), spell_names([name]), random.Random(0)
    clear, hashed = hasher.name_test(spelt, ""), hasher.name_test("", hasher.names(spelt))
    words = [*name.split(), name, name.upper(), "so", "நீ", name + "ukku", name[:-2] + "த்துக்கு", "[USER]"]
    gaps = [" ", " ", "", "_", " 🌈 ", "\xa0", "\u200b", ".", "'", "\n"]
    texts = ["".join(chance.choice(words) + chance.choice(gaps) for _ in range(3)) for _ in range(400)]

    scrubbed = [scrub(text, clear) for text in texts]

    assert scrubbed == [scrub(text, hashed) for text in texts]
    assert scrubbed != [scrub(text) for text in texts]


def test_a_name_learnt_later_is_masked_in_stored_text():
    stored = scrub("@quill feather you and zorvath are wrong").text

    assert scrub(stored, thread_of("Zorvath")).text == "[USER] feather you and [NAME] are wrong"


def test_masks_are_never_taken_for_names():
    text = " ".join(MASKS)

    assert scrub(text, lambda key: True) == Scrubbed(text, "")


def test_each_comment_of_a_batch_has_its_own_names():
    scrubbed = scrub_all(["ask zorvath", "ask zorvath"], [thread_of("Zorvath"), None])

    assert scrubbed == [Scrubbed("ask [NAME]"), Scrubbed("ask zorvath")]


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("PEÑA  Ruiz, pena-ruiz and Peñalver Ruiz", "Peña Ruiz", "[NAME], [NAME] and Peñalver Ruiz"),
        ("கவிதாவுக்கு கவிதை", "கவிதா", "[NAME] கவிதை"),
        ("Mugil's and mugilukku", "mugil", "[NAME]'s and [NAME]"),
        ("[NAME] is no name", "name", "[NAME] is no [NAME]"),
        ("by 🦊🦊 again", "🦊🦊", "by [NAME] again"),
        ("nothing to mask", " ", "nothing to mask"),
    ],
)
def test_mask_phrase(text, phrase, expected):
    assert mask_phrase(text, phrase) == expected


def test_mask_phrase_takes_any_mask():
    assert mask_phrase("at Quill House", "quill house", "[ADDRESS]") == "at [ADDRESS]"


def test_scrubbing_twice_changes_nothing():
    chance = random.Random(1)
    pieces = [piece for case in CASES for piece in case.text.split(" ")]
    pieces += [*MASKS, "\ud800", "\0", "İ", "ﬃ", "\u200d", "\n", "\xa0", "½", "🔟"]
    is_name = thread_of("Mugil Vendhan", "Rose", "முகில்")
    for _ in range(3000):
        start = chance.randrange(len(pieces))
        words = pieces[start : start + 5] + chance.choices(pieces, k=4) + chance.choices(pieces[-18:], k=1)
        text = "".join(word + chance.choice(["", " ", " ", " ", ", "]) for word in chance.sample(words, len(words)))
        once = scrub(text, is_name)

        assert scrub(once.text, is_name) == once, ascii(text)
        assert bool(doubtful_spans(once.text)) == bool(once.held), ascii(text)


@pytest.mark.parametrize("filler", ["a", "1", "a.", "@", "a_", "one ", " ", "\xa0", "அ", "my name is ", "12"])
def test_finds_a_number_after_a_very_long_run(filler):
    text = filler * (20_000 // len(filler)) + " so call 70123 98456"

    assert scrub(text).text.endswith(" call [PHONE]")


def test_importing_compiles_nothing_and_needs_no_django():
    check = (
        "import sys, corpus.privacy.cues as cues;"
        "print('django' in sys.modules, cues.pattern.cache_info().currsize, cues.cues.cache_info().currsize)"
    )

    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False 0 0\n"


def test_the_characters_that_folding_skips_fold_to_themselves():
    skipped = folding._FOLDABLE.sub("", "".join(map(chr, range(0x80, 0x20000))))
    assert [each for each in skipped if unicodedata.name(each, "") and folding._fold_character(each) != each] == []
