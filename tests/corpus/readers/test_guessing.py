import json
from dataclasses import asdict

import pytest

from corpus.errors import Refused
from corpus.readers import Columns, Rejected, Row, Skipped
from tests.corpus.readers.reading import part, pick, read


def roles(content, **options):
    return {role: name for role, name in asdict(part(content, **options).columns).items() if name}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Comment Text,Likes\nhi,1\n", {"text": "Comment Text"}),
        ("body,comments\nhi,12\n", {"text": "body"}),
        ("text,comment\nhi there,not sure of this\n", {"text": "text"}),
        ("text,full_text\nhi,hi there\n", {"text": "full_text"}),
        ("nr,yorum\n1,çok güzel olmuş\n2,bence de öyle\n", {"text": "yorum"}),
        ("clean_tweet,day\nso glad today,Mon\nnot at all,Tue\n", {"text": "clean_tweet"}),
        ("so glad today\thope\ngo away now\thate\n", {"text": "column 1", "label": "column 2"}),
        ("hope,so glad today\nhate,go away now\n", {"text": "column 2", "label": "column 1"}),
        ("7\tmessage\tyay\n8\tgo away now\tyay\n9\tso it is\tboo\n10\tand so on\tboo\n",
         {"text": "column 2", "label": "column 3"}),
        ("Report\n\ntext\nso glad\n", {"text": "text"}),
        ("Name\nso glad\n", {"text": "column 1"}),
        ("id,comment\n1,9\n", {"text": "comment", "id": "id"}),
        ("Timestamp,What did you think of it?\n2024/1/1,I liked it\n", {"text": "What did you think of it?"}),
        ("text,hope,hate\nhi,hope,hate\nho,hope,hate\n", {"text": "text", "votes": ("hope", "hate")}),
        ("text,votes.asha,votes.ben\nhi,hope,hate\n", {"text": "text", "votes": ("votes.asha", "votes.ben")}),
        ("text,hashtags\nhi,hope\n", {"text": "text"}),
        ("text,Category\nhi,joy\n", {"text": "text", "label": "Category"}),
        ("text,verdict\nhi,Hope\nho,hate\n", {"text": "text", "label": "verdict"}),
        ("text,category,verdict\nhi,Music,hope\nho,News,hate\n", {"text": "text", "label": "verdict"}),
        ("text,label,prediction\nhi,hope,hate\n", {"text": "text", "label": "label"}),
        ("text,label_3,label_5\nhi,hope,hope\nho,hope,none\n", {"text": "text", "label": "label_5"}),
        ("text,asha,ben,cy,notes\nhi,hope,hate,,\n", {"text": "text", "votes": ("asha", "ben", "cy")}),
        ("text,label_asha,label_ben\nhi,hope,hate\n", {"text": "text", "votes": ("label_asha", "label_ben")}),
        ("text,Rater 1,Rater 2,gold\nhi,x,y,x\n", {"text": "text", "label": "gold", "votes": ("Rater 1", "Rater 2")}),
        ("text,hope,hate,spam,is_reply\nhi,1,0,0,1\n", {"text": "text", "flags": ("hope", "hate", "spam")}),
        ("text,is_hope,is_hate\nhi,1,0\nho,0,1\n", {"text": "text", "flags": ("is_hope", "is_hate")}),
        ("text,hate\nhi,1\nho,0\n", {"text": "text", "label": "hate"}),
        ("text,is_reply,is_pinned,has_link\nhi,1,0,0\n", {"text": "text"}),
        ("commentId,parentId,videoId,author,author_id,content\n1,,v,Mala,9,hi\n",
         {"text": "content", "id": "commentId", "parent": "parentId", "video": "videoId", "author": "author_id",
          "names": ("author",)}),
    ],
)  # fmt: skip
def test_guesses(content, expected):
    assert roles(content) == expected


def test_counts_are_not_labels_in_a_taxonomy_of_numbers():
    content = ",text,likes,replyCount,votes,is_reply\n0,hi,1,0,1,0\n1,ho,0,1,0,1\n"
    assert roles(content, labels=("0", "1")) == {"text": "text"}


def test_flags_that_the_taxonomy_lacks_are_still_flags_in_a_taxonomy_of_numbers():
    content = "text,rater,grade.mild,grade.harsh\nhi,A,1,0\nhi,B,0,1.0\n"
    assert pick(read(content, labels=("0", "1")), "votes") == [(("A", ("mild",)), ("B", ("harsh",)))]


def test_given_columns_are_matched_in_any_case_and_not_guessed_again():
    content = "Text,label,class,other\nhi,hope,hate,none\n"
    assert roles(content, votes=("LABEL", "Class")) == {"text": "Text", "votes": ("label", "class")}
    assert roles("text,label\nhi,hope\n", label="") == {"text": "text"}


def test_resolved_columns_survive_json_and_change_nothing():
    content = "id,text,rater,label\n1,hi,asha,hope\n1,hi,ben,hate\n"
    first = part(content)
    again = part(content, **json.loads(json.dumps(asdict(first.columns))))
    assert (again.columns, list(again.rows())) == (first.columns, list(first.rows()))
    assert Columns(votes=["a"]).votes == ("a",)


@pytest.mark.parametrize(
    ("content", "present"), [("id,text\n1,hi\n", "id, text"), ("a secret\thope\nb c\thate\n", "column 1, column 2")]
)
def test_an_absent_column_is_refused_with_those_present(content, present):
    with pytest.raises(Refused, match=f'^There is no column "body"; the columns are {present}.$'):
        part(content, text="body")


