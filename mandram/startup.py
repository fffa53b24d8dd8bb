"""What every command does before it touches the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from corpus.errors import Refused
from corpus.sql import OUTAGES, execute, fetch
from mandram import peers

# Projects' locks are numbered from 0.
SCHEMA_LOCK = -1


def load_django(alone: bool = False) -> None:
    """Loads Django without touching the database. `alone` keeps every other process out of the home."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mandram.settings")
    os.environ.setdefault("PGCONNECT_TIMEOUT", "10")
    os.umask(0o077)
    if os.environ.get("DATABASE_URL", "").startswith("postg") and not find_spec("psycopg"):
        raise Refused('PostgreSQL needs an extra: in the checkout, run pip install ".[postgres]".')
    if os.environ.get("MANDRAM_OIDC_ISSUER") and not find_spec("authlib"):
        raise Refused('OpenID Connect needs an extra: in the checkout, run pip install ".[oidc]".')
    peers.enter_home(alone)
    django.setup()
    peers.introduce()


def start_django() -> None:
    """Loads Django and brings the database up to date."""
    load_django()
    with schema_lock():
        peers.check_agreement()
        executor = MigrationExecutor(connection)
        if unknown_migrations(executor.loader, list(executor.loader.applied_migrations)):
            raise Refused("This database was last used by a later version of Mandram. Upgrade, or restore a backup.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)


@contextmanager
def explaining_database() -> Iterator[None]:
    try:
        yield
    except OUTAGES as error:
        raise Refused(f"The database cannot be used: {str(error).splitlines()[0].rstrip('.')}.") from None


@contextmanager
def schema_lock() -> Iterator[None]:
    """One process at a time migrates or restores, on however many machines."""
    with FileLock(settings.HOME / "start.lock"):
        if connection.vendor != "postgresql":
            yield
            return
        fetch("SELECT pg_advisory_lock(%s)", SCHEMA_LOCK)
        try:
            yield
        finally:
            execute("SELECT pg_advisory_unlock(%s)", SCHEMA_LOCK)


def unknown_migrations(loader: MigrationLoader, applied: list[tuple[str, str]]) -> bool:
    """Whether an app that this version has was migrated further than this version goes."""
    known = {*loader.disk_migrations, *(old for each in loader.disk_migrations.values() for old in each.replaces)}
    return any(app in loader.migrated_apps and (app, name) not in known for app, name in applied)
