import json
import threading
from collections import Counter, defaultdict

import pytest
from click.testing import CliRunner
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test.utils import CaptureQueriesContext

from adjudication import sessions
from annotation.models import Labeller
from annotation.queueing import hold_comment
from corpus.errors import Refused
from corpus.sql import fetch
from mandram import curation
from mandram.cli import mandram
from releases import gathering
from releases.checklist import checklist
from releases.comparing import Comparison
from releases.export.packing import write_release
from releases.files import count_labelled
from releases.options import Options
from releases.tables import loss_table
from tests.study import HD, HOPE, HT, NONE, TD, files_of, rows_of, scrape, table


def remarks(numbers):
    return table(["text", "label"], *([f"remark {number}", HD if number % 5 == 0 else NONE] for number in numbers))


def places(release):
    return {row["text"]: (row["fold"], row["split"]) for row in rows_of(release)}


def test_the_splits_have_their_shares_of_every_class(study):
    study.load(remarks(range(100)))
    sizes = Counter((row["split"], row["label_7"]) for row in rows_of(study.freeze(split="70/10/20")))
    assert [sizes[part, label] for label in (HD, NONE) for part in ("train", "dev", "test")] == [14, 2, 4, 56, 8, 16]


@pytest.mark.parametrize("split", ["80,10", "80,10,20", "0,50,50", "a,b,c", "110,-5,-5", "0.8,0.1,0.1"])
def test_a_bad_split_is_refused(split):
    with pytest.raises(Refused, match="add up to 100"):
        Options(split=split)


def test_a_later_version_keeps_earlier_comments_in_place_even_after_they_missed_one(study):
    study.load(remarks(range(40)))
    first = places(study.freeze(folds=5))
    for number in range(1, 10):
        hold_comment(study.project.comments.get(text=f"remark {number}"), "a test")
    study.load(remarks(range(40, 70)))
    study.freeze(folds=5)
    for comment in study.project.comments.filter(state="held"):
        curation.clear_comment(comment)
    last = study.freeze(folds=5)
    assert first.items() < places(last).items() and last.summary["moved"] == 0


def test_when_a_new_copy_joins_two_groups_the_smaller_moves_and_is_listed(study):
    start = "alpha beta gamma delta epsilon zeta eta theta"
    texts = [start, start.upper(), f"{start} iota kappa"]
    study.load(table(["text", "label"], *([text, NONE] for text in texts), ["other", HD], ["another", HD]))
    old = study.freeze(split="100,0,0")
    before = [places(old)[text][0] for text in texts]
    assert before[0] == before[1] != before[2]
    study.load(table(["text", "label"], [f"{start} iota", NONE]))
    new = study.freeze(split="100,0,0")
    assert {places(new)[text][0] for text in texts} == {before[0]}
    moved = str(study.project.comments.get(text=texts[2]).pk)
    moves = json.loads(files_of(new)["manifest.json"])["moves"]
    assert moves == [{"id": moved, "of": "fold", "from": before[2], "to": before[0]}]
    assert Comparison(old, new).counts == {"added": 1, "removed": 0, "label": 0, "language": 0, "fold": 1, "split": 0}


def threaded(study):
    rows = [
        [f"t{thread}" + f".{at}" * bool(at), f"t{thread}" * bool(at), f"v{thread % 3}", f"says {thread} {at}", NONE]
        for thread in range(9)
        for at in range(4)
    ]
    study.load(table(["id", "parent_id", "video_id", "text", "label"], *rows))


@pytest.mark.parametrize(("options", "apart"), [({"context": True}, 9), ({"together": "videos"}, 3)])
def test_threads_or_videos_stay_together(study, options, apart):
    threaded(study)
    found = defaultdict(set)
    for row in rows_of(study.freeze(folds=3, **options)):
        found[int(row["text"].split()[1]) % apart].add((row["fold"], row["split"], row["group"]))
    assert [len(each) for each in found.values()] == [1] * apart
    with pytest.raises(Refused, match="keeping whole videos together leaves 3"):
        study.freeze(folds=4, together="videos")


