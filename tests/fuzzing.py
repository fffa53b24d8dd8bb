"""Mangled files and comments, and what must hold for any of them. benchmarks/fuzzing.py runs these for longer."""

import gzip
import json
import math
import zipfile
from contextlib import suppress
from dataclasses import astuple
from io import BytesIO

from corpus.errors import Refused
from corpus.privacy import doubtful_spans, mask_phrase, scrub
from corpus.readers import Row
from tests.corpus.privacy.marked import read_cases, thread_of
from tests.corpus.readers import test_twitter, test_youtube
from tests.corpus.readers.reading import json_lines, parts, workbook, zipped

RELEASED = {"id": 1, "text": "so glad", "language": "en", "group": 1, "fold": 0, "rule": "all", "label_3": "hope"}
RELEASE = {
    "manifest.json": json.dumps({"mandram": "1", "format": 1, "project": "p", "version": 1}),
    "data.jsonl": json_lines(RELEASED, RELEASED | {"id": 3, "votes": 3}),
    "unresolved.jsonl": json_lines(RELEASED | {"id": 2, "label_3": None}),
    "votes.jsonl": json_lines({"id": 1, "annotator": "a", "labels": ["hope"], "set_aside": False, "independent": True}),
}
TEXTS = [
    *test_youtube.FILES.values(),
    *test_twitter.FILES.values(),
    *RELEASE.values(),
    'A title\n\nid,text,label,parent,author\n1,"so, glad",hope,0,Mala\n2,go away,hate,1,Ben\n3,"a\nb",none,,\n',
    "so glad\thope\ngo away\thate\nwell then\tnone\n",
    "text;annotator;label\nso glad;a;hope\nso glad;b;hate\n",
    "text,a1,a2,a3,hope,hate\nso glad,hope,hope,none,1,0\ngo away,hate,hate,hate,0,1\n",
    "id,text,language,group,fold,rule,label_3\n1,'=so glad,en,1,0,all,hope\n",
    "text,label\nso glad,\"['hope', '\\x41\\u0041']\"\ngo away,hate|none\nTotal,2\n",
    json.dumps({"id": "v", "title": "A talk", "extractor": "vimeo", "comments": [{"html": "<p>you &#38; me</p>"}]}),
    "one comment\nand another\n",
    json.dumps([{"text": "so glad", "label": ["hope"], "user": {"name": "Mala"}, "replies": [{"text": "yes"}]}]),
    json.dumps({"text": {"0": "so glad", "1": "go away"}, "label": {"0": "hope", "1": "hate"}}),
    json.dumps({"columns": ["text", "label"], "data": [["so glad", "hope"], ["go away", "hate"]]}),
]
SHEET = '<row r="1"><c r="A1" t="inlineStr"><is><t>text</t></is></c></row><row r="2"><c r="A2"><v>4</v></c></row>'
CELLS = "<table:table-row><table:table-cell "
CELLS += "office:value-type='string'><text:p>so glad</text:p></table:table-cell></table:table-row>"
FILES = [*(each if isinstance(each, bytes) else each.encode() for each in TEXTS), SHEET.encode(), CELLS.encode()]
COMMENTS = [case.text for case in read_cases()]
ODD = [None, True, 0, -1, 1.5, 1e308, 10**30, "", " ", "\0", "\ud800", "x" * 300, "²", "9" * 5000, "[", "1,2", "&#0;"]
ODD += [[], {}, [[]], [None], [{}], [1], {"a": 1}, "0001-01-01T00:00:00+23:00", "&#xd800;", "&#" + "9" * 5000, math.inf]
PIECES = [
    "<",
    "<a ",
    "&#9",
    " ",
    "\n",
    '"',
    "9",
    "9 ",
    "1,",
    "1.",
    "@",
    "a@",
    "a.",
    "a-",
    "_",
    "(",
    "[",
    "//",
    "+",
    "\u0301",
]
PIECES += ["A ", "Ana ", "at ", "no. ", "\\", "{", ",", "\t", "🌈", "க்", "one ", "\xa0", "[NAME]", "www.", "\r"]
CHOICES = [{"text": "text"}, {"label": "label"}, {"votes": ("a1", "a2")}, {"flags": ("hope", "hate")}, {"label": ""}]
CHOICES += [{"annotator": "annotator"}, {"text": "column 1"}, {"id": "id", "parent": "parent"}, *[{}] * 12]


