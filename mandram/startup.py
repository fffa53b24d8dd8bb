import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from corpus.errors import Refused


def start_django() -> None:
    """Loads Django and brings the database up to date."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mandram.settings")
    os.umask(0o077)
    if os.environ.get("DATABASE_URL", "").startswith("postg"):
        try:
            import psycopg  # noqa: F401
        except ImportError:
            raise Refused('PostgreSQL needs an extra: in the checkout, run pip install ".[postgres]".') from None
    django.setup()
    with FileLock(settings.HOME / "start.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