def test_context_is_frozen_but_erasure_reaches_it(study):
    study.load(scrape(("Uga", "Quill", "first"), ("Uga.b", "Marrow", "second"), ("Ugc", "Quill", "alone")))
    for person, first in zip(study.annotators(), (HD, HD, NONE), strict=True):
        person.label_all(lambda text, first=first: first if text == "first" else NONE)
    release = study.freeze(context=True)
    assert [(row["text"], row["context"]) for row in rows_of(release)] == [("second", ["first"]), ("alone", [])]
    release.items.filter(fold=None).delete()
    plan = curation.plan_erasure(study.project, origin_ids=["Uga"])
    assert plan.releases == [1]
    curation.erase(study.project, plan)
    assert rows_of(release)[0]["context"] == []
    assert json.loads(files_of(release)["manifest.json"])["amendments"][0]["change"] == "context"


def test_the_same_data_gives_the_same_bytes_and_other_data_other_pseudonyms(study):
    def voted(numbers):
        return table(["text", *"abcdefgh"], *([f"remark {n}", *[NONE] * n, *[HOPE] * (8 - n)] for n in numbers))

    def hopeful(release):
        votes = Counter(row["annotator"] for row in rows_of(release, "votes.jsonl") if row["labels"] == [HOPE])
        return [name for name, _ in votes.most_common()]

    study.load(voted(range(8)), votes=list("abcdefgh"))
    first, second = study.freeze(), study.freeze()
    files, again = files_of(first), files_of(second)
    assert files_of(first) == files
    assert {name for name in files if files[name] != again[name]} == {
        *("README.md", "CITATION.cff", "croissant.json", "manifest.json")
    }
    study.load(voted([8]), votes=list("abcdefgh"))
    assert hopeful(study.freeze()) != hopeful(first)


def test_the_bytes_do_not_depend_on_the_order_in_which_a_database_keeps_keys(make_study):
    def reverse(value):
        if isinstance(value, dict):
            return {key: reverse(value[key]) for key in reversed(value)}
        return list(map(reverse, value)) if isinstance(value, list) else value

    study = make_study(languages=["en", "ta"])
    study.vote_as({"this is a lovely song": [HOPE] * 3, "அனைவரும் சமம்": [NONE] * 3})
    study.load(remarks(range(20)), language="en")
    files = files_of(release := study.freeze())
    release.summary = reverse(release.summary)
    release.save()
    assert files_of(release) == files


def test_a_vote_cast_during_the_read_is_wholly_outside_the_release(study, monkeypatch):
    people = study.vote_as({"one": [HD] * 3, "two": [NONE] * 3})
    read_votes = gathering.Votes

    def correct():
        assert people[0].vote({"id": study.comment("one").pk}, HOPE).status_code == 200
        connection.close()

    def after_a_correction(*arguments):
        (other := threading.Thread(target=correct)).start()
        other.join()
        return read_votes(*arguments)

    monkeypatch.setattr(gathering, "Votes", after_a_correction)
    release = study.freeze()
    assert study.comment("one").tasks.get().pattern.count(HOPE) == 1
    assert (rows_of(release)[0]["label_7"], rows_of(release)[0]["shares_7"]) == (HD, {HD: 1})


def test_every_comment_is_released_or_accounted_for(make_study):
    study = make_study(languages=["en"])
    votes = {"this is fine": [NONE] * 3, "this is kind": [HOPE] * 3, "this is not clear": [HD, TD, NONE]}
    study.vote_as(votes | {"this will be held": [NONE] * 3, "this will be erased": [NONE] * 3})
    study.load(table(["id", "text"], [1, "this is fine"], [2, "this is waiting"], [3, "இது வேறு மொழி"], [4, ""]))
    hold_comment(study.comment("held"), "a test")
    curation.erase(study.project, curation.plan_erasure(study.project, [study.comment("erased").pk]))
    assert dict(loss_table(study.freeze()).rows) == {
        "Rows in the files": 9,
        "Empty, retweets or adverts": -1,
        "Comments imported": 8,
        "Erased on request": -1,
        "Held for possible personal data": -1,
        "In another language": -1,
        "Exact copies, labelled once": -1,
        "Not yet fully labelled": -1,
        "Disputed on every level": -1,
        "Released with a label": 2,
    }


