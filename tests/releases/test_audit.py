import csv
import gzip
import json
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

from corpus.errors import Refused
from mandram.cli import mandram
from tests.data import real

SONG = "the song at the end made my whole family cry"
HEADER = ["text", "label"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *rows):
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t" if name.endswith(".tsv") else ",").writerows(rows)
    return name


def run(*arguments):
    result = CliRunner().invoke(mandram, ["audit", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def audit(*arguments):
    return json.loads(run(*arguments, "--json"))


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def filler(number, label="none", start=0):
    return [(f"comment {at}", label) for at in range(start, start + number)]


def leaky():
    train = write("train.csv", HEADER, (SONG, "hope"), (SONG, "hope"), ("நன்றி", "hope"), *filler(20))
    near = [(SONG.upper() + "!! 🌈", "hope"), (f"{SONG} again", "none")]
    return train, write("test.tsv", HEADER, ("நன்றி", "hope"), *near, ("=1+1", "none"), *filler(5, start=20))


def test_exact_and_near_copies_are_counted_within_and_across_files():
    found = audit(*leaky())
    assert (found["rows"], found["groups"], found["clean"]) == (32, 28, False)
    assert pick(found["overlaps"], "file", "other", "rows", "exact", "near", "row_numbers") == [
        ("train.csv", "test.tsv", 3, 1, 2, [2, 3, 4]),
        ("test.tsv", "train.csv", 3, 1, 2, [2, 3, 4]),
    ]
    assert pick([each["repeats"] for each in found["files"]], "exact", "near", "row_numbers") == [
        (1, 0, [3]),
        (0, 1, [4]),
    ]
    assert run(*leaky()).splitlines()[1] == "! Leak: 3 of 9 rows of test.tsv are in train.csv (1 exact, 2 near)."


def test_rewordings_are_copies_only_when_asked():
    files = write("a.csv", ["text"], [SONG]), write("b.csv", ["text"], [SONG.replace("cry", "weep")])
    assert audit(*files)["overlaps"] == []
    assert pick(audit(*files, "--rewordings")["overlaps"], "near") == [(1,), (1,)]


def test_conflicts_name_their_rows_and_ignore_spelling_and_missing_labels():
    rows = [
        ("a", "Hope speech"),
        ("a", " \uff48ope  SPEECH."),
        ("a", ""),
        ("b", "1"),
        ("b", "1.0"),
        ("c", "Hope speech"),
    ]
    found = audit(write("a.csv", HEADER, *rows, ("c", "1"), ("d", "1"), ("D!", "Hope speech")))
    assert [(each["exact"], pick(each["rows"], "row", "labels")) for each in found["conflicts"]] == [
        (True, [(7, ["Hope speech"]), (8, ["1"])]),
        (False, [(9, ["1"]), (10, ["Hope speech"])]),
    ]
    assert pick(found["classes"], "spellings") == [(["1", "1.0"],), (["Hope speech", "\uff48ope  SPEECH."],)]


def test_rare_and_missing_classes_are_named_but_not_for_an_unlabelled_file():
    train = write("train.csv", HEADER, *filler(130), *filler(6, "few", 200), *[("same", "copied")] * 9)
    dev = write("dev.csv", HEADER, *filler(8, "enough", 300), *filler(1, start=400))
    found = audit(train, dev, write("test.csv", ["text"], ["no label"]), "--label", "label")
    assert pick(found["classes"], "label", "rows", "rare", "missing_from") == [
        ("none", 131, False, []),
        ("copied", 9, True, ["dev.csv"]),
        ("enough", 8, False, ["train.csv"]),
        ("few", 6, True, ["dev.csv"]),
    ]


def test_several_labels_come_from_columns_or_from_one_cell():
    flags = write("a.csv", ["text", "L", "G", "T"], ["one", 1, 1, 0], ["two", 0, 1, 0], ["three", 0, 0, 0])
    cells = write("b.tsv", HEADER, ("one", "G,L"), ("two", "G"), ("three", "L"), ("four", "yes, really"))
    found = audit(flags, cells)
    assert pick(found["classes"], "label", "rows") == [("G", 4), ("L", 3), ("yes, really", 1), ("T", 0)]
    assert [pick(each["rows"], "labels") for each in found["conflicts"]] == [[([],), (["L"],)]]


def test_personal_data_is_located_and_never_shown():
    rows = [
        ("ring 98400 12345", "none", ""),
        ("kavi@example.com or @kavi_92", "none", "Meena"),
        ("@USER hi", "none", ""),
    ]
    name = write("a.csv", [*HEADER, "author"], *rows, ("so", "mail mala@example.com", ""))
    found = audit(name)
    assert pick(found["personal_data"], "kind", "row_numbers") == [
        ("author's name or id", [3]),
        ("e-mail address", [3]),
        ("phone number", [2]),
        ("user name", [3]),
    ]
    everything = json.dumps(found) + run(name, "--html", "page.html") + Path("page.html").read_text()
    assert [word for word in ("98400", "kavi", "Meena", "mala@", "example.com") if word in everything] == []


@pytest.mark.parametrize("packing", ["plain", "gzip", "zip"])
def test_rows_are_numbered_as_in_a_spreadsheet(packing):
    content = (
        b'text,note\r\n"one\n\ntwo\n","a\nb"\r\n\r\n,empty\r\ntext,note\r\nsay 5" @kavi_92,\r\n\r\n@mala_7 hi,\r\n'
    )
    Path("a").write_bytes(gzip.compress(content) if packing == "gzip" else content)
    if packing == "zip":
        with zipfile.ZipFile("a", "w") as archive:
            archive.writestr("splits/train.csv", content)
    found = audit("a")
    assert pick(found["personal_data"], "row_numbers") == [([6, 8],)]
    assert found["files"][0]["left_out"] == [{"row": 4, "reason": "empty"}]


def test_records_of_a_json_document_are_numbered_by_position():
    Path("a.json").write_text(json.dumps([{"text": "hello"}, {"text": "ring 98400 12345"}]))
    assert pick(audit("a.json")["personal_data"], "row_numbers") == [([2],)]


def test_the_splits_of_a_release_are_clean():
    header = ["id", "text", "label"]
    rows = [
        (1, "[USER] ring [PHONE] or see [URL]", "hope"),
        (2, "'@ the end, [NAME] sings", "none"),
        (3, "'-1", "none"),
    ]
    files = write("train.tsv", header, *rows), write("dev.tsv", header), write("test.tsv", header, (4, "'=", "hope"))
    found = audit(*files)
    assert (found["clean"], found["rows"], found["overlaps"], found["personal_data"]) == (True, 4, [], [])
    assert "dev.tsv: It has no comments." in run(*files)


def test_files_of_one_name_are_told_apart_by_their_folders():
    files = write("en/data.csv", HEADER, *filler(3)), write("ta/data.csv", HEADER, *filler(1))
    assert pick(audit(*files)["overlaps"], "file", "other") == [files, files[::-1]]
    assert "1 of 1 row of ta/data.csv are in en/data.csv" in run(*(Path(name).absolute() for name in files))


def test_repaired_files_keep_every_row_and_do_not_leak():
    files = *leaky(), write("more.csv", HEADER, ("", "none"), ('two\nlines, "quoted"', "-1"))
    repaired = audit(*files, "--repair", "out", "--folds", 3)["repaired"]
    assert (sorted(repaired["folds"]), repaired["left_out"]) == ([10, 11, 12], 1)
    rows = [json.loads(line) for line in Path("out/data.jsonl").read_text().splitlines()]
    assert Counter(row["file"] for row in rows) == {"train.csv": 23, "test.tsv": 9, "more.csv": 1}
    assert ("test.tsv", 5, "=1+1", "none") in pick(rows, "file", "row", "text", "label")
    assert json.loads(Path("out/left-out.jsonl").read_text()) == {"file": "more.csv", "row": 2, "reason": "empty"}
    for pattern in "*.csv", "folds/*":
        written = sorted(Path("out").glob(pattern))
        again = audit(*written)
        assert (len(written), again["rows"], again["overlaps"]) == (3, 33, [])
        assert pick(again["classes"], "label", "rows") == [("none", 27), ("hope", 5), ("-1", 1)]
        assert any(b",'=1+1," in path.read_bytes() for path in written)
    run(*files, "--repair", "again", "--folds", 3)
    assert Path("again/data.jsonl").read_bytes() == Path("out/data.jsonl").read_bytes()


def test_the_page_shows_names_as_text_and_asks_for_nothing():
    name = write("<img src=x>.csv", HEADER, ("hello", "<script>\x1b[2J"))
    assert "\x1b" not in run(name, "--html", "page.html")
    run(name, "--html", "page.html")
    page = Path("page.html").read_text()
    assert "&lt;img src=x&gt;.csv" in page
    assert "&lt;script&gt;" in page
    assert [each for each in ("<script", "<img", "<link", "url(", "@import") if each in page] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv sub/../a.csv", "a.csv was given twice"),
        ("a.csv empty.csv", "empty.csv: The file is empty."),
        ("header.csv", "There is no comment to audit"),
        ("a.csv --text body", 'a.csv: There is no column "body"'),
        ("a.csv --label gold", 'a.csv: There is no column "gold"'),
        ("a.csv --text text --label text", "too many different values"),
        ("a.csv --repair sub", "sub has files in it"),
        ("a.csv --repair out --folds 4", "4 folds need at least 4 comments"),
        ("a.csv --html a.csv", "a.csv exists and is not an earlier audit"),
        ("a.csv --html none/page.html", "There is no folder none"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(arguments, message):
    write("a.csv", HEADER, *filler(3)), write("empty.csv"), write("header.csv", HEADER), write("sub/mine.csv", HEADER)
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    with pytest.raises(Refused, match=message):
        run(*arguments.split())
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_the_tamil_benchmark_leaks_until_it_is_repaired():
    train, dev, test = (real(f"corpora/homotransphobia/tam_3_{split}.tsv") for split in ("train", "dev", "test"))
    found = audit(train, dev, test, "--repair", "out")
    assert (str(test), str(train), 388) in pick(found["overlaps"], "file", "other", "exact")
    assert pick(found["files"], "rows") == [(2662,), (666,), (833,)]
    again = audit(*Path("out/folds").iterdir())
    assert (again["rows"], again["groups"], again["overlaps"]) == (4161, found["groups"], [])
    assert all(max(each["files"].values()) - min(each["files"].values()) <= 1 for each in again["classes"])


def test_all_of_homo_mex_dev_is_in_train():
    train, dev = (real(f"corpora/homo-mex/track_1_{split}.csv") for split in ("train", "dev"))
    assert (str(dev), str(train), 7000, 7000) in pick(audit(train, dev)["overlaps"], "file", "other", "rows", "exact")
