import json
import os
import subprocess
import sys

import pytest

from annotation.taxonomy import presets
from baselines.submissions import score_submission
from corpus.errors import Refused

ROWS = [
    ("1", "es", "test", "lgbt-phobic", ["gayphobia", "lesbophobia"]),
    ("2", "es", "test", "lgbt-phobic", None),
    ("3", "es", "test", "not-lgbt-phobic", ["not-lgbt-phobic"]),
    ("4", "es", "train", "not-lgbt-related", ["not-lgbt-related"]),
    ("5", "en", "test", "not-lgbt-related", ["not-lgbt-related"]),
]


@pytest.fixture
def gold(tmp_path):
    (task := tmp_path / "release/tasks/es/3").mkdir(parents=True)
    (task / "test.tsv").write_text(
        "category\ttext\tid\n" + "".join(f"{row[3]}\tsome words\t{row[0]}\n" for row in ROWS[:3])
    )
    names = "id", "language", "split", "label_3", "label_kinds"
    lines = (json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in ROWS)
    (tmp_path / "release/data.jsonl").write_text("".join(lines))
    (tmp_path / "release/manifest.json").write_text(f'{{"taxonomy": {presets()["homo-mex"].stored()}}}')
    return tmp_path / "release"


@pytest.fixture
def mark(gold, tmp_path):
    def scored(content, name="mine.csv", against=gold, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return score_submission(against, tmp_path / name, **options)

    return scored


@pytest.mark.parametrize(
    "content",
    [
        "id,label\n1,lgbt-phobic\n2,not-lgbt-phobic\n3,not-lgbt-phobic\n",
        "3\tNP\n1\tp\n2\tNP",
        "Label;ID\r\nLGBT+PHOBIC;1\r\nnp;2\r\nnp;3\r\n".encode("utf-16"),
        "\ufeff,id,prediction\n0,1.0,P\n1,2.0,NP\n2,3.0,NP\n",
        'id\ttext\tmy model\n1\t"some words\tP\n2\tmore, words\tNP\n3\twords\tNP\n',
        '{"id": 1, "label": "P"}\n{"id": 2, "label": "NP"}\n{"id": 3, "label": ["NP"]}\n',
        '[{"id": "1", "label": "P"}, {"id": "2", "label": "NP"}, {"id": "3", "label": "NP"}]',
    ],
    ids=range(7),
)
def test_a_submission_as_people_save_it(mark, gold, content):
    for against in (gold, gold / "tasks/es/3/test.tsv"):
        scores, items = mark(content, against=against).scores["es"]
        assert (items, scores.confusion) == (3, [[1, 1, 0], [0, 1, 0], [0, 0, 0]])


@pytest.mark.parametrize("first", ['"G,L"', "G,L", "\"['lesbophobia', 'gayphobia']\"", "l|g"])
def test_several_labels_or_none(mark, first):
    marks = mark(f"id,label\n1,{first}\n3,\n5,NR\n")
    assert marks.level.name == "kinds"
    assert {code: scores.accuracy for code, (scores, _) in marks.scores.items()} == {"en": 1, "es": 0.5, "all": 2 / 3}
    assert mark(f"id,label\n1,{first}\n2,T\n3,NP\n", level_name="3").scores["all"][0].macro_f1 == 1


def test_a_test_file_away_from_its_release(mark, gold, tmp_path):
    alone = (gold / "tasks/es/3/test.tsv").rename(tmp_path / "test.tsv")
    marks = mark("id,label\n1,LGBT-phobic\n2,lgbt-phobic\n3,lgbt-phobic", against=alone)
    assert marks.scores["all"][0].macro_f1 == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        ("1,P", {}, "no prediction for these ids: 2, 3"),
        ("1,P\n2,P\n3,P\n77,P", {}, "ids that release does not: 77"),
        ("1,P\n2,P\n2,NP\n3,P", {}, "more than once: 2"),
        ("1,P\n2,spam\n3,P", {}, "unknown labels: spam; the labels are lgbt-phobic,"),
        ("1,P\n2,\n3,P|NP", {}, "exactly one label, which these ids do not have: 2, 3"),
        ("1,P\n4,P", {}, "outside the test split.*: 4"),
        ("1,P\n3,NP", {"level_name": "kinds"}, "too coarse for kinds: lgbt-phobic"),
        ("1,P", {"level_name": "9"}, "no level 9; choose from 3, kinds"),
        ("1.5E+18,P", {}, "Line 2 .* spreadsheet"),
        ("", {}, "has no rows"),
    ],
)
def test_a_faulty_submission_is_told_its_fault(mark, rows, options, reason):
    with pytest.raises(Refused, match=reason):
        mark(f"id,label\n{rows}\n", **options)


def test_files_that_are_not_what_they_should_be(mark, tmp_path):
    with pytest.raises(Refused, match="needs the columns id and label"):
        mark("label\nP\nNP\nNP\n")
    with pytest.raises(Refused, match="not a release"):
        mark("id,label\n1,P", against=tmp_path)


def test_the_command_needs_no_home_and_no_heavy_library(gold, tmp_path):
    (tmp_path / "mine.csv").write_text("id,label\n4,NR\n")
    command = [sys.executable, "-X", "importtime", "-m", "mandram", "score", gold, tmp_path / "mine.csv"]
    environment = os.environ | {"MANDRAM_HOME": str(tmp_path / "home")}
    done = subprocess.run([*command, "--split", "train", "--json"], env=environment, capture_output=True, text=True)
    assert json.loads(done.stdout).items() >= {"macro_f1": 1, "items": 1, "level": "3"}.items()
    assert [name for name in ("django", "sklearn", "torch") if name in done.stderr] == []
    assert not (tmp_path / "home").exists()
