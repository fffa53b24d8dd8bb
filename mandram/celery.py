"""The Celery app. Its one task runs the job whose id it is given."""

import itertools
import logging
import os
import threading
import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from celery import Celery, signals
from django.conf import settings
from django.db import connection
from kombu.transport import filesystem
from kombu.utils.json import dumps

from mandram.home import private_folder
lazy from baselines.steering.queue import steer_where_due
lazy from corpus import jobs
lazy from corpus.importing.cleaning import warm_up_fully
lazy from corpus.parallel import start_helpers
lazy from corpus.privacy import scrub
lazy from mandram.importing import tidy_imports

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mandram.settings")
log = logging.getLogger(__name__)


class WholeMessages(filesystem.Channel):
    """kombu writes a message under its final name, and a worker that finds it still empty dies of it."""

    def _put(self, queue: str, payload: Any, **_: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid4()}.draft")
        draft.write_text(dumps(payload), encoding="utf-8")  # type: ignore[no-untyped-call]
        draft.rename(draft.with_name(f"{draft.stem}.{queue}.msg"))


class FolderTransport(filesystem.Transport):
    Channel = WholeMessages


# Beats. Tidying asks the file store, which may be slow to answer and may charge for it.
TIDY_EVERY = 5

app = Celery("mandram")
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    # Threads, because the processes of the default pool may not start the helpers that an import uses.
    worker_pool="threads",
    task_queues={kind: {} for kind in settings.JOBS},
)
if settings.BROKER_URL:
    # Two installations may share a Redis, and job 7 of one is not job 7 of the other.
    options = {"global_keyprefix": f"mandram-{settings.INSTALLATION}:", "socket_connect_timeout": 2}
    app.conf.update(broker_url=settings.BROKER_URL, broker_transport_options=options)
else:
    folder = private_folder(settings.HOME / "broker")
    waiting = str(private_folder(folder / "messages"))
    options = {"data_folder_in": waiting, "data_folder_out": waiting, "control_folder": str(folder)}
    app.conf.update(
        broker_url="filesystem://localhost//",
        broker_transport=f"{__name__}:FolderTransport",
        broker_transport_options=options | {"polling_interval": 0.05},
    )


@app.task(name="run_job")  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    jobs.run_job(job_id)


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def keep_our_logging(**_: Any) -> None:
    """Having a listener stops Celery from replacing the formatter that keeps comments out of logs."""


@signals.worker_ready.connect  # type: ignore[untyped-decorator]
def start_housekeeping(sender: Any, **_: Any) -> None:
    threading.Thread(target=keep_house, args=[sender.hostname, list(app.amqp.queues.consume_from)], daemon=True).start()


@signals.worker_shutting_down.connect  # type: ignore[untyped-decorator]
def hand_over(**_: Any) -> None:
    jobs.leave_shared_jobs()


@signals.worker_shutdown.connect  # type: ignore[untyped-decorator]
def sign_off(sender: Any, **_: Any) -> None:
    jobs.forget_worker(sender.hostname)


def keep_house(name: str, kinds: list[str]) -> None:
    if "import" in kinds:
        start_helpers(warm_up_fully)
        # This process scrubs files' names and videos' titles itself.
        scrub("@Kavi")
    for beat in itertools.count():
        try:
            jobs.note_worker(name, kinds)
            jobs.recover_jobs()
            if not settings.SHARED_JOBS.isdisjoint(kinds):
                jobs.offer_help()
            if beat % TIDY_EVERY == 0:
                tidy_imports()
            steer_where_due()
        except Exception:
            log.exception("Housekeeping failed and will be tried again")
            connection.close()
        time.sleep(jobs.BEAT.total_seconds())
