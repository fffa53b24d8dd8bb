"""The public corpora and scrapes, through the whole import."""

import json
import re
from collections import Counter

import pytest
from click.testing import CliRunner

from annotation.taxonomy import from_names
from baselines.runs import result_rows, start_suite
from corpus.jobs import finish_job
from mandram.cli import mandram
from releases.export.packing import write_release
from tests.data import real


def test_the_founding_papers_scraper(study):
    report = study.load(real("scrapes/youtube-comment-scraper.csv"))
    assert (report["read"], report["imported"], report["skipped"]) == (4061, 4057, 4)
    assert report["held"] < 0.02 * 4057
    comments = study.comments()
    ids = {comment["source_id"]: comment["id"] for comment in comments}
    replies = [comment for comment in comments if "." in comment["source_id"]]
    assert all(reply["parent_id"] == ids.get(reply["source_id"].split(".")[0]) for reply in replies)
    assert sum(bool(reply["parent_id"]) for reply in replies) == report["replies"] > 1780
    assert study.load(real("scrapes/youtube-comment-scraper.csv"))["repeated"] == 4057


@pytest.mark.sqlite_only
@pytest.mark.long
def test_the_tamil_benchmark_scores_without_its_leak(study):
    assert study.load(*sorted(real("corpora/homotransphobia").glob("tam_*")))["imported"] == 4161
    rows = result_rows(finish_job(start_suite(study.freeze(folds=5))))
    assert {(row["level"], row["model"]): row["macro_f1"] for row in rows} == {
        ("3", "majority"): pytest.approx(0.29, abs=0.005),
        ("3", "default"): pytest.approx(0.75, abs=0.035),
    }


@pytest.mark.sqlite_only
def test_the_founding_corpus_has_its_classes_and_is_released_with_no_contact_number_or_leak(study, tmp_path):
    for path in sorted(real("corpora/homotransphobia").iterdir()):
        study.load(path)
    labels = Counter(study.project.comments.values_list("tasks__given", flat=True))
    assert labels == {"homophobic": 1464, "transphobic": 430, "non-anti-lgbt": 13247}
    numbers = [found for text in study.texts() for found in re.findall(r"(?<!\d)[6-9](?:[ -]?\d){9}(?!\d)", text)]
    assert [number for number in numbers if len(set(number)) > 3] == []
    write_release(study.freeze(folds=5), tmp_path)
    splits = [str(tmp_path / f"tasks/all/3/{part}.tsv") for part in ("train", "dev", "test")]
    audited = json.loads(CliRunner().invoke(mandram, ["audit", *splits, "--json"]).stdout)
    assert (audited["rows"], audited["overlaps"], audited["clean"]) == (15141, [], True)


@pytest.mark.parametrize(
    ("name", "taxonomy", "rows"),
    [
        ("homo-mex/track_1_train.csv", "homo-mex", 8800),
        pytest.param("homo-mex/track_1_dev.csv", "homo-mex", 7000, marks=pytest.mark.long),
        ("homo-mex/track_2_train.csv", "homo-mex", 1071),
        ("homo-mex/track_3_train.csv", "homo-mex-lyrics", 984),
        pytest.param("hope/english_hope_train.csv", "hope", 22762, marks=pytest.mark.long),
        ("hope/english_hope_dev.csv", "hope", 2843),
        ("hope/spanish.csv", "hope", 1650),
    ],
)
@pytest.mark.sqlite_only
def test_a_labelled_corpus_imports_whole(make_study, name, taxonomy, rows):
    study = make_study(taxonomy=taxonomy)
    report = study.load(real(f"corpora/{name}"))
    assert report["read"] == report["imported"] == study.project.comments.filter(labelled=True).count() == rows
    assert report["held"] < 0.02 * rows


@pytest.mark.parametrize(
    ("name", "labels", "comments", "alpha"),
    [
        ("uli-tamil.csv", "0,1", 1135, 0.5047),
        ("uli-english.csv", "0,1", 1107, 0.4036),
        ("hatecheck.csv", "hateful,non-hateful", 3901, 0.9285),
        ("convabuse.csv", "1,0,-1,-2,-3", 4185, 0.4374),
    ],
)
@pytest.mark.sqlite_only
def test_votes_import_whole_and_give_the_published_alpha(make_study, name, labels, comments, alpha):
    study = make_study(taxonomy=from_names(labels.split(",")))
    report = study.load(real(f"votes/{name}"))
    assert (report["imported"], len(study.comments())) == (report["read"], comments)
    assert [round(each, 4) for each in study.alphas().values()] == [alpha]
    if name == "convabuse.csv":
        assert round(study.alphas(metric="ordinal")["5"], 4) == 0.6598
