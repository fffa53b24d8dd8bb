import csv
import hashlib
import io
import json
from collections import Counter, defaultdict

import pytest

from annotation.queueing import hold_comment
from corpus.errors import Refused
from mandram import curation
from releases.export.packing import write_release
from tests.study import HD, HOPE, HT, NONE, files_of, rows_of, scrape, table

AWKWARD = '=1+1 அன்பு, "மேற்கோள்"\r\n\tஅடுத்த\u2028வரி 🏳️‍🌈'


def labelled(study, *rows):
    study.load(table(["text", "label"], *rows))


def test_text_is_exact_in_json_lines_and_no_formula_in_a_spreadsheet(study):
    labelled(study, [AWKWARD, HD], ["NA", NONE], ["-2", NONE])
    files = files_of(study.freeze())
    assert [json.loads(line)["text"] for line in files["data.jsonl"].splitlines()] == [AWKWARD, "NA", "-2"]
    sheet = csv.DictReader(io.StringIO(files["data.csv"].removeprefix("\ufeff"), newline=""))
    assert [row["text"] for row in sheet] == [f"'{AWKWARD}", "NA", "'-2"]


def test_each_level_has_what_was_agreed_on_it(study):
    study.vote_as({"sure": [HD] * 3, "how severe": [HD, HD, HT], "kind": [HOPE] * 3})
    study.add("not yet labelled")
    release = study.freeze()
    assert [(row["label_3"], row["label_5"], row["label_7"], row["rule"]) for row in rows_of(release)] == [
        ("homophobic", "homophobic", HD, "unanimous"),
        ("homophobic", "homophobic", None, "partial"),
        ("non-anti-lgbt", HOPE, HOPE, "unanimous"),
    ]
    assert release.summary["left_out"]["unfinished"] == 1
    assert "Only 2 of the 3 comments have a label at 7 classes." in release.summary["warnings"]


def test_a_three_class_corpus_has_no_finer_columns(study):
    labelled(study, ["one", "Homophobia"], ["two", "Non-anti-LGBT+ content"])
    release = study.freeze()
    assert [column for column in rows_of(release)[0] if "label" in column] == ["label_3"]
    assert release.summary["warnings"][0].startswith("There is no column for 5 classes or 7 classes")


def test_several_labels_are_a_list(make_study):
    study = make_study(taxonomy="homo-mex")
    study.load(table(["text", "L", "G", "B"], ["uno", 1, 1, 0], ["dos", 0, 1, 0]))
    assert [len(row["label_kinds"]) for row in rows_of(study.freeze())] == [2, 1]


def test_folds_are_stratified_and_keep_copies_together(study):
    texts = [f"remark number {number} about things" for number in range(50)]
    rows = [[text, HD if at < 10 else NONE] for at, text in enumerate(texts)]
    labelled(study, *rows, *([f"{text.upper()} bro 😀", label] for text, label in rows), ["rare", HT], ["rarer", HT])
    release = study.freeze(folds=5)
    data, folds = rows_of(release), defaultdict(set)
    for row in data[:100]:
        folds[row["text"].split()[2]].add(row["fold"])
    assert {len(each) for each in folds.values()} == {1}
    assert Counter(row["fold"] for row in data if row["label_7"] == HD) == dict.fromkeys(range(5), 4)
    assert release.summary["warnings"][:1] == ["At 3 classes, no comment is labelled Transphobic."]
    assert "At 7 classes, too rare to be in every fold: Homophobic threatening." in release.summary["warnings"]
    assert files_of(study.freeze(folds=5))["data.jsonl"] == files_of(release)["data.jsonl"]
    assert files_of(study.freeze(folds=5, seed=1))["data.jsonl"] != files_of(release)["data.jsonl"]


def test_rewordings_can_share_a_fold(study):
    sentence = "everyone deserves {} whoever they may love"
    labelled(study, [sentence.format("respect"), HOPE], [sentence.format("dignity"), HOPE], ["other", NONE])
    study.owner.post("releases/", folds=2, rewordings="on")
    study.finish_jobs()
    assert [release.summary["groups"] for release in (study.project.releases.get(), study.freeze())] == [2, 3]


def test_a_routed_copy_stands_for_its_set_and_nothing_names_anyone(study):
    study.load(scrape(("Ugfirst", "Quill", "super"), ("Ugsecond", "Marrow", "super"), ("Ugthird", "Quill", "other")))
    for person in study.annotators():
        person.label_all()
    release = study.freeze()
    assert [(row["text"], row["copies"]) for row in rows_of(release)] == [("super", 2), ("other", 1)]
    everything = "".join(files_of(release).values())
    assert [word for word in ("Ugfirst", "Quill", "study-0") if word in everything] == []


def test_later_votes_leave_a_release_alone_but_masks_and_holds_reach_it(study):
    people = study.vote_as({"about Quill": [HD] * 3, "second": [NONE] * 3, "third": [NONE] * 3})
    release = study.freeze()
    people[0].vote({"id": study.comment("third").pk}, HOPE)
    curation.mask_span(study.comment("about"), "Quill", "[NAME]")
    hold_comment(study.comment("second"), "a test")
    files = files_of(release)
    assert [(row["text"], row["label_7"]) for row in rows_of(release)] == [("about [NAME]", HD), ("third", NONE)]
    manifest = json.loads(files.pop("manifest.json"))
    assert [each["change"] for each in manifest["amendments"]] == ["masked", "withdrawn"]
    assert manifest["sha256"] == {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}


def test_refusals(study, tmp_path):
    with pytest.raises(Refused, match="nothing to release"):
        study.freeze()
    labelled(study, ["one", HD], ["two", NONE])
    with pytest.raises(Refused, match="5 folds"):
        study.freeze(folds=5)
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(Refused, match="has other files"):
        write_release(release := study.freeze(), tmp_path)
    assert (release.version, (tmp_path / "README.md").read_text()) == (1, "mine")


def test_comments_that_masking_made_alike_share_a_group(study):
    labelled(study, ["thanks Quill", NONE], ["thanks Marrow", NONE], ["other", HD])
    for name in ("Quill", "Marrow"):
        curation.mask_name(study.project, name)
    assert [row["group"] for row in rows_of(study.freeze())] == [str(study.comments()[at]["id"]) for at in (0, 0, 2)]
