import os

import pytest

from tests.chaos import small_disk, under_load

pytestmark = pytest.mark.sqlite_only


def test_no_vote_is_lost_when_the_web_server_redis_and_postgresql_are_killed(tmp_path):
    with under_load(tmp_path, on_services=True) as chaos:
        for fault in (chaos.kill_web_server, chaos.kill_redis, chaos.kill_postgres):
            fault()
            chaos.everyone_labels()
        chaos.check()
        assert [state for state, *_ in chaos.jobs()] == ["done", "done"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")
def test_no_vote_is_lost_when_the_disk_is_full(tmp_path):
    with small_disk(30) as disk, under_load(tmp_path, on_services=False, disk=disk) as chaos:
        chaos.fill_disk()
        chaos.everyone_labels()
        chaos.check()
