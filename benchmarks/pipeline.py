"""Times everything that a user waits for, on one file of comments: python -m benchmarks.pipeline FILE

It starts its own server in a temporary home. --postgres and --redis name servers to use in place of the defaults.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from tests.install import Api, Install, until

LABELS = ["homophobic-derogation", "transphobic-threatening", "counter-speech", "hope-speech", "none-of-the-above"]
PAGES = ["", "comments/", "comments/?q=nalla", "comments/?language=ta", "comments/?label=hope-speech", "sources/"]
PAGES += ["review/", "progress/", "agreement/", "disputes/", "people/", "releases/", "label/"]
CREATE = ["--taxonomy", "homotransphobia", "--languages", "en,ta,ta-en", "--daily-limit", 10**9]
FORM = "application/x-www-form-urlencoded"


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


class Visitor:
    """A browser's session, without the browser."""

    def __init__(self, install: Install, project: str, alias: str = "owner", role: str = "coordinator") -> None:
        self.cookies = urllib.request.HTTPCookieProcessor()
        self.opener = urllib.request.build_opener(self.cookies, urllib.request.ProxyHandler({}))
        self.base = f"{install.url}/p/{project}/"
        link = install.json("invite", project, alias, "--role", role)["url"]
        self.send(link)
        self.send(link, urlencode({"password": "correct horse battery"}).encode())

    def send(self, url: str, body: bytes | None = None, kind: str = FORM, **headers: str) -> str:
        token = next((each.value for each in self.cookies.cookiejar if each.name == "csrftoken"), "")
        request = urllib.request.Request(url, body, {"X-CSRFToken": token or "", "Content-Type": kind} | headers)
        with self.opener.open(request) as response:
            self.url = response.url
            return response.read().decode(errors="replace")

    def upload(self, file: Path) -> None:
        head = f'--edge\r\nContent-Disposition: form-data; name="files"; filename="{file.name}"\r\n\r\n'.encode()
        self.send(
            self.base + "import/", head + file.read_bytes() + b"\r\n--edge--\r\n", "multipart/form-data; boundary=edge"
        )
        page = self.run_job(self.url, b"start=")
        assert "<h1>Imported" in page, page

    def run_job(self, url: str, form: bytes) -> str:
        """Sends a form that starts a job, and returns the page that its end leads to."""
        page = self.send(url, form)
        while "/jobs/" in self.url and (wait := re.search(r'"every (\d+)ms"', page)):
            time.sleep(int(wait[1]) / 1000)
            # As htmx asks. An empty answer has it load the page again.
            page = self.send(self.url, **{"HX-Request": "true"}) or self.send(self.url)
        return page


def serve_with_worker(install: Install) -> None:
    """Returns once the worker is idle, so that no job's time includes its start."""
    install.serve()
    until(lambda: install.query("SELECT 1 FROM corpus_worker"))
    time.sleep(3)


def label(api: Api, votes: int) -> list[float]:
    chance, times = random.Random(), []
    api.close()
    api.post("consent")
    items = api.post("next")["items"]
    while items and len(times) < votes:
        start = time.perf_counter()
        key = LABELS[int(items[0]["id"]) % 5] if chance.random() < 0.9 else chance.choice(LABELS)
        items = api.post("votes", item=items[0]["id"], labels=[key], request_id=str(chance.random()))["items"]
        times.append(time.perf_counter() - start)
    return times


def run_measured(install: Install, *arguments: object) -> tuple[float, int]:
    """A command's seconds, and the peak memory in MB of all its processes together (Linux only)."""
    start, peak, process = time.perf_counter(), 0, install.start(*arguments)
    while True:
        with suppress(subprocess.TimeoutExpired):
            assert process.wait(0.25) == 0, install.log.read_text()
            return time.perf_counter() - start, peak // 1024
        sizes = subprocess.run(["ps", "-o", "rss=", "-s", str(process.pid)], capture_output=True).stdout
        peak = max(peak, sum(map(int, sizes.split())))


