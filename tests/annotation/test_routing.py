import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.labellers import change_member
from annotation.models import Assignment, Labeller, Task, Vote
from annotation.quality import set_aside
from annotation.queueing import hold_comment
from annotation.rounds import prioritise, raise_annotators
from mandram import curation
from tests.study import HD, HOPE, NONE, scrape


def numbered(count, start=0):
    return [f"comment {number}" for number in range(start, start + count)]


def expire(person):
    Assignment.objects.filter(member=person.member, state="leased").update(expires=0)


def voters():
    return Counter(Vote.objects.filter(standing="counted").values_list("task__comment__text", flat=True))


def check_slots():
    leased = Counter(Assignment.objects.filter(state="leased").values_list("task", flat=True))
    voted = Counter(Vote.objects.filter(standing="counted").values_list("task", flat=True))
    for task in Task.objects.all():
        assert task.open_slots + leased[task.pk] + voted[task.pk] == task.required
        assert task.finished == (voted[task.pk] == task.required)


def test_ten_people_ask_at_once_for_the_only_comment(study):
    study.add("the only one")
    people, start = study.annotators(10), threading.Barrier(10)

    def ask(person):
        start.wait()
        try:
            return len(person.next())
        finally:
            connection.close()

    with ThreadPoolExecutor(10) as pool:
        assert sorted(pool.map(ask, people)) == [0] * 7 + [1] * 3


def test_one_person_labels_everything_before_the_others_arrive(study):
    study.add(*numbered(8))
    assert [person.label_all() for person in study.annotators(4)] == [numbered(8)] * 3 + [[]]


def test_abandoned_leases_expire_and_the_comments_finish(study):
    study.add(*numbered(5))
    gone, *others = study.annotators(4)
    gone.next()
    for person in others:
        person.label_all()
    assert sorted(voters().values()) == [2, 2, 2, 3, 3]
    expire(gone)
    assert others[2].label_all() == numbered(3)
    assert set(voters().values()) == {3}


def test_someone_whose_leases_expired_is_offered_them_again(study):
    study.add(*numbered(4))
    slow, other, _ = study.annotators()
    slow.next()
    expire(slow)
    other.label_all()
    assert sorted(slow.label_all()) == numbered(4)


def test_a_late_vote_counts_only_while_a_slot_is_free(study):
    study.add("first", "second")
    late, *others = study.annotators(4)
    first, second = late.next()
    expire(late)
    others[0].label_all()
    assert late.vote(first, HD).json()["standing"] == "counted"
    expire(late)
    others[1].label_all(), others[2].label_all()
    assert late.vote(second, HD).json()["standing"] == "extra"
    assert voters() == {"first": 3, "second": 3}
    assert Task.objects.get(comment__text="second").pattern == "|".join([NONE] * 3)


def test_a_skip_is_no_vote_and_the_coordinator_sees_what_it_blocks(study):
    study.add("hard", "easy")
    skipper, *others = study.annotators()
    skipper.api("skips", item=skipper.next()[0]["id"])
    assert skipper.label_all() == ["easy"]
    for person in others:
        person.label_all()
    assert voters() == {"hard": 2, "easy": 3}
    assert study.progress()[0].skipped_out == [study.comment("hard").pk]
    assert "1 cannot finish: it was skipped" in study.owner.get("progress/").text
    fourth = study.person("fourth")
    assert study.progress()[0].stuck == 0
    assert fourth.label_all() == ["hard"]


def test_comments_go_only_to_those_who_read_their_language(make_study):
    study = make_study(languages=["en", "ta"])
    study.add(
        "This is a very good video about the people of the town",
        "இது மிகவும் நல்ல காணொளி",
        "😀😀",
        "Это очень хорошее видео",
    )
    assert study.person("tamil", languages=["ta"]).label_all() == ["இது மிகவும் நல்ல காணொளி", "😀😀"]
    assert {row.language: row.short_of_readers for row in study.progress()} == {"en": 1, "ta": 1, "undetermined": 1}


def test_threads_are_labelled_in_order_even_if_the_file_is_not(study):
    study.load(scrape(("a.1", "", "reply to a"), ("b", "", "top b"), ("a", "", "top a"), ("a.2", "", "also to a")))
    assert study.person("reader").label_all() == ["top a", "reply to a", "also to a", "top b"]


