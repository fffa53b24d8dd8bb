import json
import os
import signal
import subprocess
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Count
from django.utils import timezone

from annotation.taxonomy import from_names
from baselines.cells import RunBoard
from baselines.datasets import extra_rows
from baselines.models import FoldResult
from baselines.planning import Options
from baselines.runs import latest_run, result_rows, resume_run, start_suite
from baselines.training import extras
from corpus.errors import Refused
from corpus.jobs import cancel_job, finish_job, run_job
from mandram import curation
from mandram.cli.baselines import baseline
from tests.baselines.made_up import load, random_words, suite_of
from tests.install import until
from tests.study import HD, NONE, table

QUICK = """
features.ngrams = {}
features.vectors = { vectors = "./absent.vec" }
classifiers.nb = { kind = "naive-bayes" }
classifiers.xgboost = {}
classifiers.knn = {}
[[models]]
features = "ngrams"
classifiers = "nb"
"""


@pytest.fixture
def quick(tmp_path):
    return suite_of(tmp_path, QUICK)


@pytest.fixture
def release(make_study):
    study = make_study(taxonomy=from_names("ab"))
    load(study, a="mango", b="river")
    return study.freeze()


def states(job):
    return list(job.results.order_by("pk").values_list("state", flat=True))


def test_each_language_gets_the_levels_that_its_labels_allow(make_study):
    study = make_study(languages=["en", "ta", "es"])
    load(study, "en", **{"homophobic": "mango", NONE: "river"})
    load(study, "ta", **{HD: "lamp"})
    job = finish_job(start_suite(study.freeze()))
    found = [(row["language"], row["level"], row["model"], round(row["macro_f1"], 3)) for row in result_rows(job)]
    assert found == [("en", level, *row) for level in "35" for row in (("majority", 0.333), ("default", 1))]
    assert job.result["notes"][0].startswith("Nothing was trained on Tamil, 3 classes")


def test_one_class_is_refused(study):
    load(study, **{HD: "mango"})
    with pytest.raises(Refused, match="nothing to train on"):
        start_suite(study.freeze())


def test_the_command_names_a_missing_extra_before_it_trains(release, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    said = CliRunner().invoke(baseline, ["study", "--suite", "vel-2024", "--estimate"]).stdout
    assert 'cannot run here yet. It needs an extra: in the checkout, run pip install ".[boost,neural]"' in said


def test_the_command_says_when_no_model_beats_a_guess(study, tmp_path):
    study.load(table(["text", "label"], *([f"remark {at}", HD if at % 3 else NONE] for at in range(30))))
    study.freeze()
    (tmp_path / "quick.toml").write_text(QUICK)
    said = CliRunner().invoke(baseline, ["study", "--suite", str(tmp_path / "quick.toml")]).stdout
    assert "3 classes: No model here is clearly better" in said


def test_a_failed_cell_gives_its_reason_and_the_rest_go_on(release, tmp_path, monkeypatch):
    more = '[[models]]\nfeatures = "vectors"\nclassifiers = "knn"\n'
    suite = suite_of(tmp_path, QUICK + more + '[[models]]\nfeatures = "ngrams"\nclassifiers = ["xgboost", "knn"]')
    with monkeypatch.context() as patch:
        patch.setattr(extras, "find_spec", lambda module: None)
        job = finish_job(start_suite(release, suite))
    assert dict(job.results.filter(state="failed").values_list("model", "reason")) == {
        "knn+vectors": "The word vectors absent.vec are not a file on the machine that trains.",
        "xgboost+ngrams": 'It needs an extra: in the checkout, run pip install ".[boost]".',
    }
    kept = set(FoldResult.objects.values_list("pk", flat=True))
    (tmp_path / "absent.vec").write_text("mango 1 0\nriver 0 1")
    assert states(finish_job(resume_run(job))) == ["done"] * 5
    assert (len(kept), FoldResult.objects.exclude(pk__in=kept).count()) == (6, 4)


def test_a_run_in_which_every_model_fails_has_failed(release, tmp_path):
    suite = suite_of(tmp_path, QUICK.replace('"ngrams"', '"vectors"').replace('= "nb"', '= "knn"'))
    with pytest.raises(Refused, match=r"No model could be trained\. Nearest neighbours on .* absent\.vec: The word"):
        finish_job(start_suite(release, suite))


def test_a_cell_is_claimed_once_and_taken_up_where_a_dead_worker_left_it(release, quick):
    job = start_suite(release, quick)
    assert start_suite(release, quick) == job
    dead = RunBoard(job)
    cell = dead.next_cell()
    dead.save(cell, 0, [(["a"], ["b"], 1, [0])], 0)
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, states(job)) == ("running", ["running", "done"])
    job.results.update(heartbeat=timezone.now() - timedelta(minutes=1))
    run_job(job.pk)
    dead.save(cell, 1, [(["a"], ["b"], 100, [0])], 0)
    assert [row["items"] for row in result_rows(finish_job(job))] == [1 + 8, 16]


