from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from adjudication import sessions
from annotation.models import Vote
from annotation.rounds import raise_annotators
from corpus.errors import Refused
from tests.annotation.test_routing import check_slots, numbered, voters
from tests.study import HD, HOPE, HT, NONE, rows_of, table


def test_a_pilot_is_labelled_alone_and_the_rest_follows_on_resuming(study):
    study.add(*numbered(20))
    people = study.annotators()
    people[0].next()
    study.owner.post("rounds/", size=5)
    sample, *others = [person.label_all() for person in people]
    assert len(sample) == 5 and others == [sample, sample]
    assert study.owner.get("").context["step"] == "resume"
    study.owner.post("rounds/", round=study.project.rounds.get(kind="main").pk)
    assert [len(person.label_all()) for person in people] == [15] * 3
    assert voters() == dict.fromkeys(numbered(20), 3)
    assert "there are 0" in study.owner.post("rounds/", size=1).text


def test_a_relabel_keeps_the_old_votes_and_takes_over_only_when_it_is_finished(study):
    people = study.vote_as({"kind": [HOPE] * 3, "plain": [NONE] * 3, "unclear": [HD, HD, NONE], "severe": [HD, HT, HT]})
    study.add("untouched")
    study.owner.post("rounds/", scope="label:homophobic")
    assert [row["label_3"] for row in rows_of(study.freeze()) if row["text"] == "severe"] == ["homophobic"]
    for person in people:
        assert person.label_all(lambda text: HT) == ["unclear", "severe", "untouched"]
    assert (Vote.objects.filter(standing="counted").count(), study.alphas()["7"]) == (21, 1)
    release = study.freeze()
    assert [row["label_7"] for row in rows_of(release)] == [HOPE, NONE, HT, HT, HT]
    assert len(rows_of(release, "votes.jsonl")) == 15
    first = study.owner.get("rounds/").context["rows"][0]
    assert (first["round"].name, first["size"], first["alphas"][0]["alpha"] < 1) == ("Main round", 5, True)


def test_whoever_downloads_a_release_has_seen_its_votes(study):
    study.vote_as({"kind": [HOPE] * 3, "plain": [NONE] * 3})
    study.freeze()
    reader, other = study.person("reader", "coordinator"), study.person("other", "coordinator")
    for _ in range(2):
        assert reader.get("releases/1/download/").getvalue()
    study.owner.post("rounds/", scope="label:hope-speech")
    study.add("unseen")
    assert (other.label_all(), reader.label_all()) == (["kind", "unseen"], ["unseen"])


def test_imported_labels_and_open_disputes_can_be_labelled_again(study):
    people = study.vote_as({"decided": [HD, HD, NONE], "open": [HD, HD, HT], "agreed": [NONE] * 3})
    sessions.decide(study.session(size=1), 0, study.owner.member, [HD])
    study.load(table(["text", "label"], ["imported", "Homophobia"]))
    study.owner.post("rounds/", scope="disputed")
    study.owner.post("rounds/", scope=f"round:{study.project.rounds.get(kind='imported').pk}")
    assert sorted(people[0].label_all()) == ["imported", "open"]


def test_priorities(study):
    study.add(*numbered(9), "urgent one", "urgent two")
    early, late, _ = study.annotators()
    early.next()
    study.owner.post("comments/?q=urgent", action="first", all="")
    assert early.label_all()[3:5] == ["urgent one", "urgent two"]
    study.owner.post("comments/", action="normal", id=study.comment("urgent one").pk)
    assert late.label_all() == ["urgent two", *numbered(9), "urgent one"]


def test_raising_the_number_of_annotators_reopens_every_comment(study):
    people = study.vote_as({"agreed": [HOPE] * 3, "decided": [HD, HD, HT]})
    sessions.decide(study.session(), 0, study.owner.member, [HD])
    study.add("plain")
    raise_annotators(study.project, 4)
    check_slots()
    assert study.progress()[0].short_of_readers == 3
    study.add("later")
    for person in [*people, study.person("fourth"), study.person("fifth")]:
        person.label_all()
    assert voters() == dict.fromkeys(["agreed", "decided", "plain", "later"], 4)
    study.project.refresh_from_db()
    with pytest.raises(Refused, match="can only rise"):
        raise_annotators(study.project, 3)


def test_pace_and_time_to_finish(study):
    study.add(*numbered(10))
    study.person("steady").label_all()
    Vote.objects.update(created=timezone.now() - timedelta(days=1.99))
    [row] = study.owner.get("progress/").context["rows"]
    assert (round(row.pace), row.days_left) == (5, 4)
    assert Counter(voters().values()) == {1: 10}
