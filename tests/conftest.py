import os
import shutil

import psycopg
import pytest
import redis
from django.conf import settings
from hypothesis import settings as hypothesis

from tests.install import Install

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


def pytest_collection_modifyitems(items):
    if not settings.POSTGRES:
        items[:] = [item for item in items if not item.get_closest_marker("services_only")]
        return
    storing = [item for item in items if {"transactional_db", "install"} & set(item.fixturenames)]
    items[:] = [item for item in storing if not item.get_closest_marker("sqlite_only")]
    try:
        psycopg.connect(settings.POSTGRES, connect_timeout=3).close()
        with redis.Redis.from_url(settings.BROKER_URL, socket_connect_timeout=3) as broker:
            broker.ping()
    except psycopg.Error, redis.RedisError:
        for item in items:
            item.add_marker(pytest.mark.skip("no PostgreSQL at MANDRAM_TEST_POSTGRES, or Redis at MANDRAM_TEST_REDIS"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("MANDRAM_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here. {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def emptying_quickly():
    """Between tests, TRUNCATE on PostgreSQL and remaking Django's unused permissions took longer than the tests."""

    def delete_rows(_, style, tables, **options):
        return [f'DELETE FROM "{table}"' for table in tables]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("django.core.management.commands.flush.emit_post_migrate_signal", lambda *_: None)
        patch.setattr("django.db.backends.postgresql.operations.DatabaseOperations.sql_flush", delete_rows)
        yield


@pytest.fixture
def make_study(transactional_db):
    from tests.study import Study

    yield Study
    for upload in settings.STAGING.iterdir():
        shutil.rmtree(upload)


@pytest.fixture
def study(make_study):
    return make_study()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    with Install(tmp_path_factory.mktemp("migrated") / "home", settings.POSTGRES) as empty:
        empty.json("log")
        yield empty


@pytest.fixture
def install(tmp_path, migrated):
    """Its tables are copied, since making them takes longer than many a test."""
    with Install(tmp_path / "home", settings.POSTGRES, settings.BROKER_URL, template=migrated) as fresh:
        yield fresh


@pytest.fixture
def browser():
    from tests.browser import chromium

    with chromium() as running:
        yield running
