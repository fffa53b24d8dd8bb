import json

import pytest

from corpus.readers import Rejected, Row, Skipped
from tests.corpus.readers.reading import json_lines, part, pick, read

ID, PARENT, TEXT, ISO = (
    "1500000000000000124",
    "1500000000000000123",
    "@ben you &amp; me\n&lt;3 &not",
    "2022-03-05T00:00:00Z",
)
LEGACY = {
    "id_str": ID,
    "in_reply_to_status_id_str": PARENT,
    "created_at": "Sat Mar 05 00:00:00 +0000 2022",
    "full_text": TEXT,
    "user_id_str": "9",
    "entities": {"user_mentions": [{"name": "Ben O", "screen_name": "ben"}]},
}
V1 = LEGACY | {
    "full_text": None,
    "text": "@ben you…",
    "entities": {},
    "extended_tweet": {"full_text": TEXT, "entities": LEGACY["entities"]},
    "user": {"id_str": "9", "screen_name": "mala", "name": "Mala K"},
}
V2 = {
    "id": ID,
    "text": TEXT,
    "author_id": "9",
    "created_at": ISO,
    "referenced_tweets": [{"type": "replied_to", "id": PARENT}],
    "entities": {"mentions": [{"id": "8", "username": "ben"}]},
}
USERS = [{"id": "9", "username": "mala", "name": "Mala K"}, {"id": "8", "username": "ben", "name": "Ben O"}]
ZEESCHUIMER = {
    "id": 1,
    "data": {
        "rest_id": ID,
        "legacy": LEGACY,
        "core": {"user_results": {"result": {"core": {"name": "Mala K", "screen_name": "mala"}}}},
    },
}
FILES = {
    "Twitter API v1.1 (JSON)": json.dumps({"statuses": [V1]}),
    "Twitter API v2 (JSON)": json.dumps({"data": [V2], "includes": {"users": USERS}}),
    "Twitter archive (JSON)": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": V1}], indent=1),
    "Zeeschuimer (JSON)": json_lines(ZEESCHUIMER),
    "snscrape (JSON)": json_lines(
        {
            "id": int(ID),
            "inReplyToTweetId": int(PARENT),
            "content": TEXT,
            "date": ISO,
            "tcooutlinks": [],
            "user": {"id": 9, "username": "mala", "displayname": "Mala K"},
            "mentionedUsers": [{"username": "ben", "displayname": "Ben O"}],
        }
    ),
    "twarc-csv (CSV)": "id,referenced_tweets.replied_to.id,author_id,created_at,text,author.username,author.name,"
    f"entities.mentions\n{ID},{PARENT},9,{ISO},@ben you &amp; me\\n&lt;3 &not,mala,Mala K,"
    '"[{""username"": ""ben"", ""name"": ""Ben O""}]"\n',
}


@pytest.mark.parametrize("kind", FILES)
def test_every_tool_gives_the_same_tweet(kind):
    found = part(FILES[kind], "upload")
    assert (found.format, found.columns.named()) == (kind, [])
    assert pick(found.rows(), "platform", "id", "parent_id", "text", "author_ids", "names", "posted") == [
        (
            "twitter",
            ID,
            PARENT,
            "@ben you & me\n<3 &not",
            ("9", "mala", "Mala K"),
            ("Mala K", "mala", "Ben O", "ben"),
            1646438400,
        )
    ]


def test_what_is_not_a_comment():
    retweets = V1 | {"retweeted_status": V1}, LEGACY | {"full_text": "RT @ben: hi"}
    assert read(json_lines(*retweets, {"delete": {}}, V1 | {"user": 7})) == [
        Skipped(1, "a retweet"),
        Skipped(2, "a retweet"),
        Skipped(3, "a notice from Twitter"),
        Rejected(4, "is not shaped like the other records"),
    ]
    assert read(json_lines({"data": ZEESCHUIMER["data"] | {"promoted": True}})) == [Skipped(1, "an advert")]


def test_only_the_tweet_replied_to_is_context():
    included = [{"id": PARENT, "text": "first"}, {"id": "5", "text": "quoted"}]
    context, reply = read(json_lines({"data": V2, "includes": {"tweets": included}}))
    assert (context, reply.id, reply.rows) == (Row(1, "first", "twitter", PARENT, rows=0), ID, 1)


def test_a_table_with_similar_names_is_not_twitters():
    assert pick(
        read(json.dumps({"data": [{"id": "1", "text": "a &amp; b", "author_id": "2"}]})), "platform", "text"
    ) == [("", "a &amp; b")]
