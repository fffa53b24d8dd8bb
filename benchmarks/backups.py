"""Backs up a fully labelled study and moves it to PostgreSQL and back: `python -m benchmarks.backups COMMENTS.jsonl`.

It starts a PostgreSQL of its own, and fails unless every row comes back the same.
"""

import json
import os
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

from benchmarks.pipeline import with_votes
from tests import services
from tests.install import Install


def timed(title: str, install: Install, *arguments: object) -> None:
    start = time.monotonic()
    process = install.start(*arguments)
    _, status, usage = os.wait4(process.pid, 0)
    install.started.pop()
    assert status == 0, install.log.read_text()
    seconds, own = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(f"{title}: {seconds:.1f} s, {own:.1f} s of its own CPU time, {usage.ru_maxrss // 1024} MB", flush=True)


def rows(backup: Path) -> Counter[tuple[str, int]]:
    def in_one_form(value: object) -> object:
        # PostgreSQL reorders the keys of JSON.
        is_object = isinstance(value, str) and value.startswith(('{"', '[{"')) and value.endswith(("}", "]"))
        return json.dumps(json.loads(str(value)), sort_keys=True) if is_object else value

    with zipfile.ZipFile(backup) as archive:
        return Counter(
            (name, hash(tuple(map(in_one_form, row))))
            for name in archive.namelist()
            # Backups and restores add to the audit log.
            if name.startswith("tables/") and name != "tables/corpus_event"
            for line in archive.open(name)
            for row in json.loads(line)
        )


def main(comments: Path, folder: Path) -> None:
    with_votes(comments, folder / "voted.jsonl")
    with services.postgres() as server, Install(folder / "a") as first, Install(folder / "b", server.url) as second:
        first.json("create", "study", "--taxonomy", "homotransphobia")
        first.json("import", "study", "voted.jsonl")
        timed("Backup from SQLite", first, "backup", "1.zip")
        timed("Restore to PostgreSQL", second, "restore", "1.zip")
        timed("Backup from PostgreSQL", second, "backup", "2.zip")
        timed("Restore to SQLite", last := Install(folder / "c"), "restore", "2.zip")
        last.json("backup", "3.zip")
        [(votes,)] = last.query("SELECT COUNT(*) FROM annotation_vote")
    before, after = rows(folder / "1.zip"), rows(folder / "3.zip")
    assert before == after, Counter(table for table, _ in (before - after) + (after - before))
    print(f"{votes:,} votes, in a file of {(folder / '1.zip').stat().st_size / 1e6:.0f} MB. Every row is the same.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
