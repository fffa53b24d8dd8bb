"""YouTube's scrapers. A comment has the same id and parent whichever of them fetched it."""

import html
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace

from corpus.readers.cells import as_cell, read_comment, read_id, read_names, read_time
from corpus.readers.documents import Json
from corpus.readers.formats import Scraper, dig
from corpus.readers.parts import Result
from corpus.readers.rows import Row

_BREAK = re.compile(r"<br\s*/?>", re.I)
# Only the tags that YouTube writes, in case a tool has already turned "&lt;" back into "<".
_TAG = re.compile(r"</?(?:a|b|i|s|del|span|wbr)(?:\s[^<>]*)?>", re.I)
_BLOCK_END = re.compile(r"<br\s*/?>|</(?:p|div|li)>", re.I)
_ANY_TAG = re.compile(r"</?[a-z][^<>]*>", re.I)
_COMMENT_ID = re.compile(r"Ug[\w-]{15,}(?:\.[\w-]+)?")


@dataclass(frozen=True, slots=True)
class _Fields:
    """What one tool calls each fact; "" where it has none."""

    id: str
    text: str
    author: str
    channel: str = ""
    parent: str = ""
    video: str = ""
    title: str = ""
    # Only a time that is exact: most tools work it out from "2 years ago".
    posted: str = ""


