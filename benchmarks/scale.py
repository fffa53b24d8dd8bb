"""Times every page, API route and command on comments with three votes each: python -m benchmarks.scale FILE

FILE is from benchmarks.comments. Routes come from the app's own list, so a new one is timed too. Those that only take
a POST are left to the commands that do the same work.
"""

import argparse
import json
import os
import re
import statistics
import tempfile
import urllib.error
from collections.abc import Iterator
from pathlib import Path

from benchmarks.pipeline import CREATE, LABELS, Visitor, label, run_measured, serve_with_worker, timed, with_votes
from tests.install import Install

WAITING = 500
QUICK = """
features.ngrams = {}
classifiers.nb = { kind = "naive-bayes" }
models = [{ features = "ngrams", classifiers = "nb" }]
"""
# Routes that need a query, or do other work with one.
QUERIES = {
    "comments": ["", "q=nalla", "language=ta", "label=hope-speech"],
    "api-list-comments": ["", "q=nalla", "label=hope-speech"],
    "agreement": ["", "tab=labels", "tab=annotators", "tab=trends"],
    "api-list-agreement-tables": ["by=labels", "by=annotators"],
    "confusions": [f"first={LABELS[2]}&second={LABELS[3]}"],
    "compare": ["old=1&new=2"],
    "api-list-changes": ["since=2"],
    "api-list-terms": ["language=en"],
    "baseline-result": ["id=2"],
}


def addresses(ids: dict[str, object]) -> Iterator[str]:
    import django

    django.setup()
    from tests.routes import routes

    for name, route in routes():
        if "<slug:slug>" in route or name in ("projects", "account", "api-list-projects", "api-schema"):
            filled = re.sub(r"(\w+)/<.+?>", lambda at: f"{at[1]}/{ids.get(at[1], 1)}", route)
            yield from (f"{filled}?{query}".rstrip("?") for query in QUERIES.get(name, [""]))


def command(install: Install, *arguments: object) -> None:
    seconds, megabytes = run_measured(install, *arguments)
    print(f"{seconds:9.2f} s  {megabytes:5} MB  mandram {' '.join(map(str, arguments))}", flush=True)


def fill(install: Install, file: Path, folder: Path, models: bool) -> None:
    with_votes(file, folder / "voted.jsonl")
    (folder / "more.txt").write_text("".join(f"one more comment with the number {at}\n" for at in range(WAITING)))
    install.json("create", "bench", *CREATE)
    command(install, "import", "bench", "voted.jsonl")
    command(install, "release", "bench", "--out", "first")
    command(install, "import", "bench", "more.txt")
    command(install, "release", "bench", "--out", "second.zip")
    (folder / "quick.toml").write_text(QUICK)
    command(install, "baseline", "bench", "--suite", "default" if models else "quick.toml")
    for name in ("agreement", "checklist", "comments", *["suspects", "curves"] * models):
        command(install, name, "bench")
    command(install, "compare", "bench", 1, 2)
    command(install, "audit", "first/splits/train.jsonl", "first/splits/dev.jsonl", "first/splits/test.jsonl")
    command(install, "backup", "backup.zip")


def measure(install: Install) -> None:
    serve_with_worker(install)
    browser = Visitor(install, "bench")
    browser.send(browser.base + "label/", b"consent=")
    browser.send(browser.base + "disputes/", b"size=30")
    times = label(install.annotator("bench", "anbu"), WAITING // 2)
    print(f"{statistics.median(times) * 1000:9.1f} ms  POST votes/")
    ids: dict[str, object] = {"p": "bench", "projects": "bench", "releases": 2, "cells": 2}
    runs = json.loads(browser.send(f"{install.url}/api/v1/projects/bench/releases/2/baselines/"))
    ids["baselines"] = runs["results"][0]["id"]
    found, skipped = [], []
    for address in addresses(ids):

        def load(address: str = address) -> None:
            browser.send(install.url + address)

        try:
            first = timed(load)
        except urllib.error.HTTPError as error:
            error.close()
            skipped += [f"{address} ({error.code})"] * (error.code != 405)
            continue
        # Each of the server's processes is slower the first time.
        loads = [first, *(timed(load) for _ in range(6 if first < 3 else 0))]
        found.append((statistics.median(loads), max(loads), address))
    for seconds, longest, address in sorted(found, reverse=True):
        print(f"{seconds * 1000:9.0f} ms  (longest {longest * 1000:5.0f})  {address}")
    print("Not timed:", *skipped)
    # Last, since it goes on retraining as votes come in.
    command(install, "prioritise", "bench")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--postgres", default="")
    parser.add_argument("--redis", default="")
    parser.add_argument(
        "--models", action="store_true", help="train the default suite, suspects and curves, which is slow"
    )
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Install(Path(folder) / "home", options.postgres, options.redis) as install,
    ):
        os.environ |= {"DJANGO_SETTINGS_MODULE": "mandram.settings", "MANDRAM_HOME": f"{folder}/routes"}
        fill(install, options.file.resolve(), Path(folder), options.models)
        measure(install)


if __name__ == "__main__":
    main()
