"""`pytest --ds tests.on_services` runs the tests that store anything again, on PostgreSQL and Redis."""

import os

import dj_database_url

from tests.settings import *  # noqa: F403

POSTGRES = os.environ.get("MANDRAM_TEST_POSTGRES", "postgresql://postgres@127.0.0.1:5432/postgres")
BROKER_URL = os.environ.get("MANDRAM_TEST_REDIS", "redis://127.0.0.1:6379/0")
DATABASES = {"default": dj_database_url.parse(POSTGRES) | {"TEST": {"NAME": f"mandram_test_{os.getpid()}"}}}
DATABASES["default"]["OPTIONS"] = {"options": "-c synchronous_commit=off"}
