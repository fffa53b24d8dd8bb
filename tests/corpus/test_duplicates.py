import random
from collections import Counter

import pytest

from corpus.duplicates import fingerprint, group
from corpus.words import worded
from tests.data import real

SENTENCE = "Everyone deserves respect whoever they love"
WORDS = [f"word{number}" for number in range(5000)]


def groups(texts, rewordings=False):
    return group((fingerprint(worded(text)) for text in texts), rewordings).tolist()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SENTENCE, "EVERYONE deserves respect... whoever they love!!"),
        (SENTENCE, "Every one deserves respect who ever they love"),
        (SENTENCE, f"[USER] {SENTENCE} [URL] 🌈"),
        (SENTENCE, f"{SENTENCE} bro"),
        ("Super", "super 👍👍"),
        ("😂😂", "[USER] 😂 😂😂!"),
        ("அவர்களும் நம்மைப் போன்ற மனிதர்கள் தான்", "அவர்களும் நம்மைப் போன்ற மனிதர்கள் தான் நண்பா"),
        ("每个人都应该得到尊重", "每个人都应该得到尊重啊"),
    ],
)
def test_copies(one, other):
    assert groups([one, "something else", other]) == [0, 1, 0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("not good", "good"),
        ("I love you", "I don't love you"),
        ("I love all these people", "I hate all these people"),
        ("9", "6"),
        ("😂", "😡"),
        (":)", ":("),
        ("[URL]", "[USER]"),
        ("படம்", "பாடம்"),
    ],
)
def test_different_comments(one, other):
    assert groups([one, other]) == [0, 1]


def test_a_word_changed_is_a_rewording_and_not_a_copy():
    pair = [SENTENCE, "Everyone deserves dignity whoever they love"]
    assert (groups(pair), groups(pair, rewordings=True)) == ([0, 1], [0, 0])


def test_nothing_to_compare():
    assert groups([]) == []
    assert groups(["", "\ud83d", " "]) == [0, 1, 0]


def test_stored_fingerprints_stay_valid():
    assert fingerprint(worded("love is love")).hex() == "ba1a71f1104037cd"
    assert fingerprint(worded("அன்பு is all we need")).hex() == "9dd992bb4fa13001821f39539884f5ac0ecb"


def test_fingerprints_may_come_as_a_database_gives_them():
    assert group([memoryview(fingerprint(worded("hello"))), fingerprint(worded("hello"))]).tolist() == [0, 0]


def test_a_huge_text_has_a_small_fingerprint():
    text = " ".join(random.Random(0).choices(WORDS, k=8000))
    assert len(fingerprint(worded(text))) == 56
    assert groups([text, text + " more", SENTENCE]) == [0, 0, 2]


def test_a_word_added_is_found_and_nothing_else():
    chance = random.Random(0)
    texts = [" ".join(chance.sample(WORDS, chance.randint(4, 60))) for _ in range(3000)]
    assert groups(texts + [f"{text} {chance.choice(WORDS)}" for text in texts]) == [*range(3000)] * 2


def test_many_variants_of_one_comment_are_one_group():
    variants = [f"{SENTENCE} {word}" for word in WORDS]
    assert set(groups([SENTENCE, *variants])) == set(groups(variants, rewordings=True)) == {0}


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_small_changes_is_not_one_group(seed):
    starts = random.Random(seed).sample(range(1000), 1000)
    found = groups([" ".join(WORDS[start : start + 10]) for start in starts], rewordings=True)
    assert all(first <= at and found[first] == first for at, first in enumerate(found))
    # Four steps apart, two of these share 6 of their 14 words.
    assert max(abs(start - starts[first]) for start, first in zip(starts, found, strict=True)) <= 4


@pytest.mark.parametrize("seed", range(3))
def test_near_copies_share_a_group_in_whatever_order_they_come(seed):
    lengths = random.Random(seed).sample(range(5, 20), 15)
    assert set(groups([" ".join(WORDS[:length]) for length in lengths])) == {0}


@pytest.mark.parametrize(("rewordings", "expected"), [(False, 2535), (True, 2220)])
def test_the_tamil_corpus_has_near_copies_beyond_its_exact_ones(rewordings, expected):
    paths = sorted(real("corpora/homotransphobia").glob("tam_*"))
    rows = [line.split("\t", 1) for path in paths for line in path.read_text("utf-8").split("\n")[1:] if line]
    found = groups([text for _, text in rows], rewordings)
    sizes = Counter(found)
    assert len(rows) == 4161
    assert len(sizes) == pytest.approx(expected, abs=60)
    assert max(sizes.values()) < 30
    assert sum(rows[first][0] == label for first, (label, _) in zip(found, rows, strict=True)) > 0.98 * len(rows)
