"""Brings a backup back. Whatever it replaces is set aside first, and a restore that stops can be run again."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.base import File
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from corpus import audit_log, jobs, ledger
from corpus.errors import Refused
from corpus.importing.batches import roll_back
from corpus.importing.staging import discard_idle_uploads
from corpus.models import Batch, Comment, Event, Job, Project, Worker
from corpus.sql import analyse, fetch
from mandram import peers
from mandram.backup.archive import LATER, Backup
from mandram.backup.database import last_ids, load_database, new_database
from mandram.backup.files import HOME, REPLACED, database_files, stores
from mandram.backup.keys import Keys
from mandram.backup.replaying import Replay
from mandram.backup.saving import Progress, write_backup
from mandram.backup.tables import existing_tables
from mandram.backup.withdrawals import withdraw_again
from mandram.home import private_folder
from mandram.startup import schema_lock, unknown_migrations
from mandram.storages import Folder, whole_file

BEFORE = "before.zip"


def restore_backup(backup: Backup, keys: Keys, replace: bool, progress: Progress) -> dict[str, Any]:
    if unknown_migrations(MigrationLoader(None), backup.migrations):
        raise Refused(LATER)
    aside: Path = settings.HOME / REPLACED / f"{timezone.now():%Y%m%d-%H%M%S-%f}"
    with schema_lock():
        peers.check_alone()
        used = _set_database_aside(aside, keys, replace, progress)
        without_ledger = not used and ledger.is_empty()
        # The ledger only gains entries, so it can go first, and the database is never seen without them applied.
        _put_files(backup, "ledger", aside)
        with _unless_refused(aside), new_database():
            rows = load_database(backup, used, progress)
            _settle_jobs(used)
            progress("Erasing and masking again what has been since", 0)
            again = sum((Replay(project).run() for project in Project.objects.all()), Counter[str]())
            withdrawn = withdraw_again()
            detail = f"Restored the backup of {backup.manifest['created']}. Comments erased again: {again['erased']}"
            audit_log.record(None, Event.Action.ACCOUNT, detail)
            progress("Restoring the keys and files", 0)
            for alias in stores().keys() - {"ledger"}:
                _put_files(backup, alias, aside)
        keys.write(aside)
        if connection.vendor == "postgresql":
            # Left in place, it would be out of erasure's reach, and be opened by anyone who forgot DATABASE_URL.
            for path in filter(Path.exists, database_files(settings.HOME / "mandram.sqlite3")):
                path.rename(private_folder(aside) / path.name)
    analyse(*existing_tables()[1].values())
    discard_idle_uploads(timedelta())
    _purge(progress)
    return {
        "created": backup.manifest["created"],
        "rows": rows,
        "projects": list(Project.objects.order_by("slug").values_list("slug", flat=True)),
        "erased_again": again["erased"],
        "masked_again": again["masked"],
        "withdrawn_again": withdrawn,
        "without_ledger": without_ledger,
        "absent_projects": ledger.other_projects(Project.objects.all()),
        "set_aside": str(aside) if aside.exists() else None,
    }


def _set_database_aside(aside: Path, keys: Keys, replace: bool, progress: Progress) -> dict[str, int]:
    """Returns the last id that each of its tables gave out."""
    refusal = Refused("This installation is not empty. Add --replace to set what it has aside and restore over it.")
    try:
        tables = {"corpus_project", "auth_user"} & set(connection.introspection.table_names())
        if not any(fetch(f"SELECT 1 FROM {table} LIMIT 1") for table in tables):
            return {}
        if not replace:
            raise refusal
        used = last_ids() | {Comment._meta.db_table: fetch("SELECT MAX(last) FROM corpus_batch")[0][0] or 0}
        later = unknown_migrations(MigrationLoader(None), existing_tables()[0])
        if later and connection.vendor == "postgresql":
            raise Refused("This database is a later version's, and cannot be set aside. Restore into a new one.")
        if not later:
            with whole_file(private_folder(aside) / BEFORE) as file:
                write_backup(file, keys.old, lambda _, rows: progress("Setting aside what is here", rows))
            return used
    except DatabaseError:
        if connection.vendor == "postgresql":
            raise
        if not replace:
            raise refusal from None
        used = {}
    # A damaged file, or a later version's, can only be kept as it is.
    for path in filter(Path.exists, database_files(Path(connection.settings_dict["NAME"]))):
        shutil.copyfile(path, private_folder(aside) / path.name)
    return used


@contextmanager
def _unless_refused(aside: Path) -> Iterator[None]:
    """A refusal leaves the database as it was, and so must not leave a copy of it that erasure would miss."""
    try:
        yield
    except Refused:
        (aside / BEFORE).unlink(missing_ok=True)
        raise


def _put_files(backup: Backup, alias: str, aside: Path) -> None:
    store = stores()[alias]
    for name in backup.names(alias):
        if store.exists(name):
            with store.open(name) as present:
                if backup.has(alias, name, present.file):
                    continue
                present.seek(0)
                Folder(aside).save(name if alias == HOME else f"{alias}/{name}", present)
        with backup.open(alias, name) as content:
            store.save(name, File(content))


def _settle_jobs(used: dict[str, int]) -> None:
    """What was under way starts again, except an import that still needed its upload, which no backup has."""
    Worker.objects.all().delete()
    unfinished = Job.objects.filter(state__in=Job.OPEN)
    error = "It was under way when the backup was made, and backups have no uploads. Import the files again."
    unfinished.filter(kind="import").exclude(batch__stored=True).update(state=Job.State.FAILED, error=error)
    unfinished.update(state=Job.State.QUEUED, attempt=0, heartbeat=timezone.now())
    for batch in Batch.objects.filter(stored=False):
        roll_back(batch)
    # Comments' ids come from batches. A vote that still waits in a browser must not land on another comment.
    if latest := Batch.objects.order_by("last").last():
        Batch.objects.filter(pk=latest.pk).update(last=max(latest.last, used.get(Comment._meta.db_table, 0)))


def _purge(progress: Progress) -> None:
    """The backup's rows were written before they were erased again, and one rewrite clears them all."""
    waiting = Job.objects.filter(kind="purge", state=Job.State.QUEUED)
    if job := waiting.first():
        progress("Rewriting the database's files", 0)
        jobs.finish_job(job)
        waiting.update(state=Job.State.DONE)
