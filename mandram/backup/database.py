"""Replaces the whole database with a backup's, or leaves it as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from corpus.errors import Refused
from corpus.sql import execute, fetch
from mandram.backup.archive import LATER, Backup
from mandram.backup.files import database_files
from mandram.backup.saving import Progress
from mandram.backup.tables import Table, existing_tables, load_table
from mandram.storages import DRAFT


@contextmanager
def new_database() -> Iterator[None]:
    """Inside, the database is empty. It takes the old one's place only if the block ends well."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            # Someone else's tables may share the database.
            ours = {*existing_tables()[1], *connection.introspection.django_table_names(), "django_migrations"}
            execute(f"DROP TABLE IF EXISTS {', '.join(map(connection.ops.quote_name, ours))} CASCADE")
            yield
        return
    path = Path(connection.settings_dict["NAME"])
    draft = Path(f"{path}{DRAFT}")
    connection.close()
    _remove(database_files(draft))
    connection.settings_dict["NAME"] = draft
    try:
        yield
        fetch("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()
        # The old log would be played into the new file.
        _remove(database_files(path)[1:])
        draft.replace(path)
    finally:
        connection.close()
        connection.settings_dict["NAME"] = path
        _remove(database_files(draft))


def _remove(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def load_database(backup: Backup, last_ids: dict[str, int], progress: Progress) -> int:
    """Makes the tables as they were, fills them, and migrates them to this version. Returns the number of rows."""
    progress("Making the tables", 0)
    _migrate(backup.migrations)
    tables, rows = existing_tables()[1], 0

    def counted(more: int) -> None:
        nonlocal rows
        progress("Loading the database", rows := rows + more)

    if any(backup.manifest["rows"].get(name) for name in set(backup.names("tables")) - set(tables)):
        raise Refused(LATER)
    try:
        with connection.constraint_checks_disabled(), transaction.atomic():
            for name in sorted(set(backup.names("tables")) & set(tables)):
                # A migration may have made rows of its own.
                execute(f"DELETE FROM {connection.ops.quote_name(name)}")
                with backup.open("tables", name) as lines:
                    load_table(tables[name], iter(lines), counted)
            progress("Checking the references between tables", 0)
            connection.check_constraints()
    except (DataError, IntegrityError) as error:
        # Its message may quote a comment. SQLite takes NUL characters and overlong values, and PostgreSQL does not.
        cause = type(error.__cause__ or error).__name__
        raise Refused(f"This database does not accept the backup's rows ({cause}). Nothing was changed.") from None
    _set_sequences(tables, last_ids)
    progress("Bringing the database up to this version", 0)
    _migrate(None)
    # Has Django make the content types and permissions of any newer models.
    call_command("migrate", verbosity=0)
    return rows


def _migrate(targets: list[tuple[str, str]] | None) -> None:
    def settle(action: str, *_: object) -> None:
        # Within one transaction, PostgreSQL alters no table that has checks outstanding.
        if action == "apply_success" and connection.in_atomic_block:
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    graph = executor.loader.graph
    wanted = graph.leaf_nodes() if targets is None else [key for key in targets if key in graph.nodes]
    # Naming a migration that has been applied would undo those after it.
    steps = dict.fromkeys(step for key in wanted for step in graph.forwards_plan(key))
    plan = [(graph.nodes[key], False) for key in steps if key not in executor.loader.applied_migrations]
    executor.migrate(wanted, plan)


def last_ids() -> dict[str, int]:
    """The last id that each table has given out."""
    if connection.vendor != "postgresql":
        return dict(fetch("SELECT name, seq FROM sqlite_sequence"))
    return dict(
        fetch(
            """
            SELECT t.relname, COALESCE(pg_sequence_last_value(s.oid), 0) FROM pg_class s
            JOIN pg_depend d ON d.objid = s.oid AND d.deptype IN ('a', 'i') JOIN pg_class t ON t.oid = d.refobjid
            WHERE s.relkind = 'S' AND pg_table_is_visible(t.oid)
            """
        )
    )


def _set_sequences(tables: dict[str, Table], used: dict[str, int]) -> None:
    """Ids carry on from the highest ever given out, so that an old link or cookie cannot come to mean another row."""
    for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
        execute(statement)
    now = last_ids()
    for name, table in tables.items():
        if table._meta.auto_field and used.get(name, 0) > now.get(name, 0):
            if connection.vendor == "postgresql":
                column = table._meta.auto_field.column
                execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", f'"{name}"', column, used[name])
            else:
                execute("DELETE FROM sqlite_sequence WHERE name = %s", name)
                execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", name, used[name])
