"""Trainers do the computing, each in a process of low priority that can be ended at once. They load no Django."""

import os
import pickle
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import Any

lazy import torch
lazy from threadpoolctl import threadpool_limits

from baselines.evaluation import Fold
from baselines.recipes import Recipe
from corpus.errors import Refused
from corpus.parallel import stand_back
lazy from baselines.training.steps import extract, predict

NICENESS = 10


@dataclass(frozen=True)
class Task:
    recipe: Recipe
    # Names the features. A trainer that lacks them is given them, or else the texts to extract them from.
    source: tuple[str, str]
    features: bytes | None
    texts: list[str] | None
    # None asks for the features themselves.
    fold: Fold | None
    # 0 leaves it to the libraries, which take every core.
    threads: int


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    seconds: float = 0
    # Why it failed, and for a fault of ours, where. Neither quotes a comment.
    reason: str = ""
    trace: str = ""
    # It would fail in the same way if it were tried again.
    refused: bool = False


class Bench:
    """Runs tasks, and keeps the latest one's features in memory for the next."""

    def __init__(self) -> None:
        self.source: tuple[str, str] | None = None
        self.extracted: Any = None

    def run(self, task: Task, say: Callable[[str], object], passed_on: tuple[type[Exception], ...] = ()) -> Outcome:
        try:
            start = time.perf_counter()
            if task.source != self.source:
                self.source = self.extracted = None
                # The pickle is one that another trainer has just made.
                made = task.features and pickle.loads(task.features)
                self.extracted, self.source = made or extract(task.recipe.features, task.texts or [], say), task.source
            value = predict(task.recipe, self.extracted, task.fold, say) if task.fold else pickle.dumps(self.extracted)
            return Outcome(value, time.perf_counter() - start)
        except passed_on:
            raise
        except Refused as refusal:
            return Outcome(reason=str(refusal), refused=True)
        except Exception as error:
            if "MemoryError" in type(error).__name__:
                return Outcome(reason="It ran out of memory.")
            trace = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
            return Outcome(reason=f"It stopped on an unexpected error ({type(error).__name__}).", trace=trace)


class Trainer:
    """Its process starts with its first task. It sends what it is doing as text, and then an `Outcome`."""

    def __init__(self) -> None:
        self.process: Any = None
        self.source: tuple[str, str] | None = None

    def start(self) -> None:
        if not self.process:
            context = get_context("spawn")
            self.pipe, theirs = context.Pipe()
            self.process = context.Process(target=_serve, args=[theirs], daemon=True)
            self.process.start()
            theirs.close()

    def send(self, task: Task) -> None:
        self.start()
        self.source = task.source
        with suppress(OSError):  # If it has died, `receive` says so.
            self.pipe.send(task)

    def receive(self) -> Outcome | str:
        try:
            message: Outcome | str = self.pipe.recv()
        except EOFError, OSError:
            self.stop()
            return Outcome(reason="Its process was killed. The machine may be short of memory.")
        if isinstance(message, Outcome) and message.reason:
            self.source = None
        return message

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.join()
            self.pipe.close()
        self.process = self.source = None


def _serve(pipe: Connection) -> None:
    stand_back(NICENESS)
    # A library's warning may quote a comment, and its progress bar would spoil a command's JSON.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    import baselines.training.steps  # noqa: F401  (only the libraries already loaded can be limited)

    bench, said = Bench(), ""

    def say(doing: str) -> None:
        nonlocal said
        if doing != said:
            pipe.send(said := doing)

    while True:
        task, said = pipe.recv(), ""
        _limit_torch(task)
        with threadpool_limits(task.threads or None):
            pipe.send(bench.run(task, say))


def _limit_torch(task: Task) -> None:
    """torch keeps a count of threads of its own."""
    if "torch" in task.recipe.modules:
        with suppress(ImportError):
            asked = os.environ.get("OMP_NUM_THREADS", "")
            torch.set_num_threads(task.threads or (asked.isdigit() and int(asked)) or os.cpu_count() or 1)
