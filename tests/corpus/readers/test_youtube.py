import json

import pytest

from corpus.errors import Refused
from corpus.readers import Row
from tests.corpus.readers.reading import json_lines, part, pick, read

TOP, REPLY = "UgTop", "UgTop.9re"
SCRAPER_CSV = (
    "id,user,timestamp,commentText,hasReplies,replies.id,replies.user,replies.commentText\n"
    "UgTop,Mala K,1503410538493,you & me,true,,,\n"
    ',,,,,default-UgTop.9re,@ben,"yes\nyes"\n'
)
TOOLS = [
    ["id", "publishedAt", "authorName", "text", "authorChannelId", "isReply", "isReplyTo"],
    [TOP, "2020-01-01 00:00:00", "Mala K", "you &amp; <b>me</b>", "UCm", "0", ""],
    [REPLY, "2020-01-01 00:01:00", "@ben", "yes<br />yes", "UCb", "1", TOP],
]
API_THREAD = {
    "snippet": {
        "videoId": "vid",
        "topLevelComment": {
            "id": TOP,
            "snippet": {
                "textOriginal": "you & me",
                "authorDisplayName": "Mala K",
                "authorChannelId": {"value": "UCm"},
                "publishedAt": "2020-01-01T00:00:00Z",
            },
        },
    },
    "replies": {
        "comments": [{"id": REPLY, "snippet": {"textDisplay": "yes<br>yes", "authorDisplayName": "@ben"}}],
    },
}
YT_DLP = {
    "id": "vid",
    "title": "A title",
    "formats": [{"format": "a b"}],
    "extractor": "youtube",
    "webpage_url": "",
    "comments": [
        {"id": TOP, "parent": "root", "text": "you & me", "author": "Mala K", "timestamp": 1721260800},
        {"id": REPLY, "parent": TOP, "text": "yes\nyes", "author": "@ben"},
    ],
}
FILES = {
    "YouTube Comment Scraper (CSV)": SCRAPER_CSV,
    "YouTube Comment Scraper (JSON)": json.dumps(
        [
            {
                "id": TOP,
                "user": "Mala K",
                "commentText": "you & me",
                "hasReplies": True,
                "replies": [{"id": REPLY, "user": "@ben", "commentText": "yes\nyes"}],
            }
        ]
    ),
    "youtube-comment-downloader (JSON Lines)": json_lines(
        {"cid": TOP, "text": "you & me", "time": "1 day ago", "author": "Mala K", "votes": "0", "heart": False},
        {"cid": REPLY, "text": "yes\nyes", "time": "1 day ago", "author": "@ben", "votes": "1", "heart": True},
    ),
    "Apify YouTube comments (JSON)": json.dumps(
        [
            {"cid": TOP, "comment": "you & me", "author": "Mala K", "replyToCid": None, "type": "comment"},
            {"cid": REPLY, "comment": "yes\nyes", "author": "@ben", "replyToCid": TOP, "type": "reply"},
        ]
    ),
    "YouTube Data Tools (CSV)": "\n".join(map(",".join, TOOLS)),
    "YouTube Data Tools (TSV)": "\n".join(map("\t".join, TOOLS)),
    "YouTube Data API (JSON)": json.dumps({"items": [API_THREAD]}),
    "yt-dlp (JSON)": json.dumps(YT_DLP),
    "yt-dlp (JSON Lines)": json_lines(YT_DLP, YT_DLP | {"comments": []}),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_tool_gives_the_same_comments(kind):
    found = part(FILES[kind], "upload", labels=("0", "1", "true", "false"))
    assert (found.format, found.header, found.columns.named()) == (kind, [], [])
    assert pick(found.rows(), "platform", "id", "parent_id", "text", "names") == [
        ("youtube", TOP, "", "you & me", ("Mala K",)),
        ("youtube", REPLY, TOP, "yes\nyes", ("ben",)),
    ]


def test_only_exact_times_are_kept():
    assert read(FILES["YouTube Data API (JSON)"])[0] == Row(
        1,
        "you & me",
        "youtube",
        TOP,
        video_id="vid",
        author_ids=("UCm", "Mala K"),
        names=("Mala K",),
        posted=1577836800,
    )
    assert pick(read(FILES["yt-dlp (JSON)"]), "posted", "video_id", "video_title") == [(None, "vid", "A title")] * 2
    assert pick(read(SCRAPER_CSV), "posted") == [None, None]


@pytest.mark.parametrize("column", ["label", "Verdict"])
def test_a_label_added_to_a_scrape_is_kept(column):
    content = f"cid,text,time,author,{column}\n{TOP},hi,now,Mala,hope\n{REPLY},ho,now,Ben,\n"
    assert pick(read(content), "platform", "labels") == [("youtube", ("hope",)), ("youtube", ())]


def test_choosing_another_text_column_makes_it_a_plain_table():
    content = f"cid,text,time,author,english\n{TOP},vanakkam,now,Mala,hello\n"
    assert pick(read(content, text="English"), "platform", "text") == [("", "hello")]
    assert pick(read(content, text="TEXT"), "platform", "text") == [("youtube", "vanakkam")]


def test_yt_dlp_without_comments():
    with pytest.raises(Refused, match="--write-comments"):
        read(json.dumps({key: value for key, value in YT_DLP.items() if key != "comments"}))
