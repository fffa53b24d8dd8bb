import gzip
import io
import zipfile
from itertools import islice

import pytest

from corpus.errors import Refused
from corpus.readers import LIMITS, Columns, Row, open_parts
from corpus.readers.cells import RUINED_IDS
from corpus.readers.limits import MB
from tests.corpus.readers.reading import knowing, part, parts, pick, read, workbook, zipped


def texts(found):
    return {each.name: pick(each.rows(), "text") for each in found}


def test_gzip_is_known_by_its_content():
    assert read(gzip.compress(b'{"text": "hi"}\n'), "upload") == [Row(1, "hi")]


def test_a_zip_gives_a_part_for_each_member_with_comments():
    content = zipped(
        {
            "a.csv": "text\nhi\n",
            "deep/b.jsonl.gz": gzip.compress(b'{"body": "ho"}'),
            "c.xlsx": workbook(One=[["text"], ["hey"]]),
            "d.txt": "so glad\n",
            "stats.csv": "day,count\n1,2\n",
            "empty.csv": "",
            "README.txt": "About these files",
            "__MACOSX/._a.csv": "\0\5",
            "direct-messages.js": 'window.YTD.dm.part0 = [{"text": "private"}]',
        }
    )
    found = parts(content, "z")
    assert texts(found) == {"z/a.csv": ["hi"], "z/deep/b.jsonl.gz": ["ho"], "z/c.xlsx": ["hey"], "z/d.txt": ["so glad"]}
    assert found[0].warnings == [
        "z/stats.csv was left out: no column of comments was found in it.",
    ]


def test_a_workbook_gives_a_part_for_each_sheet_with_comments():
    content = workbook(
        Guide=[["Read each comment twice"], ["Then choose a label"]],
        Tamil=[[], [None, "Round one"], [None, "id", "text", "label"], [None, 7, "நன்றி", 1], [None, 1.5e18, 9, 0]],
        Codes=[["Label", "Definition"], ["hope", "Speaks of a better day"]],
        Empty=[],
    )
    found = part(content, "w.xlsx")
    assert list(found.rows()) == [Row(4, "நன்றி", id="7", labels=("1",)), Row(5, "9", labels=("0",))]
    assert found.warnings == [
        "What comes before line 3 was taken for a title and left out.",
        "w.xlsx/Guide was left out: no column of comments was found in it.",
        "w.xlsx/Codes was left out: no column of comments was found in it.",
        RUINED_IDS,
    ]


def test_a_named_column_need_not_be_on_every_sheet():
    found = part(workbook(A=[["said"], ["hi"]], B=[["total"], [1]]), "w", text="said")
    assert (texts([found]), found.warnings) == (
        {"w/A": ["hi"]},
        ["w/B was left out: it lacks the columns that were asked for."],
    )


@pytest.mark.parametrize("far", ['r="XFD1048576"', "t='n' r='ZZ1048576'", 'r="T1048576"'])
def test_a_stray_cell_that_would_take_all_memory_is_refused(far):
    cells = f'<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c {far}><v>1</v></c></row>'
    with pytest.raises(Refused, match="spans more than the limit"):
        parts(workbook(A=cells))


def test_one_long_text_shared_by_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr(LIMITS, "sheet_memory", 400 * MB)
    file = io.BytesIO(workbook(A="<row><c t='s'><v>0</v></c></row>" * 5000))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * MB}</t></si></sst>")
    with pytest.raises(Refused, match="cells or 400 MB"):
        parts(file.getvalue())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "The file is empty"),
        (bytes(range(256)), "not text that can be read"),
        (b"<!DOCTYPE html><p>Sign in", "a web page or a document"),
        (b"```csv\ntext\nhi\n```", "Markdown code fence"),
        (gzip.compress(b"text\nhi\n" * 99)[:-12], "damaged or cut short"),
        (zipped({"a.csv": "text\nhi\n"})[:-30], "damaged or cut short"),
        (zipped({"a.png": "x"}), "has no CSV"),
        (zipped({"a.csv": zipped({"b.csv": "hi"})}), "a.csv: A zip inside a zip"),
        (zipped({"xl/workbook.xml": "<"}), "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook is damaged"),
    ],
)
def test_files_that_cannot_be_read(content, message):
    with pytest.raises(Refused, match=message):
        read(content)


@pytest.mark.parametrize(
    ("limit", "pack", "what"),
    [
        ("file_bytes", bytes, "The file"),
        ("unpacked_bytes", gzip.compress, "The unpacked file"),
        ("unpacked_bytes", lambda content: zipped({"a.txt": content}), "The unpacked file"),
        ("record_bytes", bytes, "One line of the file"),
        ("record_bytes", lambda content: b'["' + content * 4, "One JSON value in the file"),
        ("workbook_bytes", lambda content: workbook(A=[[content.decode()]]), "The unpacked workbook"),
    ],
)
def test_limits(limit, pack, what, monkeypatch):
    monkeypatch.setattr(LIMITS, limit, MB)
    with pytest.raises(Refused, match=f"^{what} is larger than the limit of 1 MB"):
        read(pack(b"a" * 2 * MB), "upload.json" if "JSON" in what else "upload")


def test_a_preview_reads_only_the_start_and_leaves_the_file_open():
    file = io.BytesIO(b"id,text\n" + b"1,so glad to hear it\n" * 500_000)
    (found,) = open_parts(file, "a.csv", Columns(), knowing())
    for _ in range(2):
        assert pick(islice(found.rows(), 2), "line") == [2, 3]
        assert file.tell() < MB


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("word", ["அன்பு", "ñé😀"])
def test_a_large_file_is_decoded_wherever_its_sample_ends(encoding, shift, word):
    content = ("text\n" + "x" * (shift + 1) + "\n" + f"{word * 5000}\n" * 60).encode(encoding)
    [part] = open_parts(io.BytesIO(content), "big.csv", Columns(), lambda spelling: False)
    assert {row.text for row in part.rows()} == {"x" * (shift + 1), word * 5000}
