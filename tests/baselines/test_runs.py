import pytest

from baselines.runs import result_rows, start_suite
from corpus.errors import Refused
from corpus.jobs import finish_job, run_job
from tests.study import HD, NONE, table


def load(study, language, *labels):
    rows = [[f"{language} {label} {'x' * number}", label] for label in labels for number in range(1, 7)]
    study.load(table(["text", "label"], *rows), language=language)


def cells(job):
    return [(row["language"], row["level"], row["model"]) for row in result_rows(job)]


def test_each_language_gets_the_levels_that_its_labels_allow(make_study):
    study = make_study(languages=["en", "ta", "es"])
    load(study, "en", "homophobic", NONE)
    load(study, "ta", HD)
    job = finish_job(start_suite(study.freeze()))
    assert cells(job) == [("en", level, model) for level in "35" for model in ("majority", "default")]
    assert [round(row["macro_f1"], 3) for row in result_rows(job)] == [0.333, 1, 0.333, 1]
    assert job.result["notes"][0].startswith("Nothing was trained on Tamil, 3 classes")


def test_a_second_attempt_keeps_the_finished_cells(study):
    load(study, "", HD, NONE)
    job = finish_job(start_suite(study.freeze()))
    whole, kept = cells(job), list(job.results.order_by("pk").values_list("pk", flat=True)[:3])
    job.results.exclude(pk__in=kept).delete()
    study.project.jobs.filter(pk=job.pk).update(state="queued")
    run_job(job.pk)
    assert (cells(job), job.results.filter(pk__in=kept).count()) == (whole, 3)


def test_one_class_is_refused(study):
    load(study, "", HD)
    with pytest.raises(Refused, match="nothing to train on"):
        finish_job(start_suite(study.freeze()))