def test_the_checklist_finds_each_thing_and_follows_decisions(study):
    study.vote_as({"so good": [HOPE] * 3, "So good!": [NONE] * 3, "split": [HD, HD, NONE], "gone": [HT, HD, TD]})
    study.load(table(["text", "label"], ["a slur", HD], ["A SLUR", "homophobic"], ["plain", NONE]))
    study.add("waiting")
    hold_comment(study.comment("gone"), "a test")

    def findings():
        return {check.name: " ".join(check.findings) for check in checklist(study.project, 2)[1]}

    found = findings()
    assert [found[name].partition(",")[0] for name in ("disputes", "unfinished", "held", "conflicts")] == [
        "1 comment is in dispute",
        "1 comment is unfinished",
        "1 comment is held for review",
        "1 set of copies has conflicting labels.",
    ]
    assert "0.43 at 3 classes" in found["alpha"]
    assert "At 3 classes, too rare to be in every fold: Homophobic." in found["rare"]
    sessions.decide(study.session(), 0, study.owner.member, [HD], "")
    assert not findings()["disputes"] and "At 3 classes, too rare" not in findings()["rare"]
    assert found["conflicts"] in study.freeze().summary["warnings"]


def test_two_versions_are_compared(study):
    people = study.vote_as({"stays": [NONE] * 3, "changes": [HD] * 3, "goes": [HOPE] * 3})
    study.freeze()
    for person in people:
        person.vote({"id": study.comment("changes").pk}, HT)
    hold_comment(study.comment("goes"), "a test")
    study.load(table(["text", "label"], ["comes", HD]))
    study.freeze()
    changes = study.owner.get("releases/compare/", old=1, new=2, download="").getvalue().decode().splitlines()
    assert [line.partition(",")[2] for line in changes[1:]] == [f"label,{HD},{HT}", f"removed,{HOPE},", f"added,,{HD}"]
    page = study.owner.get("releases/compare/", old=1, new=2).text
    assert "Homophobic derogation → Homophobic threatening" in page and "goes</p>" not in page

    address, pages = "/api/v1/projects/study/releases/2/changes/?since=1&limit=1", []
    while address:
        pages.append(found := study.owner.client.get(address).json())
        address = found["next"]
    assert [[row["change"] for row in each["results"]] for each in pages] == [["label"], ["removed"], ["added"], []]


def test_a_releases_counts_leave_out_what_has_since_been_withdrawn(study):
    study.load(remarks(range(10)))
    release = study.freeze()
    hold_comment(study.comment("remark 5"), "a test")
    sizes = Counter()
    for stratum, size in count_labelled(release).items():
        sizes[stratum.choice] += size
    assert sizes == {HD: 1, NONE: 8}
    counts = dict(study.owner.get("releases/1/").context["counts"])
    assert Counter(counts) == Counter(row["split"].title() for row in rows_of(release)) + Counter(Comments=9)
    assert "9 labelled" in (card := files_of(release)["README.md"]) and "10 were frozen" in card


def test_a_newcomers_background_cannot_be_read_from_two_versions(study):
    def answer(people, community):
        Labeller.objects.filter(member__in=[each.member for each in people]).update(background={"community": community})

    study.load(remarks(range(4)))
    people = study.annotators(9)
    answer(people[:3], "yes")
    counts = [study.freeze().summary["background"]["counts"]]
    for more in (people[3:4], people[4:6]):
        answer(more, "yes")
        counts.append(study.freeze().summary["background"]["counts"])
    assert [[size for *_, size in each] for each in counts] == [[3], [3], [6]]


