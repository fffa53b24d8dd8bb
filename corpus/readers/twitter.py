"""Twitter's APIs, its archive, and the tools that save from them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from corpus.readers.cells import NULLS, as_cell, read_comment, read_id, read_names, read_time
from corpus.readers.documents import Json
from corpus.readers.formats import Scraper, dig
from corpus.readers.parts import Result
from corpus.readers.rows import Row, Skipped


def _tweet(
    line: int,
    warnings: list[str],
    *,
    text: Any,
    ids: tuple[Any, Any, Any],
    author: tuple[Any, Any, Any],
    mentioned: Iterable[Any],
    posted: Any,
    is_retweet: Any,
) -> Result:
    """`ids` are the tweet's, its parent's and its conversation's; `author` is an id, a handle and a name."""
    text = as_cell(text)
    if is_retweet or text.startswith("RT @"):
        return Skipped(line, "a retweet")
    # Twitter escapes these three only, so any other "&...;" was typed by the author.
    row = read_comment(line, text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), warnings)
    if isinstance(row, Row):
        row.id, row.parent_id, root = (read_id(as_cell(each), warnings) for each in ids)
        row.platform = "twitter" if row.id else ""
        row.root_id = "" if root == row.id else root
        row.author_ids = read_names(*author)
        row.names = read_names(author[2], author[1], *mentioned)
        row.posted = read_time(posted)
    return row


def _values(people: Any, *keys: str) -> list[Any]:
    return [dig(person, key) for person in people or () for key in keys]


def _read_v1(line: int, record: Json, _: Json, warnings: list[str]) -> Iterator[Result]:
    if not {"id_str", "id"}.intersection(record) or not {"text", "full_text"}.intersection(record):
        yield Skipped(line, "a notice from Twitter")
        return
    whole = record.get("extended_tweet") or record
    user = record.get("user") or {}
    mentioned = _values(dig(whole, "entities", "user_mentions"), "name", "screen_name")
    parent = record.get("in_reply_to_status_id_str") or record.get("in_reply_to_status_id")
    yield _tweet(
        line,
        warnings,
        text=whole.get("full_text") or record.get("text"),
        ids=(record.get("id_str") or record.get("id"), parent, record.get("conversation_id_str")),
        author=(user.get("id_str") or user.get("id"), user.get("screen_name"), user.get("name")),
        mentioned=[*mentioned, record.get("in_reply_to_screen_name")],
        posted=record.get("created_at"),
        is_retweet=record.get("retweeted_status") or record.get("retweeted_status_result"),
    )


def _is_v1(record: Json, _: Json) -> bool:
    signed = isinstance(record.get("entities"), dict) or isinstance(dig(record, "user", "screen_name"), str)
    signed = signed or not {"in_reply_to_status_id_str", "extended_tweet", "retweeted_status"}.isdisjoint(record)
    return "id_str" in record and ("full_text" in record or (signed and "text" in record))


def _read_archive(line: int, record: Json, envelope: Json, warnings: list[str]) -> Iterator[Result]:
    return _read_v1(line, record["tweet"], envelope, warnings)


def _read_zeeschuimer(line: int, record: Json, envelope: Json, warnings: list[str]) -> Iterator[Result]:
    data = record["data"]
    tweet = data.get("tweet") or data
    if data.get("promoted"):
        yield Skipped(line, "an advert")
        return
    # Captures of Twitter's older timeline have no "rest_id", and a user in the style of the first API.
    user = dig(tweet, "core", "user_results", "result") or {"legacy": tweet.get("user")}
    legacy = tweet.get("legacy") or {}
    as_v1 = legacy | {
        "id_str": tweet.get("rest_id") or legacy.get("id_str") or tweet.get("id"),
        "full_text": dig(tweet, "note_tweet", "note_tweet_results", "result", "text") or legacy.get("full_text"),
        # The names moved from "legacy" to "core" in 2025.
        "user": (user.get("legacy") or {}) | (user.get("core") or {}) | {"id_str": legacy.get("user_id_str")},
    }
    yield from _read_v1(line, as_v1, envelope, warnings)


def _is_zeeschuimer(record: Json, _: Json) -> bool:
    return dig(record, "data", "legacy", "full_text") is not None


def _read_snscrape(line: int, record: Json, _: Json, warnings: list[str]) -> Iterator[Result]:
    user = record.get("user") or {}
    yield _tweet(
        line,
        warnings,
        text=record.get("rawContent") or record.get("content"),
        ids=(record.get("id"), record.get("inReplyToTweetId"), record.get("conversationId")),
        author=(user.get("id"), user.get("username") or record.get("username"), user.get("displayname")),
        mentioned=_values(
            [*(record.get("mentionedUsers") or ()), record.get("inReplyToUser")], "displayname", "username"
        ),
        posted=record.get("date"),
        is_retweet=record.get("retweetedTweet"),
    )


def _is_snscrape(record: Json, _: Json) -> bool:
    signed = "snscrape.modules.twitter" in as_cell(record.get("_type")) or "tcooutlinks" in record
    signed = signed or ("conversationId" in record and "/status/" in as_cell(record.get("url")))
    signed = signed or "inReplyToTweetId" in record or ("rawContent" in record and isinstance(record.get("id"), int))
    return signed and ("content" in record or "rawContent" in record) and not isinstance(record.get("user"), str)


