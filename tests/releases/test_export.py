import csv
import json
import re
from datetime import timedelta

import pytest
import yaml
from django.test import Client
from django.utils import timezone

from adjudication import sessions
from adjudication.decisions import add_to_guidelines
from adjudication.models import Decision
from annotation.quality import set_aside
from annotation.queueing import hold_comment
from corpus.errors import Refused
from mandram import curation
from releases.export.packing import write_release
from releases.models import Share
from releases.statement import save_statement
from tests.study import COUNTER, HD, HOPE, HT, NONE, TD, files_of, rows_of, scrape, table

AWKWARD = ['"starts with a quote', "=1+1", "NA", 'அன்பு,\t"மேற்கோள்"\r\nவரி\u2028🏳️‍🌈', "2020"]
VOTES = {
    **{text: [NONE] * 3 for text in AWKWARD},
    **{f"slur number {number}": [HD] * 3 for number in range(10)},
    "how severe": [HD, HD, HT],
    "nobody agrees": [HD, TD, NONE],
    "hope or not": [HOPE, COUNTER, HD],
}
STATEMENT = {"authors": "Quill, Ada\nThe Marrow Group", "licence": "cc-by-4.0", "url": "https://example.org/corpus"}


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))


@pytest.mark.sqlite_only
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("taxonomy", ["homotransphobia", "homo-mex"])
def test_researchers_tools_load_it(make_study, tmp_path, offline, taxonomy):
    import datasets
    import mlcroissant
    import pandas

    study, out = make_study(taxonomy=taxonomy), tmp_path / "out"
    if taxonomy == "homo-mex":
        study.load(table(["text", "L", "G"], *([f"texto {n}", n % 2, 1] for n in range(20))))
    else:
        study.vote_as(VOTES)
    save_statement(study.project, STATEMENT)
    release = study.freeze(split="60,20,20", context=True)
    write_release(release, out)
    rows = rows_of(release)
    label = [name for name in rows[0] if name.startswith("label_")][-1]
    expected = [(row["id"], row["text"], row[label]) for row in rows]

    frame = pandas.read_json(out / "data.jsonl", lines=True, dtype=False)
    assert list(zip(frame["id"], frame["text"], strict=True)) == [each[:2] for each in expected]
    splits = datasets.load_dataset(str(out), cache_dir=tmp_path / "cache")
    assert list(splits) == ["train", "validation", "test"]
    loaded = sorted((row for part in splits.values() for row in part), key=lambda row: int(row["id"]))
    assert [(row["id"], row["text"], row[label]) for row in loaded] == expected
    if taxonomy != "homo-mex":
        assert loaded[-1]["shares_7"][HT] == 0.3333
        assert len(datasets.load_dataset(str(out), "votes", cache_dir=tmp_path / "cache")["train"]) == 3 * len(VOTES)

    described = mlcroissant.Dataset(out / "croissant.json")
    assert (described.metadata.issues.errors, described.metadata.issues.warnings) == (set(), set())
    assert [each["comments/text"].decode() for each in described.records("comments")] == [row["text"] for row in rows]

    tasks = sorted(out.glob("tasks/all/*"))[0]
    parts = {
        path.stem: pandas.read_csv(path, sep="\t", dtype=str, keep_default_na=False) for path in tasks.glob("*.tsv")
    }
    unlabelled = parts.pop("test_unlabelled")
    assert unlabelled.equals(parts["test"][["id", "text"]])
    texts = {pk: text for part in parts.values() for pk, text in zip(part["id"], part["text"], strict=True)}
    assert texts == {row["id"]: re.sub("^=", "'=", " ".join(row["text"].split())) for row in rows}

    curation.erase(study.project, curation.plan_erasure(study.project, [int(rows[0]["id"])]))
    write_release(release, out)
    assert sum(map(len, datasets.load_dataset(str(out), cache_dir=tmp_path / "cache").values())) == len(rows) - 1


def votes_by_text(release):
    texts = {row["id"]: row["text"] for name in ("data", "unresolved") for row in rows_of(release, f"{name}.jsonl")}
    people = {}
    for vote in rows_of(release, "votes.jsonl"):
        cast = (texts[vote["id"]], vote["labels"], vote["independent"], vote["set_aside"])
        people.setdefault(vote["annotator"], []).append(cast)
    return sorted(people.values())