def test_a_release_frozen_before_there_were_splits_opens_whole(study):
    study.load(remarks(range(20)))
    release = study.freeze(folds=5)
    before = [(row["id"], row["label_7"], row["fold"]) for row in rows_of(release)]
    kept = ("items", "groups", "rules", "levels", "warnings", "left_out", "exclusions", "agreement")
    old = {name: release.summary[name] for name in (*kept, "agreement_with_votes_set_aside")}
    release.summary = old | {"rewordings": False, "consensus": {"agreeing": "all", "imported_votes": "unanimous"}}
    release.save()
    release.items.update(split="")
    MigrationExecutor(connection).migrate([("releases", "0002_splits_and_sharing")])
    (executor := MigrationExecutor(connection)).migrate(executor.loader.graph.leaf_nodes())
    tally = release.tally
    release.refresh_from_db()
    assert release.tally == tally and sum(row[-1] for row in tally) == 20
    rows = rows_of(release)
    assert [(row["id"], row["label_7"], row["fold"]) for row in rows] == before
    assert Counter(row["split"] for row in rows) == release.summary["splits"] == {"train": 12, "dev": 4, "test": 4}
    assert [study.owner.get(page).status_code for page in ("releases/", "releases/1/")] == [200, 200]
    study.load(remarks([20]))
    assert +Counter(Comparison(release, study.freeze(folds=5, split="60,20,20")).counts) == {"added": 1}


def test_a_text_is_never_one_splits_item_and_anothers_context(study):
    parents = [[f"p{n}", "", "the very same words", ""] for n in range(6)]
    replies = [[f"r{n}", f"p{n}", f"reply {n}", NONE] for n in range(6)]
    others = [[f"o{n}", "", text, NONE] for n, text in enumerate(["the very same words", "other", "another"])]
    study.load(table(["id", "parent_id", "text", "label"], *parents, *replies, *others))
    rows = [
        row for row in rows_of(study.freeze(context=True)) if "the very same words" in [row["text"], *row["context"]]
    ]
    assert len(rows) == 7 and len({(row["group"], row["fold"], row["split"]) for row in rows}) == 1


def test_asking_for_context_keeps_the_folds_and_a_fresh_deal_is_announced(study):
    study.load(remarks(range(30)))
    assert places(study.freeze(folds=3)) == places(kept := study.freeze(folds=3, context=True))
    assert ["dealt afresh" in str(each.summary["warnings"]) for each in (kept, study.freeze(folds=4))] == [False, True]


def test_two_votes_that_agree_are_too_few_and_not_a_dispute(study):
    study.load(table(["text", "a", "b"], ["one", HD, HD], ["two", HD, NONE]), votes=["a", "b"])
    found = {check.name: check.findings[0][:25] for check in checklist(study.project, 2)[1] if check.findings}
    assert (found["few votes"], found["disputes"]) == ("1 comment is short of thr", "1 comment is in dispute, ")
    with pytest.raises(Refused, match="choose another rule"):
        study.freeze()
    study.load(remarks(range(2)))
    assert [study.freeze().summary["left_out"][why] for why in ("few votes", "unresolved")] == [1, 1]


def test_a_language_that_would_lose_a_branch_has_no_task_files_on_that_level(make_study):
    study = make_study(languages=["en", "ta"])
    study.load(table(["text", "label"], ["one", HD], ["two", NONE]), language="en")
    study.load(table(["text", "label"], ["three", "homophobic"], ["four", NONE]), language="ta")
    folders = {name.rpartition("/")[0] for name in files_of(study.freeze()) if name.startswith("tasks/")}
    assert folders == {"tasks/en/3", "tasks/en/5", "tasks/en/7", "tasks/ta/3", "tasks/ta/5"}


def test_a_releases_own_splits_are_audited_on_one_level(study, tmp_path):
    study.load(remarks(range(20)))
    write_release(study.freeze(), tmp_path)
    for name in ("splits/train.jsonl", "data.csv"):
        report = CliRunner().invoke(mandram, ["audit", str(tmp_path / name)]).stdout
        assert "non-anti-lgbt" in report and NONE not in report


@pytest.mark.sqlite_only
def test_the_checklist_finds_copies_without_reading_every_comment(study):
    study.load(table(["text", "label"], ["the same words", HD], ["The same words!", NONE], ["others", NONE]))
    with CaptureQueriesContext(connection) as queries:
        assert [len(check.groups) for check in checklist(study.project, 2)[1] if check.name == "conflicts"] == [1]
    steps = [row[-1] for each in queries for row in fetch("EXPLAIN QUERY PLAN " + each["sql"])]
    assert [step for step in steps if step.startswith(("SCAN corpus_comment", "SCAN t"))] == []
