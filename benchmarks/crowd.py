"""Many annotators at a human pace, during an import and a baseline run: python -m benchmarks.crowd FILE

FILE is from benchmarks.comments. Its first 20,000 comments are labelled, and 10,000 of them are trained on; the whole
file is imported into the same project meanwhile. With --steering the whole file is imported first, and the job
that runs meanwhile is `mandram prioritise`.
"""

import argparse
import random
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from benchmarks.pipeline import CREATE, LABELS, serve_with_worker, with_votes
from tests.install import Api, Install

TOKENS = """
import django; django.setup()
from corpus.accounts import add_member, issue_token
from corpus.projects import find_project
for at in range({people}):
    print(issue_token(add_member(find_project("bench"), f"person{{at}}", "annotator").user, "bench"))
"""


def annotate(api: Api, think: float, stop: threading.Event) -> list[tuple[float, float]]:
    """When each vote was sent, and how long it took."""
    chance, times = random.Random(), []
    stop.wait(chance.random() * think)
    api.post("consent")
    items = api.post("next")["items"]
    while items and not stop.wait(think * (0.5 + chance.random())):
        start = time.perf_counter()
        key = LABELS[int(items[0]["id"]) % len(LABELS)]
        items = api.post("votes", item=items[0]["id"], labels=[key], request_id=str(chance.random()))["items"]
        times.append((start, time.perf_counter() - start))
    return times


def prepare(install: Install, file: Path, folder: Path, people: int) -> list[str]:
    with file.open(encoding="utf-8") as lines:
        (folder / "first.jsonl").write_text("".join(islice(lines, 10_000)), "utf-8")
        (folder / "second.jsonl").write_text("".join(islice(lines, 10_000)), "utf-8")
    with_votes(folder / "first.jsonl", folder / "voted.jsonl")
    install.json("create", "bench", *CREATE)
    install.json("import", "bench", "voted.jsonl", "second.jsonl")
    install.json("release", "bench", "--out", "out")
    script = [install.program[0], "-c", TOKENS.format(people=people)]
    environment = install.env | {"DJANGO_SETTINGS_MODULE": "mandram.settings"}
    return subprocess.run(script, env=environment, capture_output=True, text=True, check=True).stdout.split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--think", type=float, default=8, help="mean seconds on a comment")
    parser.add_argument("--seconds", type=float, default=40, help="of each phase")
    parser.add_argument("--steering", action="store_true")
    parser.add_argument("--postgres", default="")
    parser.add_argument("--redis", default="")
    options, stop = parser.parse_args(), threading.Event()
    with (
        tempfile.TemporaryDirectory() as folder,
        Install(Path(folder) / "home", options.postgres, options.redis) as install,
        ThreadPoolExecutor(options.people) as pool,
    ):
        tokens = prepare(install, options.file.resolve(), Path(folder), options.people)
        commands = [["baseline", "bench"], ["import", "bench", options.file.resolve()]]
        if options.steering:
            install.json(*commands[1])
            commands = [["prioritise", "bench"]]
        serve_with_worker(install)
        working = [pool.submit(annotate, Api(install.port, "bench", each), options.think, stop) for each in tokens]
        try:
            time.sleep(options.seconds / 2)
            busy = time.perf_counter()
            jobs = [install.start(*command) for command in commands]
            while time.perf_counter() < busy + options.seconds and all(job.poll() is None for job in jobs):
                time.sleep(0.1)
            calm = time.perf_counter()
        finally:
            stop.set()
        votes = [vote for each in working for vote in each.result()]
    for name, start, end in (("alone", 0, busy), (f"during the jobs ({calm - busy:.0f} s)", busy, calm)):
        times = sorted(seconds * 1000 for when, seconds in votes if start <= when < end)
        middle, slow = statistics.median(times), times[len(times) * 95 // 100]
        print(f"{len(times)} votes {name}: p50 {middle:.1f} ms, p95 {slow:.1f} ms, longest {times[-1]:.0f} ms")


if __name__ == "__main__":
    main()