def open_document(rows):
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = b'<office:spreadsheet><table:table table:name="A">' + rows + b"</table:table></office:spreadsheet>"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def _with_odd_value(value, random):
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return random.choice(ODD)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.1:
        del value[key]
    else:
        value[key] = _with_odd_value(value[key], random)
    return value


def _retyped(content, random):
    """JSON that is still valid, with one value of a kind that its reader does not expect."""
    with suppress(ValueError, RecursionError):
        return json.dumps(_with_odd_value(json.loads(content), random)).encode()
    lines = content.split(b"\n")
    with suppress(ValueError, RecursionError):
        at = random.randrange(len(lines))
        lines[at] = json.dumps(_with_odd_value(json.loads(lines[at]), random)).encode()
    return b"\n".join(lines)


def _damaged(content, random):
    at = random.randrange(len(content) + 1)
    return content[:at] + random.randbytes(random.choice([0, 1, 1, 2])) + content[at + random.choice([1, 2, 10**6]) :]


def squeezed(content, method):
    with zipfile.ZipFile(file := BytesIO(), "w", method) as archive:
        archive.writestr("a.csv", content)
    return file.getvalue()


def mangled_file(content, random):
    """A file made from this content, its name, and a choice of columns."""
    for _ in range(random.choice([0, 1, 1, 3])):
        content = _retyped(content, random)
    packings = [
        gzip.compress,
        lambda content: squeezed(content, random.choice([0, 8, 12, 14])),
        lambda content: zipped({"a.json": content, "b.txt.gz": gzip.compress(random.choice(FILES))}),
        lambda content: zipped(RELEASE | {random.choice(list(RELEASE)): content}),
        lambda _: zipped({name: _retyped(text.encode(), random) for name, text in RELEASE.items()}),
        lambda content: content.decode(errors="replace").encode("utf-16"),
        *[bytes] * 8,
    ]
    if content.startswith(b"<row"):
        content = workbook(A=content.decode(errors="replace"))
    else:
        content = open_document(content) if content.startswith(b"<table") else random.choice(packings)(content)
    if random.random() < 0.2:
        content = _damaged(content, random)
    return content, random.choice(["a.csv", "a.tsv", "a.txt", "a.json", "a.jsonl", "a"]), random.choice(CHOICES)


def _check_storable(value):
    if isinstance(value, tuple | list):
        for each in value:
            _check_storable(each)
    elif isinstance(value, str):
        assert b"\0" not in value.encode()


def check_file(content, name, columns):
    """Reading gives rows that a database can store, or a refusal that it can. True if it gave any."""
    rows = 0
    try:
        for part in parts(content, name, **columns):
            for row in part.rows():
                _check_storable(astuple(row))
                if isinstance(row, Row):
                    rows += 1
                    strings = (row.text, row.id, row.parent_id, row.root_id, row.video_id, row.video_title)
                    assert {type(each) for each in (*strings, *row.names, *row.author_ids, *row.labels)} == {str}
                    assert row.posted is None or math.isfinite(row.posted)
            _check_storable([part.name, part.header, part.warnings])
    except Refused as refusal:
        _check_storable(str(refusal))
    return rows > 0


def check_comment(text, name):
    is_name = thread_of(name, "Kavi Arasan")
    masked, held = scrub(text, is_name)
    _check_storable(masked)
    assert held or scrub(masked, is_name) == (masked, "")
    assert all(0 <= start < end <= len(masked) for start, end in doubtful_spans(masked))
    _check_storable(mask_phrase(text, name))