def _v2_parts(record: Json, page: Json) -> tuple[Json, Json]:
    """A line of a stream is a page of one tweet."""
    return (record["data"], record) if isinstance(record.get("data"), dict) else (record, page)


def _is_v2(record: Json, page: Json) -> bool:
    tweet, page = _v2_parts(record, page)
    signed = (
        "edit_history_tweet_ids" in tweet
        or "__twarc" in tweet
        or "__twarc" in page
        or isinstance(tweet.get("referenced_tweets"), list)
        or dig(tweet, "public_metrics", "retweet_count") is not None
        or dig(page, "meta", "newest_id") is not None
        or ("author_id" in tweet and "includes" in page)
    )
    return signed and "id" in tweet and "text" in tweet


def _included(page: Json, kind: str) -> Json:
    """What a page includes, by id; kept on the page, since each of its tweets asks."""
    if "includes" not in page:
        return {}
    if (key := f"{kind} by id") not in page:
        page[key] = {each.get("id"): each for each in dig(page, "includes", kind) or ()}
    by_id: Json = page[key]
    return by_id


def _referenced(tweet: Json, kind: str) -> Json:
    return next((each for each in tweet.get("referenced_tweets") or () if each.get("type") == kind), {})


def _v2_tweet(line: int, tweet: Json, page: Json, warnings: list[str]) -> Result:
    users = _included(page, "users")
    author = tweet.get("author") or users.get(tweet.get("author_id", "")) or {}
    mentions = [users.get(each.get("id")) or each for each in dig(tweet, "entities", "mentions") or ()]
    return _tweet(
        line,
        warnings,
        text=dig(tweet, "note_tweet", "text") or tweet.get("text"),
        ids=(tweet.get("id"), _referenced(tweet, "replied_to").get("id"), tweet.get("conversation_id")),
        author=(tweet.get("author_id"), author.get("username"), author.get("name")),
        mentioned=_values(mentions, "name", "username"),
        posted=tweet.get("created_at"),
        is_retweet=_referenced(tweet, "retweeted"),
    )


def _read_v2(line: int, record: Json, page: Json, warnings: list[str]) -> Iterator[Result]:
    tweet, page = _v2_parts(record, page)
    row = _v2_tweet(line, tweet, page, warnings)
    if isinstance(row, Row) and row.parent_id:
        # `twarc2 flatten` copies the included tweet into the reference.
        parent = _included(page, "tweets").get(row.parent_id) or _referenced(tweet, "replied_to")
        if isinstance(context := _v2_tweet(line, parent, page, warnings), Row):
            context.rows = 0
            yield context
    yield row


_CSV_IDS = ("id", "referenced_tweets.replied_to.id", "conversation_id")
_CSV_AUTHOR = ("author_id", "author.username", "author.name")
_CSV_OTHER = ("text", "created_at", "entities.mentions", "referenced_tweets.retweeted.id")


def _from_json(cell: str) -> str:
    try:
        return as_cell(orjson.loads(cell))
    except ValueError:
        return cell


def _read_twarc_csv(line: int, record: Json, _: Json, warnings: list[str]) -> Iterator[Result]:
    id_, parent, root, user, handle, name, text, posted, mentions, retweeted = (
        as_cell(record.get(field)) for field in _CSV_IDS + _CSV_AUTHOR + _CSV_OTHER
    )
    # --json-encode-text and --json-encode-all write text as JSON, as the quoted time shows.
    if posted.startswith('"'):
        id_, parent, root, user, handle, name, text, posted, retweeted = map(
            _from_json, (id_, parent, root, user, handle, name, text, posted, retweeted)
        )
    else:
        text = text.replace("\\n", "\n")
    try:
        people = json.loads(mentions)
    except ValueError:
        people = []
    yield _tweet(
        line,
        warnings,
        text=text,
        ids=(id_, parent, root),
        author=(user, handle, name),
        # Later versions list only the handles.
        mentioned=[*_values(people, "name", "username"), *(each for each in people if isinstance(each, str))],
        posted=posted,
        is_retweet=retweeted.strip() not in NULLS,
    )


def _is_twarc_csv(record: Json, _: Json) -> bool:
    return {"id", "text"} <= record.keys() and (_CSV_IDS[1] in record or {_CSV_IDS[2], _CSV_AUTHOR[1]} <= record.keys())


SCRAPERS = (
    Scraper("twarc-csv", _is_twarc_csv, _read_twarc_csv, ("text",), _CSV_IDS + _CSV_AUTHOR + _CSV_OTHER),
    Scraper("Zeeschuimer", _is_zeeschuimer, _read_zeeschuimer, ("full_text",)),
    Scraper("snscrape", _is_snscrape, _read_snscrape, ("rawContent", "content")),
    Scraper("Twitter API v1.1", _is_v1, _read_v1, ("full_text", "text")),
    Scraper(
        "Twitter archive",
        lambda record, envelope: isinstance(record.get("tweet"), dict) and _is_v1(record["tweet"], envelope),
        _read_archive,
        ("full_text",),
    ),
    Scraper("Twitter API v2", _is_v2, _read_v2, ("text",)),
)