def test_a_cell_that_keeps_killing_its_worker_is_given_up(release, quick):
    job = start_suite(release, quick)
    job.results.filter(model="majority").update(attempt=3)
    assert states(finish_job(job)) == ["failed", "done"]


def test_a_cancelled_run_trains_nothing_more_until_it_is_resumed(release, quick):
    cancel_job(job := start_suite(release, quick))
    run_job(job.pk)
    assert states(job) == ["waiting"] * 2
    assert states(finish_job(resume_run(job))) == ["done"] * 2
    with pytest.raises(Refused, match="nothing left"):
        resume_run(job)


def test_an_erasure_applies_from_the_next_cell(release, quick):
    board, comment = RunBoard(start_suite(release, quick)), release.project.comments.first()
    before = board.next_cell()
    curation.erase(release.project, curation.plan_erasure(release.project, [comment.pk]))
    after = board.next_cell()
    assert set(before.data.texts) - set(after.data.texts) == {comment.text}
    assert before.data.digest != after.data.digest


def test_scoring_on_the_random_sample_still_learns_from_the_rest(release, quick, monkeypatch):
    monkeypatch.setattr("baselines.planning.SMALLEST_SAMPLE", 2)
    with pytest.raises(Refused, match="no random sample"):
        start_suite(release, quick, Options(random_only=True))
    chosen = [release.items.filter(fold=fold, choice=key).first().pk for fold, key in enumerate("ab")]
    release.items.filter(pk__in=chosen).update(sampled=True)
    strata = release.items.values_list("language", "choice", "fold", "sampled")
    release.tally = list(strata.annotate(Count("id")))
    row = result_rows(finish_job(start_suite(release, quick, Options(random_only=True))))[1]
    assert (row["items"], row["confusion"]) == (2, [[1, 0], [0, 1]])


def test_extra_data_is_matched_by_label_and_has_no_copy_of_a_tested_comment(make_study, quick):
    songs, tweets = make_study("songs", "homo-mex-lyrics"), make_study("tweets", "homo-mex")
    words = [text[:23].split() for text in random_words(12)]
    rows = [[" ".join(each), "P" if at < 4 else "NP"] for at, each in enumerate(words)]
    songs.load(table(["text", "label"], *rows))
    # Each has one word of a song, which only this release can teach.
    taught = [[f"{word} {word} tweet{word}", "G"] for each in words[:4] for word in each]
    tweets.load(table(["text", "label"], *taught, [rows[0][0] + "!", "L"], ["other", "NP"], ["unrelated", "NR"]))
    release, extra = songs.freeze(), tweets.freeze()
    found = [choice for _, _, choice, _ in extra_rows(release, "all", extra, ())]
    assert found == ["lgbt-phobic"] * 16 + ["not-lgbt-phobic"]
    job = finish_job(start_suite(release, quick, Options(extra=extra, extra_labels=["lgbt-phobic"])))
    recalls = {row["model"]: (row["per_class"][0]["recall"], row["items"]) for row in result_rows(job)}
    assert recalls == {"majority": (0, 12), "nb+ngrams": (0, 12), "nb+ngrams+extra": (1, 12)}
    assert job.result["notes"][-1].endswith("left out: 16.")
    with pytest.raises(Refused, match="adds nothing"):
        start_suite(release, quick, Options(extra=release))


def test_the_command_replaces_vectors_and_writes_and_attaches_its_tables(release, tmp_path, monkeypatch):
    suite_of(tmp_path, QUICK + '[[models]]\nfeatures = "vectors"\nclassifiers = "knn"')
    (tmp_path / "own.vec").write_text("mango 1 0\nriver 0 1")
    monkeypatch.chdir(tmp_path)

    def run(*options):
        done = CliRunner().invoke(
            baseline, ["study", "--suite", "mine.toml", "--json", *options], catch_exceptions=False
        )
        return json.loads(done.stdout)

    assert (run("--estimate")["cells"], latest_run(release)) == (3, None)
    assert [row["model"] for row in run()["failed"]] == ["knn+vectors"]
    with pytest.raises(Refused, match=r"There is no file or folder .*absent\.vec"):
        run("--vectors", "./absent.vec")
    found = run("--vectors", "vectors=own.vec", "--attach", "--out", "tables")
    assert [(row["model"], row["verdict"]) for row in found["results"]] == [
        ("majority", "Behind the best"), ("nb+ngrams", "Best"), ("knn+own.vec", "Could be chance"),
    ]  # fmt: skip
    used = bytes(release.attachments.get(name="baselines/mine/models.csv").content)
    assert used == (tmp_path / "tables/models.csv").read_bytes()
    assert (b"vectors = own.vec" in used, bytes(tmp_path) in used) == (True, False)


