"""Scrapers' files as other versions write them, or cut down to an id, a parent and a text."""

import csv
import io
import json

import pytest

from tests.corpus.readers.reading import json_lines, part, pick, read

TOP = "UgxMadeUpThread4AaABAg"
REPLY = f"{TOP}.9re"
V1 = {"id_str": "2", "in_reply_to_status_id_str": "1"}


@pytest.mark.parametrize(
    "content",
    [
        json_lines({"cid": REPLY, "text": "hi"}),
        f"cid,text\n{REPLY},hi\n",
        f"id,commentText,replies.id,replies.commentText\n,,{REPLY},hi\n",
        json_lines({"id": TOP, "commentText": "ho", "replies": [{"id": REPLY, "commentText": "hi"}]}),
        json.dumps(
            {"comments": [{"id": TOP, "parent": "root", "text": "ho"}, {"id": REPLY, "parent": TOP, "text": "hi"}]}
        ),
        json.dumps({"items": [{"id": REPLY, "snippet": {"parentId": TOP, "textDisplay": "hi"}}]}),
        f"id,isReplyTo,authorName,text\n{REPLY},{TOP},Mala,hi\n",
        json_lines({"cid": REPLY, "replyToCid": TOP, "videoId": "v", "author": "Mala", "comment": "hi"}),
    ],
)
def test_the_least_of_a_youtube_format(content):
    assert pick(read(content), "platform", "id", "parent_id", "text")[-1] == ("youtube", REPLY, TOP, "hi")


@pytest.mark.parametrize(
    "content",
    [
        json_lines(V1 | {"text": "hi"}),
        json_lines(V1 | {"text": "h…", "extended_tweet": {"full_text": "hi"}}),
        "window.YTD.tweets.part0 = " + json.dumps([{"tweet": V1 | {"full_text": "hi"}}]),
        "window.YTD.tweet.part0 = " + json.dumps([V1 | {"full_text": "hi"}]),
        json_lines({"data": [{"id": "2", "text": "hi", "referenced_tweets": [{"type": "replied_to", "id": "1"}]}]}),
        "id,referenced_tweets.replied_to.id,text\n2,1,hi\n",
        json_lines({"id": 2, "inReplyToTweetId": 1, "rawContent": "hi"}),
        json_lines({"id": 2, "inReplyToTweetId": 1, "content": "hi"}),
        json_lines(
            {"id": 9, "data": {"rest_id": "2", "legacy": {"full_text": "hi", "in_reply_to_status_id_str": "1"}}}
        ),
    ],
)
def test_the_least_of_a_twitter_format(content):
    assert pick(read(content), "platform", "id", "parent_id", "text") == [("twitter", "2", "1", "hi")]


@pytest.mark.parametrize("record", [{"cid": "712", "text": "hi"}, {"id": "1", "parent": "root", "text": "hi"}])
def test_other_sites_ids_are_not_youtubes(record):
    assert pick(read(json_lines(record)), "platform", "text") == [("", "hi")]


def test_yt_dlp_needs_only_text_or_html():
    video = {"id": "v", "title": "A talk", "extractor": "vimeo", "comments": [{"html": "<p>you &amp; me</p><p>hi</p>"}]}
    assert pick(read(json.dumps(video)), "text", "video_title") == [("you & me\nhi", "A talk")]


def test_zeeschuimers_older_timeline():
    tweet = {"id": "2", "legacy": V1 | {"full_text": "hi"}, "type": "adaptive", "user": {"name": "Mala K"}}
    found = part(json_lines({"id": 9, "data": tweet}))
    assert pick(found.rows(), "id", "parent_id", "names") == [("2", "1", ("Mala K",))]


def test_twarc_csv_with_text_encoded_as_json():
    file = io.StringIO()
    cells = map(json.dumps, ["2", "1", "2022-03-05T00:00:00Z", "olé\nhi"])
    csv.writer(file).writerows([["id", "referenced_tweets.replied_to.id", "created_at", "text"], cells])
    assert pick(read(file.getvalue()), "id", "parent_id", "text") == [("2", "1", "olé\nhi")]