def test_it_imports_into_a_new_project_with_the_same_labels_votes_and_alpha(make_study, tmp_path):
    study, copy = (make_study(name, languages=["en", "ta"]) for name in ("study", "copy"))
    votes = {f"this is {text}": cast for text, cast in VOTES.items() if text not in AWKWARD}
    people = study.vote_as(votes)
    curation.set_language(study.project, study.project.comments.filter(text__contains="number 1"), "ta")
    sessions.decide(study.session(), 0, study.owner.member, [HD], "")
    set_aside(people[0].member)
    study.person("late").label_all(lambda text: votes[text][0])
    study.comment("number 2").tasks.get().votes.filter(member=people[1].member).update(blind=False)
    study.comment("number 2").tasks.update(blind_pattern=f"{HD}|{HD}")
    write_release(release := study.freeze(), tmp_path / "corpus.zip")

    report = copy.load(tmp_path / "corpus.zip")
    again = copy.freeze()
    kept = ("text", "language", "label_3", "label_5", "label_7", "shares_7")
    assert report["imported"] == len(votes)
    assert [[row[name] for name in kept] for row in rows_of(again)] == [
        [row[name] for name in kept] for row in rows_of(release)
    ]
    assert votes_by_text(again) == votes_by_text(release)
    assert again.summary["agreement"] == release.summary["agreement"]
    assert copy.alphas() == study.alphas() and 0 < copy.alphas()["7"] < 1
    assert copy.load(tmp_path / "corpus.zip")["repeated"] == len(votes)


@pytest.mark.parametrize("name", ["data.jsonl", "data.csv"])
def test_one_data_file_imports_with_its_finest_labels(make_study, tmp_path, name):
    study, copy = make_study(), make_study("copy")
    study.vote_as(VOTES)
    write_release(release := study.freeze(), tmp_path)
    assert "import the whole release" in copy.load(tmp_path / name)["files"][0]["warnings"][0]
    ours, theirs = (
        [(row["text"], row["label_5"], row["label_7"]) for row in rows_of(each)] for each in (release, copy.freeze())
    )
    assert ours == theirs


def test_the_card_has_only_what_was_measured_or_answered(study):
    study.vote_as(VOTES)
    assert files_of(study.freeze())["README.md"].count("*Not stated.*") == 12
    answers = STATEMENT | {"title": "A: <b>#1</b> {corpus}", "purpose": "[To](http://x) see\n---\n# why"}
    assert study.owner.post("releases/statement/", **answers).status_code == 302
    files = files_of(study.freeze())
    header, card = files["README.md"].split("---\n", 2)[1:]
    assert yaml.safe_load(header)["pretty_name"] == yaml.safe_load(files["CITATION.cff"])["title"] == answers["title"]
    assert yaml.safe_load(files["CITATION.cff"])["authors"] == [
        {"family-names": "Quill", "given-names": "Ada"},
        {"name": "The Marrow Group"},
    ]
    assert "\\[To\\](http://x) see" in card and "\n# why" not in card and "\n---\n" not in card and "<b>" not in card
    assert len(re.findall(r"\*\*Table [1-6]\. ", card)) == 6
    assert "| Homophobic | 11 |" in card and f"| All | 7 classes | {study.alphas()['7']:.3f} |" in card
    assert files_of(study.project.releases.get(version=1))["README.md"].count("*Not stated.*") == 12
    with pytest.raises(Refused, match="no question autors"):
        save_statement(study.project, {"autors": "x"})