def _from_html(text: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", text)))


def _comment(line: int, record: Json, fields: _Fields, warnings: list[str], is_html: bool = False) -> Result:
    text = as_cell(record.get(fields.text))
    row = read_comment(line, _from_html(text) if is_html else text, warnings)
    if not isinstance(row, Row):
        return row

    own = row.id = read_id(as_cell(record.get(fields.id)), warnings).removeprefix("default-")
    row.platform = "youtube" if own else ""
    # A reply's id is its thread's id, a dot, and its own.
    if "." in own:
        row.parent_id = own.partition(".")[0]
    elif fields.parent:
        row.parent_id = read_id(as_cell(record.get(fields.parent)), warnings)
    row.names = read_names(record.get(fields.author))
    row.author_ids = read_names(record.get(fields.channel)) + row.names
    if fields.video:
        row.video_id = read_id(as_cell(record.get(fields.video)), warnings)
    if fields.title:
        row.video_title = as_cell(record.get(fields.title)).strip()
    if fields.posted:
        row.posted = read_time(record.get(fields.posted))
    return row


def _flat(name: str, fields: _Fields, required: set[str], is_html: bool = False) -> Scraper:
    def read(line: int, record: Json, _: Json, warnings: list[str]) -> Iterator[Result]:
        yield _comment(line, record, fields, warnings, is_html)

    every = (*filter(None, astuple(fields)), *required)
    return Scraper(name, lambda record, _: required <= record.keys(), read, (fields.text,), every)


_SCRAPER = _Fields("id", "commentText", "user")
_SCRAPER_REPLY = _Fields("replies.id", "replies.commentText", "replies.user")


def _read_scraper(line: int, record: Json, _: Json, warnings: list[str]) -> Iterator[Result]:
    """In the CSV form a reply has columns of its own; in the JSON form it is inside its parent."""
    is_reply = any(as_cell(record.get(field)).strip() for field in (_SCRAPER_REPLY.id, _SCRAPER_REPLY.text))
    if not is_reply or as_cell(record.get(_SCRAPER.text)).strip():
        yield _comment(line, record, _SCRAPER, warnings)
    if is_reply:
        yield _comment(line, record, _SCRAPER_REPLY, warnings)
    if isinstance(record.get("replies"), list):
        for reply in record["replies"]:
            yield _comment(line, reply, _SCRAPER, warnings)


def _is_scraper(record: Json, _: Json) -> bool:
    signed = "hasReplies" in record or "replies.id" in record or _has_youtube_id(record, "id")
    return signed and {"id", "commentText"} <= record.keys()


def _has_youtube_id(record: Json, field: str) -> bool:
    return bool(_COMMENT_ID.fullmatch(as_cell(record.get(field))))


_DOWNLOADER = _flat("youtube-comment-downloader", _Fields("cid", "text", "author", "channel"), {"cid", "text"})


def _is_downloader(record: Json, _: Json) -> bool:
    # TikTok's comments have a "cid" and a "text" too, but theirs is a number.
    cid = as_cell(record.get("cid"))
    signed = {"author", "time"} <= record.keys() or _has_youtube_id(record, "cid") or ("." in cid and cid[0].isalpha())
    return signed and {"cid", "text"} <= record.keys()


_YT_DLP = _Fields("id", "text", "author", "author_id", "parent")


def _is_yt_dlp(record: Json, video: Json) -> bool:
    if "extractor" in video:
        # Other sites' comments may have nothing but their text, or their HTML.
        return "text" in record or "html" in record
    signed = "author_is_uploader" in record or "author_thumbnail" in record or record.get("parent") == "root"
    return signed and {"id", "parent", "text"} <= record.keys()


def _read_yt_dlp(line: int, record: Json, video: Json, warnings: list[str]) -> Iterator[Result]:
    if not record.get("text") and record.get("html"):
        record = record | {"text": html.unescape(_ANY_TAG.sub("", _BLOCK_END.sub("\n", record["html"])))}
    row = _comment(line, record, _YT_DLP, warnings)
    if isinstance(row, Row):
        row.video_id, row.video_title = as_cell(video.get("id")), as_cell(video.get("title")).strip()
        signed = "author_is_uploader" in record or "author_thumbnail" in record or _has_youtube_id(record, "id")
        if not as_cell(video.get("extractor", "youtube" if signed else "")).startswith("youtube"):
            # Another site's ids, which are only known to be distinct within the file.
            row.platform, row.parent_id = "", read_id(as_cell(record.get("parent")), warnings)
    yield row


_API = _Fields("id", "text", "authorDisplayName", "channel", "parentId", "videoId", posted="publishedAt")


def _is_api(record: Json, _: Json) -> bool:
    snippet = record.get("snippet")
    return isinstance(snippet, dict) and not {"topLevelComment", "textDisplay", "textOriginal"}.isdisjoint(snippet)


def _read_api(line: int, record: Json, _: Json, warnings: list[str]) -> Iterator[Result]:
    top = record["snippet"].get("topLevelComment", record)
    for comment in [top, *(dig(record, "replies", "comments") or ())]:
        snippet = comment["snippet"]
        facts = snippet | {
            # A thread has its first comment's id, and a request may ask for only one of the two.
            "id": comment.get("id") or (record.get("id") if comment is top else None),
            "text": snippet.get("textOriginal") or _from_html(as_cell(snippet.get("textDisplay"))),
            "channel": dig(snippet, "authorChannelId", "value"),
            "videoId": snippet.get("videoId") or record["snippet"].get("videoId"),
        }
        yield _comment(line, facts, _API, warnings)


SCRAPERS = (
    Scraper(
        "YouTube Comment Scraper",
        _is_scraper,
        _read_scraper,
        (_SCRAPER.text, _SCRAPER_REPLY.text),
        (*filter(None, astuple(_SCRAPER) + astuple(_SCRAPER_REPLY)), "hasReplies"),
    ),
    replace(_DOWNLOADER, matches=_is_downloader),
    _flat(
        "Apify YouTube comments",
        _Fields("cid", "comment", "author", parent="replyToCid", video="videoId", title="title"),
        {"cid", "comment", "author"},
    ),
    _flat(
        "YouTube Data Tools",
        _Fields("id", "text", "authorName", "authorChannelId", "isReplyTo", "videoId", posted="publishedAt"),
        {"id", "text", "authorName", "isReplyTo"},
        is_html=True,
    ),
    Scraper("yt-dlp", _is_yt_dlp, _read_yt_dlp, ("text",)),
    Scraper("YouTube Data API", _is_api, _read_api, ("textOriginal", "textDisplay")),
)
