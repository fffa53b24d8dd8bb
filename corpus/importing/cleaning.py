"""The costly work on a chunk of rows, as pure functions that helper processes can run."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from corpus.duplicates import fingerprint
from corpus.hashing import Hasher
from corpus.language import sort_languages
from corpus.privacy import scrub_all
from corpus.words import fold

TEXT_COLUMNS = ("text", "folded", "fingerprint", "text_hash", "tokens", "characters")
OF_EACH_KIND = [
    "Meena Sundaram\xa0 I agree with Kavi Arasan, and so does Tom Hara\xa0 here",
    "@Meena Sundaram well said, +Kavi too. Hi Ravi, I am Arun and this is Meena from Madurai",
    "en peru Karthiga, naan Meena. me llamo Ximena, soy Ana. என் பெயர் கவிதா, நான் மீனா. his name is Barry",
    "insta id kavi_92, add me on snap: lupita.rz07, my channel is kavi92",
    "kavi92 at gmail dot com, kavi92@okaxis, see www.example.com or t.me/kavi, good video.in fact",
    "nine eight four zero zero one two three four five, whatsapp +91 98400 12345, 2016 2017 on 06.09.2018 at 2:35",
    "aadhaar 2345 6789 0124, card 4111 1111 1111 1111, ABCDE1234F, 192.168.1.20, 10000000 views",
    "he lives at No. 14, 3rd Cross Street, Anna Nagar, Chennai 600040 or 221 Maple Avenue, Apt 4B",
    "vive en Calle Durango 145, Col. Roma Norte, CP 06700. வீடு 12, காந்தி தெரு, மதுரை 625001",
]
_hasher = lru_cache(maxsize=1)(Hasher)


def text_columns(text: str, hasher: Hasher) -> tuple[Any, ...]:
    """The columns that follow from a comment's text."""
    folded = fold(text)
    return text, folded, fingerprint(folded), hasher.number(text), len(text.split()), len(text)


def hash_people(key: bytes, people: Sequence[tuple[Sequence[str], Sequence[str]]]) -> tuple[list[str], list[str]]:
    """Each row's `names` and `authors`."""
    hasher = _hasher(key)
    return [hasher.names(names) for names, _ in people], [hasher.authors(ids) for _, ids in people]


def clean(
    key: bytes, texts: Sequence[str], names: Sequence[str], languages: tuple[str, ...]
) -> list[tuple[str, str, tuple[Any, ...]]]:
    """Why each comment is held, its language ("" if there are none to sort into) and its text columns.

    `names` has the hashed names in each comment's thread.
    """
    hasher = _hasher(key)
    tests = {each: hasher.name_test(each) for each in set(names)}
    scrubbed = scrub_all(texts, [tests[each] for each in names])
    found = sort_languages([each.text for each in scrubbed], languages) if languages else [""] * len(texts)
    return [(each.held, code, text_columns(each.text, hasher)) for each, code in zip(scrubbed, found, strict=True)]


def warm_up() -> None:
    names, _ = hash_people(b"", [(["Kavi Arasan"], [])])
    clean(b"", ["@Kavi Arasan my name is kavi, call 9840012345 or a@example.com, நன்றி"], names, ("en", "ta-en"))


def warm_up_fully() -> None:
    """For a worker, which has time to spare: the scrubber compiles each of its patterns when it first needs it."""
    warm_up()
    names, _ = hash_people(b"", [(["Kavi Arasan"], [])])
    clean(b"", OF_EACH_KIND, names * len(OF_EACH_KIND), ())
