"""Plain SQL for the paths where building a queryset costs more than running it: bulk writes and the router.

Statements are written once, in what SQLite and PostgreSQL share. This is the only file that tells them apart.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.utils import timezone

T = TypeVar("T")
# Long jobs write this many rows at a time, so that labelling never waits long for SQLite's one writer.
CHUNK = 2000


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def fetch(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def execute(sql: str, *params: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def marks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def now() -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    target = f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks(columns)})", list(rows))


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row has the columns' new values, then the id."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", list(rows))


@contextmanager
def locked(project_id: int) -> Iterator[None]:
    """A transaction that no other `locked` one on this project overlaps. Project 0 stands for the installation."""
    with transaction.atomic():
        # On SQLite every transaction already holds the write lock.
        if connection.vendor == "postgresql":
            execute("SELECT pg_advisory_xact_lock(%s)", project_id)
        yield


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
    """Without fresh statistics PostgreSQL scans tables that have just been filled."""
    if connection.vendor == "postgresql":
        execute("ANALYZE " + ", ".join(model._meta.db_table for model in tables))


def rewrite_files() -> bool:
    """Rewrites the database's files without their dead rows. False if a reader kept the old log alive."""
    if connection.vendor == "postgresql":
        for table in connection.introspection.django_table_names(only_existing=True):
            execute(f"VACUUM FULL {table}")
        return True
    execute("VACUUM")
    return not fetch("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
