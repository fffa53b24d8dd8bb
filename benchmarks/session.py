"""A session of 30 while 8 others label, and a key to the next comment: python -m benchmarks.session FILE"""

import html
import json
import random
import re
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode

from benchmarks.pipeline import CREATE, LABELS, Visitor
from tests.browser import chromium
from tests.install import Api, Install

DISPUTES, SECONDS_EACH, POLL = 8, 4, 0.5
KEY_TO_PAINT = """() => new Promise((done) => {
  const start = performance.now(), before = document.querySelector("#comment").firstChild;
  document.body.dispatchEvent(new KeyboardEvent("keydown", { code: "Digit7", bubbles: true }));
  const drawn = document.querySelector("#comment").firstChild !== before && performance.now() - start;
  requestAnimationFrame(() => setTimeout(() => done([drawn, performance.now() - start])));
})"""


def percentiles(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20)
    return f"p50 {cuts[9] * 1000:.1f} ms, p95 {cuts[18] * 1000:.1f} ms, most {max(seconds) * 1000:.0f} ms"


def take_part(visitor: Visitor, over: threading.Event) -> dict[int, float]:
    """Polls as the page does, re-votes on each dispute, and returns when each was first seen."""
    address, seen, state, due = visitor.base + "sessions/1/", {}, "", None
    time.sleep(random.random() * POLL)
    while not over.wait(POLL):
        if page := visitor.send(f"{address}?seen={state}"):
            state, position = (
                re.search(r"seen=([\d.]+)", page)[1],
                int(re.search(r'"position": (\d+)', html.unescape(page))[1]),
            )
            if position not in seen:
                seen[position] = time.perf_counter()
                due = seen[position] + random.uniform(0, SECONDS_EACH / 2)
        if due and time.perf_counter() > due:
            due, ballot = None, {"position": position, "poll": 1, "labels": random.choice(LABELS)}
            try:
                visitor.send(address + "contribute/", urlencode(ballot).encode())
            except HTTPError as refusal:
                assert refusal.code == 409
    return seen


def label_steadily(api: Api, over: threading.Event) -> list[float]:
    api.post("consent")
    items, times = api.post("next")["items"], []
    while not over.wait(random.uniform(0.5, 1.5)):
        start = time.perf_counter()
        items = api.post("votes", item=items[0]["id"], labels=LABELS[:1])["items"]
        times.append(time.perf_counter() - start)
    return times


def measure_session(install: Install) -> None:
    chair = Visitor(install, "bench")
    people = [Visitor(install, "bench", f"voice{number}", "annotator") for number in range(29)]
    labellers = [install.annotator("bench", f"person{number}") for number in range(8)]
    chair.send(chair.base + "disputes/", b"size=30")
    for visitor in (chair, *people):
        visitor.send(visitor.base + "sessions/1/", b"consent=")
    over, moved = threading.Event(), {}
    with ThreadPoolExecutor(38) as pool:
        screens = [pool.submit(take_part, visitor, over) for visitor in (chair, *people)]
        votes = [pool.submit(label_steadily, api, over) for api in labellers]
        try:
            for step in range(DISPUTES * 2):
                time.sleep(SECONDS_EACH * (0.25 if step % 2 else 0.75))
                command = {"version": step, "command": "decide" if step % 2 else "reveal", "labels": LABELS[0]}
                moved[step // 2 + 1] = time.perf_counter()
                chair.send(chair.base + "sessions/1/command/", urlencode(command).encode())
            time.sleep(2)
        finally:
            over.set()
    print(
        "a screen follows the facilitator:",
        percentiles([each.result()[at] - moved[at] for each in screens for at in moved]),
    )
    print("vote and next meanwhile:", percentiles([seconds for each in votes for seconds in each.result()]))


def measure_keys(install: Install) -> None:
    with chromium() as browser:
        page = browser.join(install.json("invite", "bench", "typist", "--role", "annotator")["url"])
        page.get_by_role("link", name="Start labelling").click()
        page.get_by_role("button", name="I understand").click()
        page.locator("#comment .text").wait_for()
        times = []
        for _ in range(60):
            page.wait_for_timeout(150)
            times.append(page.evaluate(KEY_TO_PAINT))
    assert all(drawn is not False for drawn, _ in times)
    print("key to next comment in the page:", percentiles([drawn / 1000 for drawn, _ in times]))
    print("key to the end of the frame that shows it:", percentiles([painted / 1000 for _, painted in times]))


def main(file: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, Install(Path(folder) / "home") as install:
        with file.open(encoding="utf-8") as lines, (Path(folder) / "voted.jsonl").open("w") as voted:
            for line, _ in zip(lines, range(200), strict=False):
                votes = {f"annotator{at}": random.choice(LABELS) for at in (1, 2, 3)}
                print(json.dumps({"text": json.loads(line)["text"][::-1]} | votes), file=voted)
        install.json("create", "bench", *CREATE)
        install.json("import", "bench", file, "voted.jsonl")
        install.serve()
        measure_session(install)
        measure_keys(install)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