def test_results_from_before_suites_still_open(make_study):
    study = make_study(taxonomy=from_names("ab"))
    load(study, a="mango", b="river")
    release = study.freeze()
    job = study.project.jobs.create(kind="baseline", state="done", params={"release": release.pk, "suite": "default"})
    scores = dict.fromkeys(["macro_f1", "weighted_f1", "accuracy", "macro_precision", "macro_recall"], 0.625)
    classes = [{"key": key, "precision": 0.5, "recall": 0.5, "f1": 0.5, "support": 8} for key in "ab"]
    scores |= {"fold_macro_f1": [0.5, 0.75], "per_class": classes, "confusion": [[4, 4]] * 2, "rare_classes": []}
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    old = MigrationExecutor(connection).migrate([("baselines", "0001_initial")]).apps.get_model("baselines", "Result")
    cell = {"language": "all", "level": "2", "model": "default", "items": 16, "scores": scores}
    pk = old.objects.create(job_id=job.pk, release_id=release.pk, **cell).pk
    MigrationExecutor(connection).migrate(latest)
    assert result_rows(latest_run(release))[0]["fold_macro_f1"] == [0.5, 0.75]
    assert "TF-IDF and linear SVM" in study.owner.get("baselines/").text
    assert "kept no predictions" in study.owner.get("baselines/result/", id=pk).text
    assert "0.625,0.625,0.625,0.625,,," in study.owner.get("baselines/", download="scores.csv").text


def trainers_of(worker):
    """The processes of low priority that a worker has started for training."""
    listed = subprocess.run(["ps", "-o", "pid=", "--ppid", str(worker.pid)], capture_output=True, text=True).stdout
    found = []
    for pid in map(int, listed.split()):
        with suppress(OSError):
            if "sklearn" in Path(f"/proc/{pid}/maps").read_text() and os.getpriority(os.PRIO_PROCESS, pid) >= 10:
                found.append(pid)
    return found


@pytest.mark.services_only
@pytest.mark.long
def test_workers_share_a_suite_and_carry_on_after_a_kill_or_a_stop_until_it_is_cancelled(install, tmp_path):
    """The slow cells would take many minutes. Each is seen to start, and is then ended from outside."""
    slow = "".join(f'classifiers.slow-{at} = {{ kind = "random-forest", trees = 200_00{at} }}\n' for at in (1, 2))
    suite_of(tmp_path, slow + QUICK.replace('= "nb"', '= ["nb", "slow-1", "slow-2", "knn"]'))
    rows = [[f"{cue} {text}", cue] for cue in "ab" for text in random_words(20)[cue == "a" :: 2]]
    (tmp_path / "labelled.csv").write_text(table(["text", "label"], *rows))
    install.env["MANDRAM_TRAINERS"] = "1"
    install.json("create", "study", "--labels", "a,b")
    workers = [install.start("worker", "--jobs", 1) for _ in range(2)]
    until(lambda: len(install.query("SELECT 1 FROM corpus_worker")) == 2)
    install.json("import", "study", "labelled.csv")
    install.json("release", "study", "--out", "first", "--folds", 2)

    def cells(*wanted):
        return [state for (state,) in install.query("SELECT state FROM baselines_result ORDER BY id")] == list(wanted)

    command = install.start("baseline", "study", "--suite", "mine.toml")
    until(lambda: cells("done", "done", "running", "running", "waiting") and all(map(trainers_of, workers)))
    assert install.json("release", "study", "--out", "second")["version"] == 2

    os.kill(trainers_of(workers[0])[0], signal.SIGKILL)
    until(lambda: install.query("SELECT 1 FROM baselines_result WHERE model = 'knn+ngrams' AND state = 'done'"))
    [(reason,)] = install.query("SELECT reason FROM baselines_result WHERE state = 'failed'")
    assert reason.startswith("Its process was killed")

    # Asked to stop, the busy worker hands its cell to the other at once.
    workers[1].terminate()
    assert workers[1].wait(60) == 0
    until(lambda: install.query("SELECT 1 FROM baselines_result WHERE state = 'running'") and trainers_of(workers[0]))

    assert install.json("baseline", "study", "--release", 1, "--cancel") == {"cancelled": 1}
    assert command.wait(60) == 1
    until(lambda: not install.query("SELECT 1 FROM baselines_result WHERE state = 'running'"))
    assert trainers_of(workers[0]) == []
    log = install.log.read_text()
    assert ("5 results to train: about" in log, "It was cancelled." in log, "Traceback" in log) == (True, True, False)
