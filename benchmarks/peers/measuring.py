"""Takes one tool through every row. A row that fails costs only itself and those that depend on it."""

import random
import statistics
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException

import pytest

from benchmarks.peers import page as in_browser
from benchmarks.peers.client import RequestFailed
from benchmarks.peers.processes import Overdue, time_limit
from benchmarks.peers.tool import VOTES_EACH, Annotator, Tool
from benchmarks.pipeline import LABELS, timed

CROWD, WARM_UP, MOST_VOTES_ALONE = 8, 5, 300


@dataclass
class Figure:
    value: float
    # What the figure rests on, for whoever doubts it.
    detail: str
    # It was stopped at `value`, and would have taken longer.
    cut_short: bool = False


@dataclass
class Result:
    figures: dict[str, Figure] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def attempt(self, step: str, tool: Tool) -> Iterator[None]:
        try:
            yield
        # The tests' Chromium skips when there is none.
        except (Exception, pytest.skip.Exception) as error:
            self.failures[step] = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
            with tool.processes.log.open("a") as log:
                traceback.print_exc(file=log)


def keep_voting(tool: Tool, person: Annotator, seconds: float, most: float) -> tuple[list[float], Counter[str]]:
    """Each vote's seconds, and the requests that failed. Stops early if the comments run out."""
    chance, end = random.Random(person.name), time.monotonic() + seconds
    times: list[float] = []
    failures: Counter[str] = Counter()
    while len(times) < most and time.monotonic() < end:
        try:
            if person.item is None:
                tool.open(person)
            if person.item is None:
                break
            times.append(timed(lambda: tool.vote(person, chance.choice(LABELS))))
            if person.item is not None:
                tool.settle(person)
        except (RequestFailed, HTTPException, OSError) as error:
            failures[f"status {error.status}" if isinstance(error, RequestFailed) else type(error).__name__] += 1
            # A person would reload the page.
            person.item = None
            time.sleep(0.1)
    return times, failures


def describe_votes(votes: int, failures: Counter[str]) -> str:
    failed = "".join(f", {count} failed with {reason}" for reason, count in failures.items())
    if not votes:
        raise RuntimeError(f"no vote was saved{failed}")
    return f"{votes:,} votes{failed}"


def vote_alone(tool: Tool, person: Annotator, seconds: float) -> Figure:
    keep_voting(tool, person, seconds, WARM_UP)
    times, failures = keep_voting(tool, person, seconds, MOST_VOTES_ALONE)
    detail = describe_votes(len(times), failures)
    return Figure(statistics.median(times) * 1000, detail)


def vote_together(tool: Tool, people: list[Annotator], seconds: float) -> Figure:
    for person in people:
        keep_voting(tool, person, seconds, 1)
    with ThreadPoolExecutor(len(people)) as pool:
        start = time.perf_counter()
        runs = list(pool.map(lambda person: keep_voting(tool, person, seconds, float("inf")), people))
        elapsed = time.perf_counter() - start
    votes = sum(len(times) for times, _ in runs)
    detail = describe_votes(votes, sum((failures for _, failures in runs), Counter()))
    early = ", when the comments ran out" if elapsed < seconds else ""
    return Figure(votes / elapsed, f"{detail}, in {elapsed:.1f} s{early}")


def import_comments(tool: Tool, size: int) -> Figure:
    with time_limit(tool.setting.limit):
        seconds = timed(tool.import_comments)
    return Figure(seconds, f"{tool.count_comments():,} comments stored, {size / seconds:,.0f} rows a second")


def export(tool: Tool, voters: list[Annotator], size: int) -> Figure:
    with time_limit(tool.setting.limit):
        tool.label_everything(voters)
    try:
        with time_limit(tool.setting.limit):
            start = time.perf_counter()
            exported = tool.export()
            seconds = time.perf_counter() - start
    except Overdue:
        return Figure(tool.setting.limit, "stopped unfinished", cut_short=True)
    votes = tool.count_votes(exported)
    return Figure(seconds, f"{votes:,} of {size * VOTES_EACH:,} votes, in {len(exported) / 1e6:,.1f} MB")


def measure(tool: Tool, size: int, seconds: float, result: Result, only_import: bool) -> None:
    figures = result.figures
    with result.attempt("start", tool), time_limit(tool.setting.limit):
        tool.start()
    if not result.failures:
        with result.attempt("import", tool):
            figures["import"] = import_comments(tool, size)
    if only_import:
        return
    if not result.failures:
        with result.attempt("accounts", tool), time_limit(tool.setting.limit):
            typist, *people = (tool.join(f"person{number}") for number in range(CROWD + 1))
    if result.failures:
        return
    # Before the voting, which may use up a small file.
    with result.attempt("browser", tool), in_browser.fresh_page(tool, typist) as page:
        received, outside = in_browser.first_load(tool, page)
        figures["load"] = Figure(received / 1000, f"{outside} requests to other hosts refused and not counted")
        times = in_browser.key_presses(tool, page, seconds)
        figures["key"] = Figure(statistics.median(times), f"{len(times)} comments, keys {' then '.join(tool.keys)}")
    with result.attempt("vote", tool):
        figures["vote"] = vote_alone(tool, people[0], seconds)
    with result.attempt("crowd", tool):
        figures["crowd"] = vote_together(tool, people, seconds)
    with result.attempt("export", tool):
        figures["export"] = export(tool, people[:VOTES_EACH], size)
