import csv
import io
import json

import pytest

from annotation.models import Assignment, Flag, Labeller, Vote
from annotation.quality import work_records
from annotation.rounds import raise_annotators
from mandram import curation
from tests.annotation.test_routing import check_slots, numbered, voters
from tests.study import HD, HOPE, HT, NONE, files_of, rows_of


def record(study, person):
    return next(each for each in work_records(study.project) if each.member == person.member)


def make_example(study, words, use, label, **form):
    study.owner.post(f"examples/?comment={study.comment(words).pk}", use=use, labels=label, **form)


def test_gold_is_mixed_in_unseen_and_counts_toward_nothing(study):
    study.add(*numbered(30), "known insult", "known kindness")
    make_example(study, "insult", "gold", HD)
    make_example(study, "kindness", "gold", HOPE)
    study.owner.post("examples/", pass_mark=0, gold_every=5)
    people = study.annotators()
    for person in people:
        texts = person.label_all(lambda text: HD if "known" in text else [NONE, HOPE][len(text) % 2])
        assert sorted(texts) == sorted([*numbered(30), "known insult", "known kindness"])
        assert 4 < texts.index("known insult") < texts.index("known kindness") < 25
    assert [(record(study, person).gold, record(study, person).accuracy) for person in people] == [(2, 0.5)] * 3
    assert (study.progress()[0].votes, study.progress()[0].required) == (90, 90)
    release = study.freeze()
    assert (release.summary["agreement"][0]["items"], len(rows_of(release)), len(rows_of(release, "votes.jsonl"))) == (
        30,
        30,
        90,
    )

    study.owner.post("examples/", remove=study.project.examples.first().pk)
    assert people[0].label_all() == ["known insult"]


def test_nobody_gets_as_gold_what_they_have_labelled(study):
    veteran, *_ = study.vote_as({"settled": [HD] * 3})
    make_example(study, "settled", "gold", HD)
    study.add(*numbered(10))
    study.owner.post("examples/", pass_mark=0, gold_every=2)
    assert "settled" not in veteran.label_all()
    assert "settled" in study.person("newcomer").label_all()
    assert study.comment("settled").tasks.get(round__kind="main").pattern.count(HD) == 3


def test_practice_with_a_pass_mark(study):
    study.add("real work", "from the corpus")
    study.owner.post("examples/", use="practice", text="written, 9840054321", labels=HOPE, explanation="It comforts.")
    make_example(study, "corpus", "practice", HD)
    study.owner.post("examples/", pass_mark=100, gold_every=20)
    person, (first, second) = study.person("new"), study.project.examples.order_by("pk")
    assert (person.get("label/").url, person.api("next").status_code) == ("/p/study/practice/", 403)
    question = person.get("practice/", answered=first.pk).text
    assert "written, [PHONE]" in question and "It comforts" not in question

    def answer(example, label):
        return person.client.get(person.post("practice/", example=example.pk, labels=label).url).text

    assert "Not quite" in answer(first, NONE) and "It comforts." in answer(first, HOPE)
    assert "That is right" in answer(second, HD)
    assert "You got 1 of 2 right" in person.get("practice/").text
    assert person.api("next").status_code == 403
    person.post("practice/", again="")
    answer(first, HOPE), answer(second, HD)
    assert person.label_all() == ["real work"]


def test_pausing_someone(study):
    study.add(*numbered(5))
    person = study.person("anbu")
    held = person.next()
    study.owner.post(f"people/{person.member.pk}/", work="pause")
    assert person.api("next").json().items() >= {"items": [], "paused": True}.items()
    assert person.vote(held[0], HD).json()["standing"] == "counted"
    study.owner.post(f"people/{person.member.pk}/", work="resume")
    assert len(person.label_all()) == 4


@pytest.fixture
def careless(study):
    people = study.vote_as({"one": [HD, HD, NONE], "two": [HOPE, HOPE, HT], "three": [NONE] * 3})
    study.before = study.alphas()
    study.owner.post(f"people/{people[2].member.pk}/", work="set-aside")
    return people[2]


def test_votes_set_aside_reopen_their_slots_and_alpha_is_given_both_ways(study, careless):
    check_slots()
    assert (set(voters().values()), study.alphas()["7"]) == ({2}, 1)
    assert {row["level"]: row["with"] for row in study.owner.get("agreement/").context["results"]} == study.before
    assert careless.vote({"id": study.comment("one").pk}, HD).json()["standing"] == "extra"
    study.person("fourth").label_all({"one": HD, "two": HOPE, "three": NONE}.get)
    release = study.freeze()
    manifest = json.loads(files_of(release)["manifest.json"])
    assert manifest["agreement"][2]["alpha"] == 1 > manifest["agreement_with_votes_set_aside"][2]["alpha"]
    assert [row["rule"] for row in rows_of(release)] == ["unanimous"] * 3
    assert sum(vote["set_aside"] for vote in rows_of(release, "votes.jsonl")) == 3


