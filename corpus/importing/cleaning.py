"""The costly work on a chunk of rows, as pure functions that helper processes can run."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from corpus.duplicates import fingerprint
from corpus.hashing import Hasher
from corpus.language import sort_languages
from corpus.privacy import scrub_all, spell_names
from corpus.words import Worded, worded

TEXT_COLUMNS = ("text", "folded", "fingerprint", "text_hash", "tokens", "characters")
OF_EACH_KIND = [
    "Meena Sundaram\xa0 I agree with Kavi Arasan, and so does Tom Hara\xa0 here",
    "@Meena Sundaram well said, +Kavi too. Hi Ravi, I am Arun and this is Meena from Madurai",
    "+The Owls of Night said so, and I am Zorvath too",
    "en peru Karthiga, naan Meena. me llamo Ximena, soy Ana. என் பெயர் கவிதா, நான் மீனா. his name is Barry",
    "insta id kavi_92, add me on snap: lupita.rz07, my channel is kavi92",
    "kavi92 at gmail dot com, kavi92@okaxis, see www.example.com or t.me/kavi, good video.in fact",
    "nine eight four zero zero one two three four five, whatsapp +91 98400 12345, 2016 2017 on 06.09.2018 at 2:35",
    "aadhaar 2345 6789 0124, card 4111 1111 1111 1111, ABCDE1234F, 192.168.1.20, 10000000 views",
    "he lives at No. 14, 3rd Cross Street, Anna Nagar, Chennai 600040 or 221 Maple Avenue, Apt 4B",
    "vive en Calle Durango 145, Col. Roma Norte, CP 06700. வீடு 12, காந்தி தெரு, மதுரை 625001",
]
_hasher = lru_cache(maxsize=1)(Hasher)


class Identities(NamedTuple):
    """For each row. Among the links, 0 stands for none."""

    keys: list[int]
    links: list[int]
    parent_links: list[int]
    root_links: list[int]
    spelt_names: list[str]
    names: list[str]
    authors: list[str]


def text_columns(text: Worded, hasher: Hasher) -> tuple[Any, ...]:
    """The columns that follow from a comment's text."""
    plain = text.text
    return plain, text.folded, fingerprint(text), hasher.number(plain), len(plain.split()), len(plain)


def identify(key: bytes, rows: Sequence[tuple[Any, ...]]) -> Identities:
    """A row has a `Row`'s platform, three ids, names and author's ids, and its content if it is known by that."""
    hasher, found = _hasher(key), Identities([], [], [], [], [], [], [])
    for platform, own, parent, root, names, author_ids, content in rows:
        link, parent_link = hasher.link(platform, own) or 0, hasher.link(platform, parent) or 0
        # In a plain table a missing parent may be a stand-in such as 0, which must not make one thread of all rows.
        root = root or (parent if platform else "")
        found.keys.append(hasher.number(content) if content else link)
        found.links.append(link)
        found.parent_links.append(parent_link)
        found.root_links.append(
            0 if root == own else parent_link if root == parent else hasher.link(platform, root) or 0
        )
        found.spelt_names.append(spell_names(names))
        found.authors.append(hasher.authors(author_ids))
    found.names.extend(map(hasher.names, found.spelt_names))
    return found


def clean(
    key: bytes, texts: Sequence[str], names: Sequence[tuple[str, str]], languages: tuple[str, ...]
) -> list[tuple[str, str, tuple[Any, ...]]]:
    """Why each comment is held, its language ("" if there are none to sort into) and its text columns.

    `names` has what `Hasher.name_test` takes for each comment's thread.
    """
    hasher = _hasher(key)
    tests = {each: hasher.name_test(*each) for each in set(names)}
    scrubbed = scrub_all(texts, [tests[each] for each in names])
    safe = [worded(each.text) for each in scrubbed]
    found = sort_languages(safe, languages) if languages else [""] * len(texts)
    return [
        (each.held, code, text_columns(text, hasher)) for each, text, code in zip(scrubbed, safe, found, strict=True)
    ]


def warm_up() -> None:
    text = "@Kavi Arasan my name is kavi, call 9840012345 or a@example.com, நன்றி"
    clean(b"", [text], [(spell_names(["Kavi Arasan"]), "")], ("en", "ta-en"))


def warm_up_fully() -> None:
    """For a worker, which has time to spare: the scrubber compiles each of its patterns when it first needs it."""
    warm_up()
    clean(b"", OF_EACH_KIND, [(spell_names(["Kavi Arasan"]), "")] * len(OF_EACH_KIND), ())
