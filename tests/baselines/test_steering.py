import random
from collections import Counter

import numpy as np
import pytest

from adjudication import sessions
from annotation.models import Task
from annotation.reordering import mixed
from annotation.rounds import relabel, start_pilot
from annotation.sampling import random_order, random_sample
from baselines.planning import Options
from baselines.runs import result_rows, start_suite
from baselines.steering import queue
from baselines.steering.studying import start_study
from baselines.steering.suspects import suspect_data, suspects_of
from corpus.errors import Refused
from corpus.jobs import finish_job
from mandram import curation
from tests.study import HD, NONE, files_of, rows_of, table

WORDS = [f"{one}{two}" for one in ("ba", "ke", "lo", "mi", "su", "ta") for two in ("ran", "vel", "dis", "mok", "pun")]


def remarks(count, rare_every, seed=0):
    """Made-up words, with "zorbak" in the rare ones."""
    chance = random.Random(seed)
    return [" ".join(chance.sample(WORDS, 4) + ["zorbak"] * (at % rare_every == 0)) for at in range(1, count + 1)]


def judge(text):
    return HD if "zorbak" in text else NONE


def steer(study, **changes):
    return finish_job(queue.steer(study.project, **{"on": True} | changes)).result


def label(person, count):
    texts, items = [], person.next()
    while items and len(texts) < count:
        texts.append(items[0]["text"])
        items = person.vote(items[0], judge(items[0]["text"])).json()["items"]
    return texts


def test_the_random_share_is_exact_in_every_run_but_has_no_fixed_places():
    order = list(mixed(range(1, 1001), "model", range(1000, 0, -1), 20))
    assert sorted(comment for comment, _ in order) == list(range(1, 1001))
    runs = [tuple(drawn == "random" for _, drawn in order[at : at + 20]) for at in range(0, 1000, 20)]
    assert set(map(sum, runs)) == {4} and len(set(runs)) > 40
    assert Counter(drawn for _, drawn in mixed([7], "keywords", range(1, 11), 20))["random"] in (9, 10)


def test_keywords_lead_before_there_are_labels_and_annotators_see_no_trace(study):
    study.add(*remarks(200, 20))
    person = study.person("anbu")
    assert steer(study, keywords="nothing,\nZORBAK")["queued"] == 200
    assert sum("zorbak" in text for text in label(person, 14)) == 10
    assert set(person.next()[0]) == {"id", "text", "language", "speaker", "title", "more", "context"}
    assert {task.drawn for task in Task.objects.exclude(comment__text__contains="zorbak")} == {"random"}


def test_the_model_finds_the_short_class_and_every_comment_still_gets_three_votes(study):
    study.load(table(["text", "label"], *([text, judge(text)] for text in remarks(60, 6, seed=1))))
    study.add(*remarks(60, 10))
    first, *others = study.annotators(4)
    begun = label(first, 5)
    assert steer(study)["languages"][0]["by"] == "model"
    assert "Prevalence is how common" in study.owner.get("steering/").text
    seen = label(others[0], 20)
    assert seen[:5] == begun and sum("zorbak" in text for text in seen) == 6
    steer(study, random_percent=50)
    label(others[1], 9)
    steer(study, on=False)
    assert not Task.objects.filter(open_slots=3).exclude(drawn="order").exists()
    steer(study)
    for person in (first, *others) * 2:
        label(person, 100)
    assert {(task.votes.count(), task.finished) for task in Task.objects.filter(required=3)} == {(3, True)}


def test_a_pool_beyond_the_head_waits_behind_it_and_limits_still_hold(make_study, monkeypatch):
    monkeypatch.setattr(queue, "AHEAD", 10)
    study = make_study(daily_limit=25)
    study.add(*remarks(40, 4))
    assert [steer(study, keywords=words)["queued"] for words in ("zorbak", "baran")] == [10, 10]
    assert Task.objects.exclude(drawn="order").count() == 10
    assert len(label(study.person("anbu"), 100)) == 25


def test_prevalence_is_not_lowered_by_what_the_keywords_took_first(study):
    texts = remarks(300, 5)
    study.add(*texts)
    steer(study, keywords="zorbak", random_percent=50)
    label(study.person("anbu"), 130)
    row = steer(study)["languages"][0]["classes"][0]
    ids = np.array([int(comment["id"]) for comment in study.comments()])
    drawn = random_order(ids)[: row["sample"]]
    assert set(random_sample(study.project)) == set(ids[drawn]) and row["sample"] > 70
    assert row["prevalence"] == np.mean(["zorbak" in texts[at] for at in drawn])
    assert row["low"] < 0.2 < row["high"] < row["share"] == 60 / 130