def test_one_of_each_set_of_copies_is_routed(study):
    tops = [("a", "", "well said"), ("b", "", "nonsense"), ("c", "", "well said")]
    study.load(scrape(*tops, ("a.1", "", "agreed"), ("b.1", "", "agreed"), ("c.1", "", "agreed")))
    study.add("well said", "Well said")
    assert study.person("reader").label_all() == ["well said", "agreed", "nonsense", "agreed", "Well said"]


def test_someone_who_leaves_gives_back_leases_and_keeps_votes(study):
    study.add(*numbered(2))
    leaver, *others = study.annotators(4)
    leaver.vote(leaver.next()[0], HD)
    change_member(leaver.member, "annotator", [], active=False)
    assert leaver.api("next").status_code == 404
    for person in others:
        person.label_all()
    assert voters() == dict.fromkeys(numbered(2), 3)


def test_the_daily_limit(make_study):
    study = make_study(daily_limit=4)
    study.add(*numbered(6))
    person = study.person("keen")
    assert person.label_all() == numbered(4)
    Labeller.objects.update(day=1)
    assert person.label_all() == numbered(2, start=4)


def test_a_vote_takes_the_same_few_queries_however_much_is_done(study):
    study.add(*numbered(40))
    person, counts = study.person("steady"), set()
    items = person.next()
    for _ in range(30):
        with CaptureQueriesContext(connection) as queries:
            items = person.vote(items[0], NONE).json()["items"]
        counts.add(len(queries))
    assert len(counts) == 1 and counts.pop() <= 20


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_events_ends_with_exactly_the_votes_required(study, seed):
    chance, people, seen, added = random.Random(seed), study.annotators(7), [], 0
    for step in range(150):
        if step % 50 == 0:
            added += study.add(*numbered(8, start=added))["imported"]
        person, event = (
            chance.choice(people),
            chance.choice(["next", "vote", "vote", "expire", "skip", "hold", "first", "stop"]),
        )
        theirs = [item for who, item in seen if who is person]
        if event == "next" or not theirs:
            seen += [(person, item) for item in person.next()]
        elif event == "vote":
            answer = person.vote(chance.choice(theirs[-6:]), chance.choice([HD, HOPE]))
            seen += [(person, item) for item in answer.json()["items"]]
        elif event == "expire":
            expire(person)
        elif event == "skip" and person in people[:2]:
            person.api("skips", item=theirs[-1]["id"])
        elif event == "hold":
            hold_comment(study.project.comments.get(pk=theirs[-1]["id"]), "a test")
        elif event == "first":
            prioritise(study.project, study.project.comments.filter(text=f"comment {chance.randrange(added)}"))
        elif event == "stop":
            person.post("label/stop/")
        if step == 70:
            raise_annotators(study.project, 4)
        if step == 110:
            set_aside(people[-1].member)
        check_slots()
    for comment in study.project.comments.filter(state="held"):
        curation.clear_comment(comment)
    for person in people * 2:
        person.label_all()
    check_slots()
    assert voters() == dict.fromkeys(numbered(24), 4)


@pytest.mark.services_only
@pytest.mark.long
def test_many_processes_give_exactly_three_votes_each(install, tmp_path):
    (tmp_path / "first.txt").write_text("\n".join(numbered(150)))
    (tmp_path / "second.txt").write_text("\n".join(numbered(50, start=150)))
    install.json("create", "race", "--labels", "yes,no")
    install.json("import", "race", "first.txt")
    install.serve("--processes", 4, "--no-worker")
    people = [install.annotator("race", f"person{number}") for number in range(6)]

    def work(api):
        api.post("consent")
        done, items = [], api.post("next")["items"]
        while items:
            done.append(items[0]["text"])
            items = api.post("votes", item=items[0]["id"], labels=["yes"], request_id=items[0]["id"])["items"]
        api.close()
        return done

    with ThreadPoolExecutor(7) as pool:
        importing = pool.submit(install.json, "import", "race", "second.txt")
        during = list(pool.map(work, people))
        assert importing.result()["imported"] == 50
        labelled = [early + late for early, late in zip(during, pool.map(work, people), strict=True)]
    assert all(len(set(texts)) == len(texts) for texts in labelled)
    assert Counter(text for texts in labelled for text in texts) == dict.fromkeys(numbered(200), 3)
    assert install.json("agreement", "race")["results"][0]["votes"] == 600