def measure_imports(install: Install, file: Path) -> Visitor:
    install.json("create", "bench", *CREATE)
    seconds, megabytes = run_measured(install, "import", "bench", file)
    with file.open("rb") as lines:
        rows = sum(1 for _ in lines)
    print(f"import, command: {seconds:.2f} s, {rows / seconds:,.0f} rows/s, {megabytes} MB")
    serve_with_worker(install)
    if rows > 200_000:
        return Visitor(install, "bench")
    install.json("create", "upload", *CREATE)
    browser = Visitor(install, "upload")
    seconds = timed(lambda: browser.upload(file))
    print(f"import, page (upload, preview, job): {seconds:.2f} s, {rows / seconds:,.0f} rows/s")
    return Visitor(install, "bench")


def measure_labelling(install: Install) -> None:
    people = [install.annotator("bench", f"person{number}") for number in range(9)]
    times = sorted(label(people[8], 400)[20:])
    middle, slow = (times[len(times) * share // 100] * 1000 for share in (50, 95))
    print(f"vote and next: p50 {middle:.1f} ms, p95 {slow:.1f} ms")
    with ThreadPoolExecutor(8) as pool:
        start = time.perf_counter()
        votes = sum(map(len, pool.map(lambda api: label(api, 400), people[:8])))
    print(f"8 annotators: {votes / (time.perf_counter() - start):.0f} votes/s")


def measure_pages(browser: Visitor) -> None:
    browser.send(browser.base + "label/", b"consent=")
    for page in PAGES:
        seconds = statistics.median(timed(lambda page=page: browser.send(browser.base + page)) for _ in range(5))
        print(f"page /{page}: {seconds * 1000:.0f} ms")
    html = browser.send(browser.base + "label/")
    files = [browser.send(browser.base.split("/p/")[0] + path) for path in re.findall(r'"(/static/[^"]+)"', html)]
    print(f"labelling page, first load: {sum(len(each.encode()) for each in [html, *files]) / 1000:.0f} kB")


def with_votes(source: Path, destination: Path) -> None:
    """Writes the texts of `source`, each with three votes that mostly agree. Both files are JSON Lines."""
    chance = random.Random(0)
    with source.open(encoding="utf-8") as lines, destination.open("w", encoding="utf-8") as voted:
        for line in lines:
            key = chance.choice(LABELS)
            votes = {f"annotator{at}": key if chance.random() < 0.95 else chance.choice(LABELS) for at in (1, 2, 3)}
            print(json.dumps({"text": json.loads(line)["text"]} | votes, ensure_ascii=False), file=voted)


def measure_release(install: Install, file: Path, folder: Path, baseline: bool) -> None:
    """On the same comments, each with three imported votes."""
    with_votes(file, folder / "voted.jsonl")
    install.json("create", "voted", *CREATE)
    steps = [["import", "voted", "voted.jsonl"], ["agreement", "voted"], ["release", "voted", "--out", "out"]]
    for step in [*steps, *[["baseline", "voted"]] * baseline]:
        seconds, megabytes = run_measured(install, *step)
        print(f"{step[0]} with 3 votes each, command: {seconds:.2f} s, {megabytes} MB outside the worker")
    browser = Visitor(install, "voted")
    tabs = [f"agreement/?tab={tab}" for tab in ("overall", "labels", "annotators", "trends")]
    for page in ("", *tabs, "disputes/", "comments/?label=hope-speech", "releases/1/", "releases/1/download/"):
        if "download" not in page:
            browser.send(browser.base + page)
        seconds = timed(lambda page=page: browser.send(browser.base + page))
        print(f"page /{page} with 3 votes each: {seconds * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON Lines with a `text` field")
    parser.add_argument("--postgres", default="")
    parser.add_argument("--redis", default="")
    parser.add_argument("--baseline", action="store_true", help="train the default suite too")
    parser.add_argument("--only-imports", action="store_true")
    options = parser.parse_args()
    file = options.file.resolve()
    with (
        tempfile.TemporaryDirectory() as folder,
        Install(Path(folder) / "home", options.postgres, options.redis) as install,
    ):
        browser = measure_imports(install, file)
        if not options.only_imports:
            measure_labelling(install)
            measure_pages(browser)
            measure_release(install, file, Path(folder), options.baseline)


if __name__ == "__main__":
    main()
