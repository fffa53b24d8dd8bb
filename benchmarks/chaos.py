"""Breaks each part in turn, during an import, while 20 annotators label: `python -m benchmarks.chaos DATABASE`.

DATABASE is `sqlite` or `postgres`. It starts a PostgreSQL and a Redis of its own, and needs root to mount the
small disk that it fills. It fails if a vote is lost or doubled, a comment has too many, or a job never ends.
"""

import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from tests.chaos import small_disk, under_load
from tests.install import until

COUNT = "SELECT COUNT(*) FROM corpus_comment"


def main(on_services: bool, folder: Path) -> None:
    with small_disk(500) as disk, under_load(folder, on_services, disk, pause=0.3) as chaos:
        faults = {"web server killed": chaos.kill_web_server, "worker killed": chaos.kill_worker}
        if on_services:
            faults |= {"Redis killed": chaos.kill_redis, "PostgreSQL killed": chaos.kill_postgres}
        faults["disk full"] = partial(chaos.fill_disk, 10)
        for name, fault in faults.items():
            jobs, before = len(chaos.jobs()), chaos.install.query(COUNT)
            chaos.start_import(12_000)
            until(lambda before=before: chaos.install.query(COUNT) > before, 120)
            fault()
            start = time.monotonic()
            chaos.everyone_labels()
            labelling = time.monotonic() - start
            chaos.jobs_end()
            ended = time.monotonic() - start
            print(
                f"{name}: all labelling after {labelling:.1f} s, jobs ended after {ended:.0f} s:", chaos.jobs()[jobs:]
            )
        chaos.start_import(10)
        chaos.check()
        assert chaos.jobs()[-1][0] == "done"
        failures = sum((person.failures for person in chaos.people), Counter[str]())
        print(f"{chaos.votes():,} votes acknowledged, each stored once. Requests sent again: {dict(failures)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try:
            main(sys.argv[1] == "postgres", Path(scratch))
        except BaseException:
            print(Path(scratch, "server.log").read_text()[-4000:], file=sys.stderr)
            raise
