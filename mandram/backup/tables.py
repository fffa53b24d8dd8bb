"""Any app's table as lines of JSON that either database can load.

The models are the migrations' own, as of the backup, so that a later version can load the rows as they were and then
migrate them. Values go past the ORM, which is several times quicker and leaves a custom field's stored form alone.
"""

import base64
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import orjson
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from corpus.sql import CHUNK, insert_rows

Table = type[models.Model]
Convert = Callable[[Any], Any]

# For each type that JSON lacks or that the databases give differently: to JSON, and back. None leaves it as it is.
_TYPES: dict[str, tuple[Convert, Convert | None]] = {
    "BinaryField": (lambda value: base64.b64encode(value).decode(), base64.b64decode),
    "BooleanField": (bool, None),
    "DateTimeField": (lambda value: str(datetime.replace(value, tzinfo=None)), None),
    "DateField": (str, None),
    "TimeField": (str, None),
    "DecimalField": (str, None),
    "JSONField": (str, None),
    "FloatField": (lambda value: value if math.isfinite(value) else str(value), float),
    "UUIDField": (lambda value: UUID(str(value)).hex, None),
    "DurationField": (
        lambda value: value // timedelta.resolution if isinstance(value, timedelta) else value,
        lambda value: models.DurationField().get_db_prep_value(timedelta(microseconds=value), connection),
    ),
}


def existing_tables() -> tuple[list[tuple[str, str]], dict[str, Table]]:
    """The migrations that the database has had, and the tables that they made."""
    loader = MigrationLoader(connection)
    applied = sorted(key for key in loader.applied_migrations if key[0] in loader.migrated_apps)
    state = loader.project_state([key for key in applied if key in loader.graph.nodes])
    present = connection.introspection.table_names()
    stored = [each for each in state.apps.get_models(include_auto_created=True) if not each._meta.proxy]
    return applied, {each._meta.db_table: each for each in stored if each._meta.db_table in present}


def _types(table: Table) -> dict[str, str]:
    types = {}
    for field in table._meta.local_concrete_fields:
        target: Any = field
        while target.is_relation:
            target = target.target_field
        if not field.generated:
            types[str(field.column)] = target.get_internal_type()
    return types


def _converter(types: Iterable[str], way: int) -> Callable[[Iterable[Sequence[Any]]], list[list[Any]]]:
    steps = [(at, step) for at, kind in enumerate(types) if kind in _TYPES and (step := _TYPES[kind][way])]

    def convert(rows: Iterable[Sequence[Any]]) -> list[list[Any]]:
        changed = list(map(list, rows))
        for at, step in steps:
            for row in changed:
                if row[at] is not None:
                    row[at] = step(row[at])
        return changed

    return convert


def dump_table(table: Table, counted: Callable[[int], object]) -> Iterator[bytes]:
    types, quoted = _types(table), connection.ops.quote_name
    convert = _converter(types.values(), 0)
    yield orjson.dumps(list(types)) + b"\n"
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(map(quoted, types))} FROM {quoted(table._meta.db_table)}")
        while rows := cursor.fetchmany(CHUNK):
            yield orjson.dumps(convert(rows)) + b"\n"
            counted(len(rows))


def load_table(table: Table, lines: Iterator[bytes], counted: Callable[[int], object]) -> None:
    columns, types = orjson.loads(next(lines)), _types(table)
    convert = _converter([types[column] for column in columns], 1)
    for line in lines:
        insert_rows(table, columns, rows := convert(orjson.loads(line)))
        counted(len(rows))
