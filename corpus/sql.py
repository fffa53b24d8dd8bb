"""Plain SQL for the paths where building a queryset costs more than running it: bulk writes and the router.

Statements are written once, in what SQLite and PostgreSQL share. Only this file, start-up and restoring tell
them apart.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import batched, chain
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from django.utils import timezone

# Long jobs write this many rows at a time, so that labelling never waits long for SQLite's one writer.
CHUNK = 2000
# And this many where rows are costly to write.
SHORT_CHUNK = 500
ROWS_A_STATEMENT = 50
OTHER_CLIENTS = (
    "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() "
    "AND backend_type = 'client backend'"
)
# The database is away, full or busy, and the same statement may work later.
OUTAGES = (OperationalError, InterfaceError)
LOCK_NOT_AVAILABLE = "55P03"

# These change no value. Without them sqlite3 searches for an adapter each time, which is a third of an insert's work.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(bytes, bytes)
sqlite3.register_adapter(type(None), dict[None, None]().get)


def chunks[T](items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    return map(list, batched(items, size, strict=False))


def turns[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Chunks for a job to write, one transaction each."""
    for chunk in chunks(items, size):
        yield chunk
        _tidy()


def fetch(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def execute(sql: str, *params: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def marks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def listed(column: str) -> str:
    """The aggregate that joins a column's values with commas."""
    return f"string_agg({column}::text, ',')" if connection.vendor == "postgresql" else f"group_concat({column})"


def now() -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    quoted = connection.ops.quote_name
    target = f"{quoted(model._meta.db_table)} ({', '.join(map(quoted, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            # Many rows to a statement, past Django's rewriting of it. OR FAIL spares a journal for each.
            row = f"({', '.join('?' * len(columns))})"
            for some in chunks(rows, ROWS_A_STATEMENT):
                statement = f"INSERT OR FAIL INTO {target} VALUES {', '.join([row] * len(some))}"
                with connection.wrap_database_errors:
                    connection.connection.execute(statement, list(chain.from_iterable(some)))


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row has the columns' new values, then the id."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", list(rows))


@contextmanager
def locked(project_id: int) -> Iterator[None]:
    """A transaction that no other `locked` one on this project overlaps. Project 0 stands for the installation."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            execute("SELECT pg_advisory_xact_lock(%s)", project_id)
            yield
    else:
        # On SQLite every transaction holds the write lock.
        with nullcontext() if connection.in_atomic_block else _in_line(), transaction.atomic():
            yield


def writing() -> AbstractContextManager[None]:
    """A transaction for rows that nothing else touches yet. It keeps votes waiting only where it must, on SQLite."""
    return transaction.atomic() if connection.vendor == "postgresql" else locked(0)


@contextmanager
def _in_line() -> Iterator[None]:
    """SQLite's writers poll ever more slowly, so a vote can lose to a long job for seconds. This wakes them at once."""
    folder = os.open(settings.HOME, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside see one state of the database, and keep no writer waiting."""
    if connection.in_atomic_block:
        yield
        return
    execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else "BEGIN DEFERRED")
    try:
        yield
    finally:
        execute("ROLLBACK")


def analyse(*tables: type[models.Model]) -> None:
    """Without fresh statistics PostgreSQL scans tables that have just been filled, and until a vacuum it cannot count
    from an index alone."""
    if connection.vendor == "postgresql":
        _analyse([model._meta.db_table for model in tables])


def _tidy() -> None:
    """Otherwise SQLite empties its log in whichever commit fills it, with votes waiting, and PostgreSQL scans a table
    that has outgrown its statistics again for every chunk."""
    if connection.in_atomic_block:
        return
    if connection.vendor != "postgresql":
        fetch("PRAGMA wal_checkpoint(PASSIVE)")
        return
    # The count of changes comes late, and the size misses rows that fill the space of deleted ones.
    grown = """
        SELECT relname FROM pg_class WHERE relname = ANY(%s) AND pg_table_is_visible(oid) AND (
            pg_relation_size(oid) / 8192 > 3 * relpages + 30
            OR pg_stat_get_mod_since_analyze(oid) > 2 * reltuples + 2000
        )
    """
    if found := fetch(grown, connection.introspection.django_table_names()):
        _analyse([name for (name,) in found])


def _analyse(tables: list[str]) -> None:
    # Truncating would lock out votes.
    execute(("ANALYZE " if connection.in_atomic_block else "VACUUM (ANALYZE, TRUNCATE off) ") + ", ".join(tables))


@receiver(connection_created)
def tune_connection(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """By default PostgreSQL compiles a long query, which here takes longer than running it; and plans for a spinning
    disk, so that it scans a table rather than look up a chunk of its rows."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off; SET random_page_cost = 1.1")


def rewrite_files(waiting: Callable[[], object]) -> None:
    """Rewrites the database's files without their dead rows.

    A long read, such as a backup, keeps those rows alive. Waiting for it with a lock in hand or asked for would
    hold up every vote, so each step gives up at once and is tried again.
    """

    def insist(attempt: Callable[[], bool]) -> None:
        while not attempt():
            waiting()
            time.sleep(0.5)

    if connection.vendor == "postgresql":
        [(began,)] = fetch("SELECT now()")
        insist(lambda: not fetch(f"SELECT 1 {OTHER_CLIENTS} AND backend_xmin IS NOT NULL AND xact_start < %s", began))
        for table in connection.introspection.django_table_names(only_existing=True):
            insist(partial(_rewrite_table, table))
    else:
        execute("VACUUM")
        insist(_empty_log)


def _rewrite_table(table: str) -> bool:
    # Longer than the second after which autovacuum gives way.
    execute("SET lock_timeout = 1500")
    try:
        execute(f"VACUUM FULL {connection.ops.quote_name(table)}")
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", "") != LOCK_NOT_AVAILABLE:
            raise
        return False
    finally:
        execute("RESET lock_timeout")
    return True


def _empty_log() -> bool:
    [(patience,)] = fetch("PRAGMA busy_timeout")
    execute("PRAGMA busy_timeout = 50")
    try:
        return not fetch("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
    finally:
        execute(f"PRAGMA busy_timeout = {patience}")


def count_alike(model: type[models.Model], columns: Sequence[str], firsts: Sequence[int]) -> list[tuple[Any, ...]]:
    """Each combination of these columns' values, and its count, where the first column has one of `firsts`.

    One index must hold the columns in order. GROUP BY would compare every row with the one before. This jumps from
    each combination to the next and has the index count the rows between, several times faster where few exist.
    """
    if not firsts:
        return []
    table, names = model._meta.db_table, ", ".join(columns)

    def same(count: int) -> str:
        return " AND ".join(f"t.{column} = kind.{column}" for column in columns[:count])

    def first(where: str, start: int) -> str:
        return f"(SELECT t.id FROM {table} t WHERE {where} ORDER BY {', '.join(columns[start:])} LIMIT 1)"

    starts = ", ".join(first(f"t.{columns[0]} = %s", 1) for _ in firsts)
    following = (first(f"{same(at)} AND t.{columns[at]} > kind.{columns[at]}", at) for at in range(1, len(columns)))
    return fetch(
        f"""
        WITH RECURSIVE kind AS (
            SELECT {names} FROM {table} WHERE id IN ({starts})
            UNION ALL
            SELECT {", ".join(f"n.{column}" for column in columns)}
            FROM kind JOIN {table} n ON n.id = COALESCE({", ".join(reversed([*following]))})
        )
        SELECT {names}, (SELECT COUNT(*) FROM {table} t WHERE {same(len(columns))}) FROM kind ORDER BY {names}
        """,
        *firsts,
    )