@pytest.mark.parametrize(
    "content", ["content,body\nso glad today,go away now\n", "id,author\n1,Mala Devi K\n", "category\nhope\nhate\n"]
)
def test_an_unclear_text_column_leaves_the_choice_to_the_user(content):
    found = part(content)
    assert (found.header, found.columns.text) == (content.split("\n")[0].split(","), None)
    with pytest.raises(Refused, match="not clear which column holds the comments"):
        list(found.rows())


def test_cells_of_several_labels():
    content = "text,label\na,hope|hate\nb,\"['hope', 'joy']\"\nc,\"sad, angry\"\nd,None\ne,NA\nf,\n"
    assert pick(read(content), "labels") == [("hope", "hate"), ("hope", "joy"), ("sad, angry",), ("None",), (), ()]


def test_a_column_per_annotator():
    assert pick(read("text,a1,a2,a3\nhi,0.0,,1.0\nho,,,\n", labels=("0", "1")), "labels", "votes") == [
        ((), (("a1", ("0.0",)), ("a3", ("1.0",)))),
        ((), ()),
    ]


def test_a_decimal_comma_is_not_two_labels():
    assert pick(read("text;label\nhi;1,0\n", labels=("0", "1")), "labels") == [("1.0",)]


def test_a_column_per_label():
    assert pick(read("text,hope,hate\na,1,1\nb,0,0\nc,0,1.0\nd,2,0\n", flags=("hope", "hate")), "labels") == [
        ("hope", "hate"),
        (),
        ("hate",),
        Rejected(5, 'has neither 0 nor 1 in the column "hope"'),
    ]


def test_one_bad_flag_does_not_change_the_guess():
    results = read("text,hope,hate\n" + "a,1,0\n" * 10 + "b,#DIV/0!,0\n")
    assert pick(results, "labels") == [("hope",)] * 10 + [Rejected(12, 'has neither 0 nor 1 in the column "hope"')]


@pytest.mark.parametrize("ids", ["12114", "12345"], ids=["item ids", "vote ids"])
def test_a_row_per_vote(ids):
    rows = ["hi,asha,hope", "ho,asha,hate", "hi,ben,none", "hi,asha,hate", ",ben,hope"]
    content = "id,text,annotator,label\n" + "".join(f"{id_},{row}\n" for id_, row in zip(ids, rows, strict=True))
    assert read(content) == [
        Skipped(6, "empty"),
        Row(2, "hi", id="1", votes=(("asha", ("hope",)), ("ben", ("none",)), ("asha", ("hate",))), rows=3),
        Row(3, "ho", id="2", votes=(("asha", ("hate",)),)),
    ]


def test_a_dialogue_gives_its_earlier_turns_as_context():
    content = (
        "annotator_id,conv_id,prev_bot,prev_user,bot,user,level.1,level.-1,kind.a,kind.b\n"
        "A,1,_,hello,Go on.,you fool,0,1,0,0\n"
        "B,1,_,hello,Go on.,you fool,1,0,1,1\n"
    )
    assert read(content, labels=("1", "-1")) == [
        Row(2, "hello", id="context-1-2", rows=0),
        Row(2, "Go on.", id="context-1-3", parent_id="context-1-2", rows=0),
        Row(2, "you fool", parent_id="context-1-3", votes=(("A", ("-1",)), ("B", ("1",))), rows=2),
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,verdict\na,hope\nb,hpoe\nc,joy\n", {"label": "verdict"}),
        ("text,category,verdict\na,Music,hope\nb,News,hpoe\n", {"label": "verdict"}),
        ("text,asha,ben\na,hope,hope\nb,hate,haet\nc,hpoe,joy\n", {"votes": ("asha", "ben")}),
        ("text,asha,ben\na,hope,joy\nb,joy,joy\nc,hate,joy\n", {"votes": ("asha", "ben")}),
        ("text,label_asha,label_ben\na,hope,hate\nb,hpoe,haet\n", {"votes": ("label_asha", "label_ben")}),
        ("text,asha,ben,city\na,hope,hope,None\nb,hate,hate,Salem\nc,hope,hate,Erode\n", {"votes": ("asha", "ben")}),
        ("எண்,text,வகை\n1,a,joy\n2,b,fear\n", {"label": "வகை"}),
        ("Name (click to view profile),text\nMala K,a\n", {"author": "Name (click to view profile)"}),
    ],
)
def test_columns_with_unknown_spellings_and_unusual_names(content, expected):
    assert roles(content) == {"text": "text", **expected}
    assert part(content).warnings == []


def test_partly_known_numbers_are_not_labels():
    found = part("text,stars\na,1\nb,4\nc,0\n", labels=("0", "1"))
    assert (found.columns.named(), found.warnings) == (["text"], [])


@pytest.mark.parametrize("header", ["cid,text,author,time,verdict", "id,text,author,time,verdict"])
def test_an_unused_column_that_may_hold_labels_is_named(header):
    content = header + "".join(f"\n{at},hi,Mala,now,{label}" for at, label in enumerate(["hope", *["joy"] * 5]))
    (warning,) = part(content).warnings
    assert warning.startswith('The column "verdict" was not imported')
    assert part(content, label="verdict").warnings == part(content, label="").warnings == []
