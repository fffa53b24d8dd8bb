"""Writes a backup from one read of the database, which keeps no writer waiting."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from corpus import audit_log
from corpus.errors import Refused
from corpus.models import Event
from corpus.sql import snapshot
from mandram.backup.archive import writing
from mandram.backup.files import HOME, home_files, stored_files, stores
from mandram.backup.tables import dump_table, existing_tables
from mandram.startup import unknown_migrations

# Told each step, and how many rows it has dealt with.
Progress = Callable[[str, int], object]


def write_backup(file: IO[bytes], keys: dict[str, str], progress: Progress) -> dict[str, Any]:
    rows, files = Counter[str](), 0
    left_out: list[str] = []

    def counted(table: str, more: int) -> None:
        rows[table] += more
        progress("Saving the database", rows.total())

    manifest: dict[str, Any] = {"version": settings.VERSION, "created": timezone.now().isoformat(timespec="seconds")}
    with writing(file, manifest) as writer:
        with snapshot():
            migrations, tables = existing_tables()
            if not tables:
                raise Refused("There is nothing to back up: this database has never been used. Check MANDRAM_HOME.")
            if unknown_migrations(MigrationLoader(connection), migrations):
                raise Refused("This database was last used by a later version of Mandram. Back it up with that one.")
            for name, table in tables.items():
                writer.add(f"tables/{name}", dump_table(table, partial(counted, name)))
        manifest |= {"migrations": migrations, "rows": rows}
        # After the database, so that the ledger has at least every erasure that the rows do.
        progress("Saving the keys and files", 0)
        for name, key in keys.items():
            writer.add(f"keys/{name}", [key.encode()])
        for alias, store in stores().items():
            for name in home_files(left_out) if alias == HOME else stored_files(store):
                with suppress(FileNotFoundError), store.open(name) as stored:
                    writer.add(f"{alias}/{name}", stored.chunks())
                    files += 1
    return {"created": manifest["created"], "rows": rows.total(), "files": files, "left_out": left_out}


def log_backup() -> None:
    # The disk may be full, or the tables an earlier version's, and those are the times when a backup matters most.
    with suppress(DatabaseError):
        audit_log.record(None, Event.Action.EXPORT, "Made a backup of the whole installation")