def test_the_ids_only_variant_shares_nothing_with_the_text_one(study, tmp_path):
    comments = [(f"Ug{number:03}", "Quill", f"words number {number}") for number in range(12)]
    study.load(scrape(*comments))
    study.add("words without an id")
    for person in study.annotators():
        person.label_all()
    release = study.freeze()
    curation.erase(study.project, curation.plan_erasure(study.project, origin_ids=["Ug003"]))
    write_release(release, tmp_path)
    assert write_release(release, tmp_path, ids_only=True) == 11
    files = {path.name: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    rows = [json.loads(line) for line in files["data.jsonl"].splitlines()]
    assert set(rows[0]) == {"source_id", "platform", "language", "fold", "split", "label_3", "label_5", "label_7"}
    ids = [row["source_id"] for row in rows]
    assert ids != sorted(ids) == [cid for cid, *_ in comments if cid != "Ug003"] and rows[0]["platform"] == "youtube"
    everything = "".join(files.values())
    assert [word for word in ("words number", "annotator-", '"id"', "Ug003") if word in everything] == []
    assert "Ug0" not in "".join(files_of(release).values())


def test_a_long_id_stays_whole_in_a_spreadsheet_and_no_id_is_refused(make_study):
    study, bare = make_study(), make_study("bare")
    study.load(table(["id", "text", "label"], ["1500000000000000123", "one", HD], ["7", "two", NONE]))
    sheet = csv.reader(files_of(study.freeze(), ids_only=True)["data.csv"].splitlines()[1:])
    assert sorted(row[0] for row in sheet) == ["'1500000000000000123", "7"]
    bare.load(table(["text", "label"], ["one", HD], ["two", NONE]))
    bare.freeze()
    assert "has no ids-only variant" in bare.owner.get("releases/1/download/", ids="").text


def test_a_link_asks_for_the_terms_records_who_accepted_and_can_end(study):
    study.load(table(["id", "text", "label"], ["a", "one", HD], ["b", "two", NONE]))
    study.freeze()

    def link(**form):
        study.owner.post("releases/1/sharing/", note="A lab", days=3, **form)
        page = study.owner.get("releases/1/sharing/").text
        assert "/share/" not in study.owner.get("releases/1/sharing/").text
        return re.search(r"/share/[\w-]+/", page)[0]

    path, visitor = link(), Client()
    person = {"name": "Ada Quill", "email": "ada@example.org"}
    assert "will not try to identify" in visitor.get(path).text and path.split("/")[2] not in str(
        Share.objects.values()
    )
    assert "must be accepted" in visitor.post(path, person).text and not Share.objects.get().downloads.exists()
    assert b"votes.jsonl" in visitor.post(path, person | {"accept": "on"}).getvalue()
    other = link(ids_only="on")
    assert b"votes.jsonl" not in visitor.post(other, person | {"accept": "on"}).getvalue()
    assert "ada@example.org" in study.owner.get("releases/1/sharing/").text
    assert study.owner.post("privacy/erase/", origin_id="a").text.count("ada@example.org") == 1

    study.owner.post("releases/1/sharing/", revoke=Share.objects.get(ids_only=False).pk)
    Share.objects.filter(ids_only=True).update(expires=timezone.now() - timedelta(seconds=1))
    for dead in (path, other, "/share/guess/"):
        assert visitor.post(dead, person | {"accept": "on"}).status_code == 404


def test_only_an_earlier_release_is_written_over(study, tmp_path):
    study.load(table(["text", "label"], ["one", HD], ["two", NONE]))
    release = study.freeze()
    (tmp_path / "mine.zip").write_text("mine")
    (tmp_path / "manifest.json").write_text('{"name": "some other program"}')
    for out in (tmp_path, tmp_path / "mine.zip"):
        with pytest.raises(Refused, match="other file"):
            write_release(release, out)
    written = [write_release(release, tmp_path / "new.zip") and (tmp_path / "new.zip").read_bytes() for _ in range(2)]
    assert written[0] == written[1]


def test_a_held_example_and_a_masked_name_in_a_reason_leave_every_file(study):
    study.vote_as({"he lives by the old mill": [HD, HD, HT], "one": [NONE] * 3, "two": [HD] * 3})
    sessions.decide(study.session(), 0, study.owner.member, [HD], "")
    add_to_guidelines(Decision.objects.get())
    study.add("elsewhere", name="other.csv")
    curation.exclude_source(study.comment("elsewhere").source, "at the wish of quillon")
    everything = "".join(files_of(release := study.freeze()).values())
    assert everything.count("old mill") > 3 and "quillon" in everything
    hold_comment(study.comment("mill"), "a test")
    curation.mask_name(study.project, "quillon")
    assert not re.search("old mill|quillon", "".join(files_of(release).values()))
