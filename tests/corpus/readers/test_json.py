import json

import pytest

from corpus.errors import Refused
from corpus.readers import Rejected, Row, Skipped, documents
from corpus.readers.cells import LOST_CHARACTERS
from tests.corpus.readers.reading import json_lines, part, pick, read

RECORDS = [{"text": "so glad", "label": "hope"}, {"text": "go away", "label": "hate"}]


@pytest.mark.parametrize("window", [16, 2**22])
@pytest.mark.parametrize(
    "content",
    [
        json_lines(*RECORDS),
        json_lines(*RECORDS).replace("\n", "\r\n\r\n"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        json.dumps(RECORDS)[:-1] + ",]",
        "// saved\n" + json.dumps(RECORDS),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({"count": 2, "posts": RECORDS}, indent=2),
        json.dumps({"comments": RECORDS, "count": 2}),
        json.dumps({"result": {"items": RECORDS}}),
        json_lines({"items": RECORDS[:1]}, {"items": []}, {"items": RECORDS[1:]}),
        json.dumps([{"video": "a", "comments": RECORDS[:1]}, {"video": "b", "comments": RECORDS[1:]}]),
        json.dumps([{"data": record} for record in RECORDS]),
        json.dumps({"a": RECORDS[0], "b": RECORDS[1]}),
        json.dumps({"text": {"0": "so glad", "1": "go away"}, "label": {"0": "hope", "1": "hate"}}),
        json.dumps({"text": ["so glad", "go away"], "label": ["hope", "hate"]}),
        json.dumps({"columns": ["text", "label"], "data": [["so glad", "hope"], ["go away", "hate"]]}),
        json.dumps([["text", "label"], ["so glad", "hope"], ["go away", "hate"]]),
    ],
)
def test_records_are_found_in_any_layout(content, window, monkeypatch):
    monkeypatch.setattr(documents, "_WINDOW", window)
    assert pick(read(content, "upload"), "text", "labels") == [("so glad", ("hope",)), ("go away", ("hate",))]


def test_a_list_of_texts():
    assert pick(read('["so glad", "go away"]', "a.json"), "text") == ["so glad", "go away"]


@pytest.mark.parametrize("layout", ["{}\n{}\n{}\n", "[{},\n{},\n{}]"])
def test_half_an_emoji_a_nul_and_a_nan_cost_nothing(layout):
    rows = r'{"text": "cut \ud83d", "id": NaN}', r'{"text": "a\u0000b", "id": 1500000000000000123}', '{"text": null}'
    found = part(layout.format(*rows), "a.json")
    assert list(found.rows()) == [Row(1, "cut \ufffd"), Row(2, "ab", id="1500000000000000123"), Skipped(3, "empty")]
    assert found.warnings == [LOST_CHARACTERS]


def test_a_bad_line_is_rejected_alone():
    assert pick(read('t": "x"}\n{"text": "a\u2028b"}\n7\n{"text": "c"}\n{"text": "d', "a.jsonl"), "text") == [
        Rejected(1, "is not valid JSON"),
        "a\u2028b",
        Rejected(3, "is not an object like the others"),
        "c",
        Rejected(5, "is not valid JSON"),
    ]


def test_two_lines_of_which_the_last_is_cut_off():
    assert pick(read('{"text": "a"}\n{"text": "b', "a.jsonl"), "text") == ["a", Rejected(2, "is not valid JSON")]


@pytest.mark.parametrize("start", ["[", '{"data": ['])
def test_a_list_that_is_cut_off_keeps_what_is_whole(start):
    results = read(start + '\n{"text": "a"},\n{"text": "b', "a.json")
    assert pick(results, "text") == ["a", Rejected(3, "is cut off by the end of the file")]


def test_a_fault_in_the_middle_of_a_list_refuses_the_file():
    with pytest.raises(Refused, match="not valid JSON in the value that starts on line 3"):
        read('[\n{"text": "a"},\n{"text": b},\n{"text": "c"}]', "a.json")


def test_nested_values_are_columns():
    content = json_lines({"id": 1, "body": "hi", "user": {"id": 9, "name": "Mala"}, "labels": ["hope", "none"]})
    found = part(content, "a.jsonl")
    assert found.header == ["id", "body", "user.id", "user.name", "labels"]
    assert list(found.rows()) == [
        Row(1, "hi", id="1", author_ids=("9", "Mala"), names=("Mala",), labels=("hope", "none"))
    ]


def test_nested_replies_are_threaded():
    content = json.dumps([{"text": "a", "replies": [{"text": "b", "replies": [{"text": "c"}]}, {"text": "d"}]}])
    assert pick(read(content, "a.json"), "text", "id", "parent_id") == [
        ("a", "row-1", ""),
        ("b", "row-2", "row-1"),
        ("c", "", "row-2"),
        ("d", "", "row-1"),
    ]


def test_a_key_that_starts_late_can_be_named():
    content = json_lines(*[{"text": "a"}] * 1000, {"text": "b", "label": "hope"})
    found = part(content, "a.jsonl")
    assert list(found.rows())[-1].labels == ()
    assert found.warnings == ['Only later rows have a "label"; to import it, name it as the label column.']
    assert read(content, "a.jsonl", label="label")[-1].labels == ("hope",)


@pytest.mark.parametrize("depth", [300, 100_000])
@pytest.mark.parametrize("lines", [1, 3])
def test_deep_nesting_is_refused(depth, lines):
    with pytest.raises(Refused, match="nested deeper than the limit of 254 levels"):
        read(('{"text": "a", "b": ' + "[" * depth + "]" * depth + "}\n") * lines, "a.json")
