"""Background jobs. The row is the truth, and a message only says which row to look at.

Most jobs belong to one worker. A *shared* job comes in pieces that its function claims, so every worker may join it.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Case, F, QuerySet, When
from django.utils import timezone
from django.utils.module_loading import import_string

from corpus.errors import Refused
from corpus.models import Job, Project, Worker
from corpus.sql import OUTAGES, locked

log = logging.getLogger(__name__)

BEAT = timedelta(seconds=3)
STALE = timedelta(seconds=20)
NO_WORKER = timedelta(minutes=10)
ATTEMPTS = 3
NO_BROKER = "Waiting for the broker, which is not taking messages"
CUT_SHORT = f"It was cut short {ATTEMPTS} times. Its machine or its database may be short of memory or disk space."
CANCELLED = "It was cancelled."
# A worker has this many threads more than it was asked for, so that a shared job never takes an import's.
SHARED_AT_ONCE = 2

_joined: set[int] = set()
_joining = threading.Lock()
_leaving = threading.Event()


class Overtaken(Exception):
    """The job was cancelled, or this attempt was taken for dead and the job now belongs to another."""


def start_job(project: Project, kind: str, delay: timedelta = timedelta(), **params: Any) -> Job:
    job = Job.objects.create(project=project, kind=kind, params=params, heartbeat=timezone.now() + delay)
    if not delay:
        transaction.on_commit(lambda: _send(job))
    return job


def _send(job: Job) -> None:
    # With no worker or no broker the row waits, and `recover_jobs` sends it when they are back.
    if worker_running(job.kind):
        try:
            import_string(settings.CELERY_APP).send_task("run_job", [job.pk], queue=job.kind)
        except Exception:
            log.warning("The broker did not take job %s; it will be sent again", job.pk)
            Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(step=NO_BROKER)


def cancel_job(job: Job) -> None:
    """Whoever is running it stops at their next report."""
    Job.objects.filter(pk=job.pk, state__in=Job.OPEN).update(state=Job.State.FAILED, error=CANCELLED)


def reopen_job(job: Job) -> None:
    """Queues a job that has ended, for a function that can carry on from what it stored."""
    ended = Job.objects.filter(pk=job.pk).exclude(state__in=Job.OPEN)
    if ended.update(state=Job.State.QUEUED, attempt=0, error="", step="", heartbeat=timezone.now()):
        transaction.on_commit(lambda: _send(job))


def _this_attempt(job: Job) -> QuerySet[Job]:
    if job.kind in settings.SHARED_JOBS:
        return Job.objects.filter(pk=job.pk, state__in=Job.OPEN)
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


def report(job: Job, step: str, done: int = 0, total: int = 0) -> None:
    """Records progress. Inside a transaction it also proves that the job is still ours to write for."""
    values: dict[str, Any] = {"step": step[:200], "done": done, "total": total, "heartbeat": timezone.now()}
    if job.kind in settings.SHARED_JOBS:
        if _leaving.is_set():
            raise Overtaken
        # It may last days and many restarts, so only deaths with no progress between them count against it.
        values |= {"state": Job.State.RUNNING, "attempt": Case(When(done__lt=done, then=1), default=F("attempt"))}
    if not _this_attempt(job).update(**values):
        raise Overtaken


def run_job(job_id: int) -> None:
    """Runs the job if it is waiting and its turn has come; a message sent twice does nothing."""
    job = Job.objects.select_related("project").filter(pk=job_id).first()
    # A message may have outlived its job, in a restore.
    if not job:
        return
    if job.kind in settings.SHARED_JOBS:
        _join(job)
        return
    kin = Job.objects.filter(project=job.project, kind=job.kind)
    with locked(job.project_id):
        # One of a kind at a time in a project, since each builds on what the last one stored.
        if kin.filter(state=Job.State.RUNNING).exists() or not _begin(job):
            return
        job.refresh_from_db()
    _work_on(job)
    if following := kin.filter(state=Job.State.QUEUED, heartbeat__lte=timezone.now()).order_by("pk").first():
        _send(following)


def _begin(job: Job) -> bool:
    waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt__lt=ATTEMPTS)
    return bool(
        waiting.update(state=Job.State.RUNNING, step="Starting", attempt=F("attempt") + 1, heartbeat=timezone.now())
    )


def _join(job: Job) -> None:
    with _joining:
        if not job.is_open or _leaving.is_set() or job.pk in _joined or len(_joined) >= SHARED_AT_ONCE:
            return
        _joined.add(job.pk)
    try:
        _begin(job)
        _work_on(job)
    finally:
        _joined.discard(job.pk)


def offer_help() -> None:
    """A worker with room calls this, to be sent the shared jobs that others are running."""
    if len(_joined) < SHARED_AT_ONCE:
        running = Job.objects.filter(kind__in=settings.SHARED_JOBS, state=Job.State.RUNNING)
        for job in running.exclude(pk__in=list(_joined)):
            _send(job)


def leave_shared_jobs() -> None:
    """For a worker that is asked to stop: it would otherwise wait hours for them, and others can carry them on."""
    _leaving.set()


def _work_on(job: Job) -> None:
    try:
        with _beating(job):
            result = import_string(settings.JOBS[job.kind])(job)
        # A shared job's function returns None while other workers hold its last pieces.
        if result is not None:
            _this_attempt(job).update(state=Job.State.DONE, result=result)
    except Overtaken:
        return
    except Refused as refusal:
        _this_attempt(job).update(state=Job.State.FAILED, error=str(refusal))
    except KeyboardInterrupt:
        _this_attempt(job).update(state=Job.State.FAILED, error="It was interrupted.")
        raise
    except OUTAGES:
        log.exception("Job %s lost the database, and will start again", job.pk)
        connection.close()
        # If this fails too, the job is found by its silence.
        with suppress(*OUTAGES):
            step = "Waiting to start again, because the database failed or is full"
            _this_attempt(job).update(state=Job.State.QUEUED, step=step, heartbeat=timezone.now())
    except Exception as error:
        log.exception("Job %s failed", job.pk)
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        _this_attempt(job).update(state=Job.State.FAILED, error=f"It stopped on an unexpected error ({cause}).")


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(seconds):
            try:
                action()
            except (DatabaseError, *OUTAGES):
                # Otherwise this thread would keep its broken connection after the database was back.
                connection.close()
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _beating(job: Job) -> Any:
    return repeating(lambda: _this_attempt(job).update(heartbeat=timezone.now()), BEAT.total_seconds())


def finish_job(job: Job, show: Callable[[Job], object] = lambda job: None) -> Job:
    """Waits for the job, running it in this process whenever no worker is there to."""
    row = Job.objects.filter(pk=job.pk)
    with repeating(lambda: show(row.get()), 0.5):
        while (job := row.get()).is_open:
            if not worker_running(job.kind):
                recover_jobs()
                run_job(job.pk)
            time.sleep(0.02)
    if job.state == Job.State.FAILED:
        raise Refused(job.error)
    return job


def recover_jobs() -> None:
    """Queues again what a dead worker was running, sends again what a broker lost, and fails the hopeless."""
    now = timezone.now()
    for job in Job.objects.filter(state__in=Job.OPEN, heartbeat__lt=now - BEAT):
        unchanged = Job.objects.filter(pk=job.pk, state=job.state, heartbeat=job.heartbeat)
        silent = now - job.heartbeat
        if job.state == Job.State.RUNNING and silent < STALE:
            continue
        if job.attempt >= ATTEMPTS:
            unchanged.update(state=Job.State.FAILED, error=CUT_SHORT)
        elif worker_running(job.kind):
            if unchanged.update(state=Job.State.QUEUED, heartbeat=now):
                _send(job)
        elif job.state == Job.State.RUNNING:
            unchanged.update(state=Job.State.QUEUED, heartbeat=now)
        elif silent > NO_WORKER and job.kind != "purge":  # Nobody waits for a purge, and it must still happen.
            error = f"No worker was running for {job.kind} jobs. Start one with `mandram worker`."
            unchanged.update(state=Job.State.FAILED, error=error)


def note_worker(name: str, kinds: Sequence[str] = ()) -> None:
    Worker.objects.update_or_create(name=name, defaults={"heartbeat": timezone.now(), "kinds": list(kinds)})


def forget_worker(name: str) -> None:
    Worker.objects.filter(name=name).delete()


def worker_running(kind: str = "") -> bool:
    """Whether a worker is alive that takes this kind of job, or with no kind given, any."""
    alive = Worker.objects.filter(heartbeat__gt=timezone.now() - STALE).values_list("kinds", flat=True)
    return any(not kind or not kinds or kind in kinds for kinds in alive)


def job_status(job: Job) -> dict[str, Any]:
    """What a page needs to show a job. With no worker to do it, looking at a job is what finds it dead."""
    no_worker = job.is_open and not worker_running(job.kind)
    if no_worker:
        recover_jobs()
        job.refresh_from_db()
    # Milliseconds until the page looks again. The end of a short job should be seen at once.
    wait = 100 if timezone.now() - job.created < BEAT else 400
    return {"job": job, "no_worker": no_worker and job.state == Job.State.QUEUED, "wait": wait}