def test_votes_come_back_where_their_slot_is_still_open(study, careless):
    fourth = study.person("fourth")
    fourth.vote(fourth.next()[0], HD)
    study.owner.post(f"people/{careless.member.pk}/", work="bring-back")
    check_slots()
    assert set(voters().values()) == {3}
    assert sorted(careless.member.votes.values_list("standing", flat=True)) == ["counted", "counted", "extra"]


def test_pace_hasty_runs_and_hours(study):
    study.add(*numbered(26))
    person = study.person("anbu")
    items = person.next()
    for seconds in [0.1] * 9 + [5] + [0.1] * 15 + [9000]:
        items = person.api("votes", item=items[0]["id"], labels=[NONE], seconds=seconds).json()["items"]
    mine = record(study, person)
    assert (mine.votes, mine.labeller.hasty_runs, mine.pace) == (26, 1, pytest.approx(127.4 / 26))
    [row] = csv.DictReader(io.StringIO(study.owner.get("people/hours.csv").content.decode("utf-8-sig")))
    assert (row["alias"], row["votes"], row["active_hours"]) == ("anbu", "26", "0.035")


def test_personal_data_withdraws_a_comment_and_its_copies_from_everyone(study):
    study.add("about my neighbour", "harmless", "about my neighbour")
    reporter, other, _ = study.annotators()
    item = reporter.next()[0]
    other.next()
    answer = reporter.api("flags", item=item["id"], personal_data=True, request_id="once").json()
    assert "neighbour" not in str(answer["items"]) + str(other.next())
    assert ([comment["held"] for comment in study.comments()], Vote.objects.count()) == ([True, False, True], 0)
    curation.clear_comment(study.project.comments.get(pk=item["id"]))
    reporter.api("flags", item=item["id"], personal_data=True, request_id="once")
    assert (sorted(reporter.label_all()), Flag.objects.count()) == (["about my neighbour", "harmless"], 1)


def test_the_wrong_language_moves_a_comment_or_retires_it(make_study):
    study = make_study(languages=["en", "ta-en"])
    study.add("semma", "hola", "hello", language="en")
    english, tamil = study.person("english", languages=["en"]), study.person("tamil", languages=["ta-en"])
    mixed, foreign, _ = english.next()
    assert english.api("flags", item=mixed["id"], language="de").status_code == 400
    english.api("flags", item=mixed["id"], language="ta-en")
    english.api("flags", item=foreign["id"], language="other")
    assert (english.label_all(), tamil.label_all()) == (["hello"], ["semma"])
    check_slots()


def test_an_unsure_note_is_scrubbed_shown_in_the_session_and_erased_with_its_comment(study):
    study.add("what does this odd remark mean")
    people = study.annotators()
    people[0].api("votes", item=people[0].next()[0]["id"], labels=[HD], note="sarcasm? 9840054321")
    for person in people[1:]:
        person.label_all()
    assert "sarcasm? [PHONE]" in people[0].get("votes/", unsure="").text
    study.session()
    assert "sarcasm? [PHONE]" in study.owner.get("sessions/1/").text
    assert "cannot be changed" in people[0].get("votes/").text
    curation.erase(study.project, curation.plan_erasure(study.project, ids=[study.comment("odd").pk]))
    assert set(Vote.objects.values_list("note", flat=True)) == {""}


def test_an_annotator_lowers_their_limit_and_leaves(study):
    study.add(*numbered(6))
    person = study.person("anbu")
    person.post("preferences/", own_limit=2, break_minutes=10, gender="woman")
    assert len(person.label_all()) == 2
    person.post("preferences/", own_limit=900, break_minutes=10, gender="woman")
    assert person.api("next").json()["limit"] == 500
    person.post("preferences/", leave="")
    assert (person.get("").status_code, Labeller.objects.get(member=person.member).background) == (404, {})
    assert (Vote.objects.count(), Assignment.objects.filter(state="leased").count()) == (2, 0)


def test_background_is_shown_only_as_counts_that_single_nobody_out(study):
    def shown():
        return [
            (str(text), count)
            for _, counts in study.owner.get("people/").context["background"]
            for text, count in counts
        ]

    for person in study.annotators():
        person.post("preferences/", break_minutes=0, gender="woman", community="yes")
    assert shown() == []
    for number, gender in enumerate(["man", "man", "another"]):
        study.person(f"later-{number}").post("preferences/", break_minutes=0, gender=gender, community="yes")
    assert shown() == [("Woman", 3)]


def test_a_comment_that_stops_being_gold_gets_the_number_of_annotators_now_required(study):
    study.add("once gold")
    make_example(study, "gold", "gold", HD)
    raise_annotators(study.project, 4)
    study.owner.post("examples/", remove=study.project.examples.get().pk)
    assert [person.label_all() for person in study.annotators(5)] == [["once gold"]] * 4 + [[]]


def test_a_note_that_arrives_after_an_erasure_is_not_stored(study):
    study.add("soon erased")
    person = study.person("anbu")
    [item] = person.next()
    curation.erase(study.project, curation.plan_erasure(study.project, ids=[int(item["id"])]))
    person.api("votes", item=item["id"], labels=[HD], note="soon erased")
    assert (Vote.objects.get().note, person.api("context", item=item["id"]).status_code) == ("", 409)