def test_a_release_says_how_it_was_sampled_and_scores_the_random_part(study):
    study.add(*remarks(120, 4))
    people = study.annotators()
    start_pilot(study.project, 6)
    for person in people:
        label(person, 6)
    study.project.rounds.update(paused=False)
    steer(study, keywords="zorbak", random_percent=40)
    for person in people:
        label(person, 60)
    rows = rows_of(release := study.freeze())
    assert {row["drawn"] for row in rows} == {"keywords", "random"}
    assert all(row["sampled"] for row in rows if row["drawn"] == "random")
    sample = [row["label_7"] == HD for row in rows if row["sampled"]]
    assert f"| All | Homophobic | {np.mean(sample):.3f} |" in files_of(release)["README.md"]
    run = finish_job(start_suite(release, options=Options(random_only=True)))
    assert result_rows(run)[0]["items"] == sum(row["sampled"] for row in rows) < len(rows)


def test_the_worker_reorders_again_only_when_there_is_news(study, monkeypatch):
    def runs():
        queue.steer_where_due()
        study.finish_jobs()
        return study.project.jobs.filter(kind="steer").count()

    monkeypatch.setattr(queue, "FEWEST_VOTES", 5)
    study.add(*remarks(30, 3))
    person = study.person("anbu")
    steer(study, keywords="zorbak")
    counts = [runs()]
    for news in (lambda: label(person, 4), lambda: label(person, 1), lambda: study.add("more"), lambda: None):
        news()
        counts.append(runs())
    assert counts == [1, 1, 2, 3, 3]


@pytest.mark.parametrize("changes", [{"level": "9"}, {"random_percent": 0}, {"keywords": "x" * 101}])
def test_bad_settings_are_refused(study, changes):
    with pytest.raises(Refused):
        queue.steer(study.project, on=True, **changes)
    assert not queue.steering_of(study.project).on


def test_a_wrong_label_tops_the_suspects_and_only_a_session_changes_it(study):
    texts = remarks(80, 3)
    labels = [NONE if at == 2 else "homophobic" if at == 5 else judge(text) for at, text in enumerate(texts)]
    study.load(table(["id", "text", "label"], *zip(range(100, 180), texts, labels, strict=True)))
    release = study.freeze(folds=4)
    study.owner.post("suspects/")
    study.finish_jobs()
    job = start_study(release, "suspects")
    ranked = list(suspect_data(suspects_of(job)))
    assert len(ranked) == 80 and [row["score"] for row in ranked] == sorted(
        (row["score"] for row in ranked), reverse=True
    )
    assert (ranked[0]["source_id"], ranked[0]["labels"], ranked[0]["likelier"]) == ("102", [NONE], [HD])
    assert rows_of(study.freeze(folds=4)) == rows_of(release)

    study.owner.api("consent")
    page = study.owner.client.post("/p/study/suspects/?release=1", {"size": 2}, follow=True).text
    assert texts[2] in page and "Imported label" in page and "model" not in page
    sessions.decide(study.project.sessions.get(), 0, study.owner.member, [HD], "")
    assert (rows_of(later := study.freeze(folds=4))[2]["label_7"], rows_of(later)[2]["rule"]) == (HD, "decided")
    assert "A session decided: Homophobic derogation" in study.owner.get("suspects/", release=1).text
    study.owner.client.post("/p/study/suspects/?release=1", {"size": 1})
    assert str(study.project.sessions.get(number=2).agenda.get().task.comment_id) == ranked[2]["id"]
    curation.erase(study.project, curation.plan_erasure(study.project, origin_ids=["102"]))
    assert next(suspect_data(suspects_of(job)))["id"] == ranked[1]["id"]


def test_curves_say_whether_to_go_on(study):
    study.load(table(["text", "label"], *([text, judge(text)] for text in remarks(600, 30))))
    study.freeze()
    study.owner.post("curves/")
    study.finish_jobs()
    rare, common = study.project.jobs.get(kind="curves").result["results"]
    assert (rare["label"], rare["members"], rare["forecast"]) == ("homophobic", 20, None)
    assert common["f1"][-1] > 0.99 and common["sizes"][-1] == 300 and common["forecast"]["gain"] < 0.01
    page = study.owner.get("curves/").text
    assert page.count("<svg") == 2 and "Too little to tell" in page


def test_a_class_is_not_forgotten_while_it_is_labelled_again(study):
    study.add(*remarks(40, 4))
    label(study.person("anbu"), 40)
    relabel(study.project, study.project.comments.filter(text__contains="zorbak").values_list("id", flat=True))
    row = steer(study)["languages"][0]["classes"][0]
    assert (row["found"], row["prevalence"], row["sample"]) == (10, 0.25, 40)
    study.add(*remarks(400, 4, seed=1))
    row = steer(study)["languages"][0]["classes"][0]
    assert row["sample"] < 30 and row["prevalence"] is None


def test_keywords_still_seek_a_class_that_has_no_label_yet(study):
    study.load(table(["text", "label"], *([text, judge(text)] for text in remarks(90, 3, seed=1))))
    study.add(*remarks(100, 1000), *(f"{text} quenlo" for text in remarks(5, 1000, seed=2)))
    steer(study, keywords="quenlo")
    assert sum("quenlo" in text for text in label(study.person("anbu"), 9)) == 5
