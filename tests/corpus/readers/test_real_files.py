"""Counts are those that the corpora's authors give."""

from collections import Counter

import pytest

from corpus.readers import Columns, Row, open_parts
from tests.corpus.readers.reading import knowing
from tests.data import real


def read(name, *labels):
    with real(name).open("rb") as file:
        (part,) = open_parts(file, name, Columns(), knowing(*labels))
        return part, list(part.rows())


def tally(results):
    return Counter(
        ("comments" if each.rows else "context") if isinstance(each, Row) else each.reason for each in results
    )


@pytest.mark.parametrize(("language", "count"), [("eng", 4946), ("tam", 4161), ("eng-tam", 6034)])
def test_homotransphobia(language, count):
    splits = ("train", "dev", "test")
    rows = [row for split in splits for row in read(f"corpora/homotransphobia/{language}_3_{split}.tsv")[1]]
    assert tally(rows) == {"comments": count}
    assert {row.labels for row in rows} == {("Homophobic",), ("Transphobic",), ("Non-anti-LGBT+ content",)}


@pytest.mark.parametrize(
    ("name", "count", "labels"),
    [
        ("homo-mex/track_1_train.csv", 8800, {"P", "NP", "NR"}),
        ("homo-mex/track_1_dev.csv", 7000, {"P", "NP", "NR"}),
        ("homo-mex/track_2_train.csv", 1071, set("LGBTO")),
        ("homo-mex/track_3_train.csv", 984, {"P", "NP"}),
        ("hope/english_hope_train.csv", 22762, {"Hope_speech", "Non_hope_speech", "not-English"}),
        ("hope/english_hope_dev.csv", 2843, {"Hope_speech", "Non_hope_speech", "not-English"}),
        ("hope/spanish.csv", 1650, {"HS", "NHS"}),
    ],
)
@pytest.mark.parametrize("known", [True, False])
def test_corpora(name, count, labels, known):
    _, rows = read(f"corpora/{name}", *(labels if known else ()))
    assert tally(rows) == {"comments": count}
    assert {label for row in rows for label in row.labels} == labels


@pytest.mark.parametrize(
    ("name", "labels", "items", "votes"),
    [
        ("uli-english.csv", "0 1", 1107, 3321),
        ("uli-tamil.csv", "0 1", 1135, 3500),
        ("hatecheck.csv", "hateful non-hateful", 3901, 19505),
        ("convabuse.csv", "1 0 -1 -2 -3", 4185, 12768),
    ],
)
def test_votes(name, labels, items, votes):
    _, rows = read(f"votes/{name}", *labels.split())
    cast = [spellings for row in rows for _, spellings in row.votes]
    assert (tally(rows)["comments"], len(cast)) == (items, votes)
    assert {label.removesuffix(".0") for (label,) in cast} == set(labels.split())


@pytest.mark.parametrize(
    ("name", "expected", "replies"),
    [
        ("youtube-comment-downloader.json", {"comments": 82}, 6),
        ("youtube-comment-downloader-pretty.json", {"comments": 119}, 67),
        ("youtube-comment-scraper.csv", {"comments": 4057, "empty": 4}, 1788),
        ("yt-dlp.info.json", {"comments": 294}, 187),
        ("youtube-api-threads-1.json", {"comments": 5}, 0),
        ("youtube-api-replies.json", {"comments": 2}, 2),
        ("twitter-v1-stream.json", {"comments": 71, "a retweet": 1}, 33),
        ("twarc2-paged.jsonl", {"comments": 53, "a retweet": 47, "context": 31}, 45),
        ("twarc2-flat.jsonl", {"comments": 53, "a retweet": 47, "context": 31}, 45),
        ("twarc2-cut-off.jsonl", {"comments": 7, "context": 3, "is not valid JSON": 1}, 3),
        ("twarc-csv.csv", {"comments": 21, "a retweet": 9}, 6),
        ("snscrape.json", {"comments": 100}, 5),
        ("tweets.js", {"comments": 130, "a retweet": 70}, 36),
        ("zeeschuimer.ndjson", {"comments": 68, "an advert": 9}, 0),
    ],
)
def test_scrapes(name, expected, replies):
    part, results = read(f"scrapes/{name}", "0", "1", "true", "false", "none")
    rows = [each for each in results if isinstance(each, Row)]
    assert (tally(results), sum(bool(row.parent_id) for row in rows)) == (expected, replies)
    assert (part.header, part.columns.named(), part.warnings) == ([], [], [])
    assert all(row.platform and row.id for row in rows)
