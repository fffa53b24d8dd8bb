from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from queue import Empty

import pytest
from django.utils import timezone
from kombu import Connection

from corpus import jobs
from corpus.models import Job
from mandram.celery import FolderTransport
from tests.install import until


def age(job, seconds, **values):
    Job.objects.filter(pk=job.pk).update(heartbeat=timezone.now() - timedelta(seconds=seconds), **values)


def state(job):
    job.refresh_from_db()
    return job.state


def test_a_message_sent_twice_runs_the_job_once(study):
    job = study.start_import("text\nonly once")
    jobs.run_job(job.pk), jobs.run_job(job.pk)
    assert (state(job), job.attempt, job.result["imported"]) == ("done", 1, 1)


def test_imports_take_turns(study):
    first, second = study.start_import("text\nfirst"), study.start_import("text\nsecond")
    age(first, 0, state="running")
    jobs.run_job(second.pk)
    assert state(second) == "queued"


def test_with_no_worker_the_page_says_so_and_in_the_end_the_job_fails(study):
    job = study.start_import("text\nwaiting")
    assert "No worker is running yet" in study.owner.get(f"jobs/{job.pk}/").text
    age(job, 700)
    assert "No worker was running" in study.owner.get(f"jobs/{job.pk}/").text


@pytest.mark.parametrize(("silent", "attempt", "becomes"), [(5, 1, "running"), (30, 1, "queued"), (30, 3, "failed")])
def test_a_silent_job_is_queued_again_but_not_for_ever(study, silent, attempt, becomes):
    job = study.start_import("text\nwaiting")
    age(job, silent, state="running", attempt=attempt)
    jobs.recover_jobs()
    assert state(job) == becomes


def test_an_attempt_that_was_taken_for_dead_can_write_no_more(study):
    job = study.start_import("text\nwaiting")
    age(job, 0, state="running", attempt=2)
    job.attempt = 1
    with pytest.raises(jobs.Overtaken):
        jobs.report(job, "storing")


def test_a_cancelled_job_stops_at_its_next_report_and_can_be_reopened(study):
    job = study.start_import("text\nwaiting")
    age(job, 0, state="running")
    jobs.cancel_job(job)
    with pytest.raises(jobs.Overtaken):
        jobs.report(job, "storing")
    assert (state(job), job.error) == ("failed", jobs.CANCELLED)
    jobs.reopen_job(job)
    assert jobs.finish_job(job).result["imported"] == 1


@pytest.mark.parametrize(("done", "becomes"), [(0, "failed"), (1, "queued")])
def test_progress_forgives_a_shared_job_the_deaths_of_its_workers(study, done, becomes):
    job = study.project.jobs.create(kind="baseline", state="running", attempt=3)
    jobs.report(job, "training", done, 10)
    age(job, 30)
    jobs.recover_jobs()
    assert state(job) == becomes


def test_a_worker_never_finds_a_message_half_written(tmp_path):
    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    with Connection(transport=FolderTransport, transport_options=options) as broker, ThreadPoolExecutor(1) as pool:
        channel, found = broker.channel(), []
        sent = pool.submit(lambda: [channel._put("baseline", {"job": number}) for number in range(300)])
        while not sent.done() or any(tmp_path.glob("*.msg")):
            with suppress(Empty):
                found.append(channel._get("baseline")["job"])
    assert sorted(found) == list(range(300))


@pytest.mark.sqlite_only
@pytest.mark.long
def test_an_import_survives_its_worker_being_killed(install, tmp_path):
    (tmp_path / "many.txt").write_text("\n".join(f"this is comment number {at}" for at in range(60_000)))
    install.json("create", "study", "--labels", "a,b")
    worker = install.start("worker")
    until(lambda: install.query("SELECT 1 FROM corpus_worker"))
    command = install.start("import", "study", "many.txt")
    until(lambda: install.query("SELECT 1 FROM corpus_comment LIMIT 1"))
    install.kill(worker)
    assert install.query("SELECT state, attempt FROM corpus_job") == [("running", 1)]
    install.start("worker")
    assert command.wait(120) == 0
    assert install.query("SELECT state, attempt FROM corpus_job") == [("done", 2)]
    assert install.query("SELECT COUNT(*), COUNT(DISTINCT text) FROM corpus_comment") == [(60_000, 60_000)]
    assert install.query("SELECT COUNT(*) FROM annotation_task") == [(60_000,)]
    assert "60,000 imported, 0 repeated" in install.log.read_text()
