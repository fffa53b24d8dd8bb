"""Spreads the folds of one cell after another over trainers, extracting each set of features once."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from typing import Any, Protocol

from baselines.estimates import takes_every_core
from baselines.evaluation import Answer, Data, tally
from baselines.metrics import Scores, Tally, score
from baselines.recipes import Recipe
from baselines.trainers import Bench, Outcome, Task, Trainer
from baselines.training.extras import lacking
from corpus.errors import Refused

log = logging.getLogger(__name__)

Source = tuple[str, str]
TICK_SECONDS = 0.25


class Stopped(Exception):
    """Raised by a board to end the work."""


@dataclass(eq=False)
class Cell:
    key: Any
    recipe: Recipe
    data: Data
    # The folds not yet handed out.
    folds: list[int]
    failed: bool = False
    # Time that went on extracting its features.
    seconds: float = 0

    @property
    def source(self) -> Source:
        return self.data.digest, self.recipe.source

    @property
    def shares_features(self) -> bool:
        """An encoder's output for every token is too large to pass around, so it stays with one trainer."""
        return self.recipe.form not in ("states", "subwords", "none")


class Board(Protocol):
    """Where cells come from, and what becomes of them."""

    def next_cell(self) -> Cell | None: ...
    def save(self, cell: Cell, fold: int, answers: list[Answer], seconds: float) -> None: ...
    def fail(self, cell: Cell, reason: str) -> None: ...
    def tick(self, cell: Cell, doing: str) -> None: ...


@dataclass
class Turn:
    cell: Cell
    # None while its features are extracted.
    fold: int | None
    alone: bool
    doing: str = ""


class Crew:
    def __init__(self, board: Board, size: int) -> None:
        """With a size of 0 the work is done in this process, which spares a small suite the cost of starting any."""
        self.board = board
        self.trainers = [Trainer() for _ in range(size)]
        self.busy: dict[Trainer, Turn] = {}
        self.cells: list[Cell] = []
        self.features: dict[Source, bytes] = {}
        self.unavailable: dict[Source, str] = {}

    def work(self) -> None:
        if not self.trainers:
            return self._work_here()
        try:
            while self._hand_out():
                ready = wait([trainer.pipe for trainer in self.busy], TICK_SECONDS)
                for trainer in [each for each in self.busy if each.pipe in ready]:
                    if isinstance(message := trainer.receive(), str):
                        self.busy[trainer].doing = message
                    else:
                        self._finish(self.busy.pop(trainer), message)
                if turn := next(iter(self.busy.values()), None):
                    self.board.tick(turn.cell, turn.doing)
        finally:
            for trainer in self.trainers:
                trainer.stop()
        return None

    def _work_here(self) -> None:
        bench = Bench()
        while turn := self._next_turn():
            self.board.tick(cell := turn.cell, "")
            outcome = bench.run(self._task(turn, bench.source), lambda doing: self.board.tick(cell, doing), (Stopped,))
            self._finish(turn, outcome)

    def _hand_out(self) -> bool:
        for trainer in self.trainers:
            if trainer not in self.busy and (turn := self._next_turn()):
                # They all load their libraries side by side, while the first is waited for.
                for each in self.trainers * (not turn.alone):
                    each.start()
                self.busy[trainer] = turn
                trainer.send(self._task(turn, trainer.source))
        return bool(self.busy)

    def _next_turn(self) -> Turn | None:
        if any(turn.alone for turn in self.busy.values()):
            return None
        extracting = {turn.cell.source for turn in self.busy.values() if turn.fold is None}
        self.cells = [cell for cell in self.cells if cell.folds and not cell.failed]
        while not (cell := next((each for each in self.cells if each.source not in extracting), None)):
            if len(self.cells) >= max(len(self.trainers), 1) or not self._take_cell():
                return None
        extract = cell.shares_features and cell.source not in self.features
        alone = takes_every_core(cell.recipe) or (extract and bool(cell.recipe.encoders))
        if alone and self.busy:
            return None
        return Turn(cell, None if extract else cell.folds.pop(0), alone)

    def _take_cell(self) -> bool:
        while (cell := self.board.next_cell()) and (
            reason := lacking(cell.recipe.modules) or self.unavailable.get(cell.source)
        ):
            self.board.fail(cell, reason)
        if not cell:
            return False
        self.cells.append(cell)
        # Cells come in the order of their features, so those that no cell in hand uses are finished with.
        needed = {each.source for each in self.cells}
        self.features = {source: features for source, features in self.features.items() if source in needed}
        return True

    def _task(self, turn: Turn, held: Source | None) -> Task:
        cell = turn.cell
        fold = None if turn.fold is None else cell.data.fold(turn.fold, cell.recipe.extra)
        threads = 0 if turn.alone else max((os.cpu_count() or 1) // max(len(self.trainers), 1), 1)
        task = Task(cell.recipe, cell.source, None, None, fold, threads)
        if held == cell.source:
            return task
        features = self.features.get(cell.source)
        return replace(task, features=features, texts=None if features else cell.data.texts)

    def _finish(self, turn: Turn, outcome: Outcome) -> None:
        cell = turn.cell
        seconds = outcome.seconds / (1 if turn.alone else max(len(self.trainers), 1))
        if cell.failed:
            return
        if outcome.reason:
            if outcome.trace:
                log.error("A baseline failed\n%s", outcome.trace)
            if turn.fold is None and outcome.refused:
                self.unavailable[cell.source] = outcome.reason
            cell.failed = True
            self.board.fail(cell, outcome.reason)
        elif turn.fold is None:
            self.features[cell.source], cell.seconds = outcome.value, seconds
        else:
            self.board.save(cell, turn.fold, cell.data.answers(turn.fold, outcome.value), seconds + cell.seconds)
            cell.seconds = 0


class _Notebook:
    """A board in memory."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self.cells = iter(cells)
        self.tallies: dict[str, dict[int, Tally]] = defaultdict(dict)

    def next_cell(self) -> Cell | None:
        return next(self.cells, None)

    def save(self, cell: Cell, fold: int, answers: list[Answer], seconds: float) -> None:
        self.tallies[cell.key][fold] = tally(answers)

    def fail(self, cell: Cell, reason: str) -> None:
        raise Refused(reason)

    def tick(self, cell: Cell, doing: str) -> None:
        pass


def cross_validate(models: Mapping[str, Recipe], data: Data, trainers: int = 0) -> dict[str, Scores]:
    """Scores the models as a job would, with no database."""
    if not data.folds:
        raise Refused("There is nothing to train on: labelled comments are needed in two folds.")
    in_turn = sorted(models, key=lambda key: models[key].source)
    notebook = _Notebook(Cell(key, models[key], data, data.folds) for key in in_turn)
    Crew(notebook, trainers).work()
    return {
        key: score([notebook.tallies[key][fold] for fold in data.folds], data.classes, data.multi_label)
        for key in models
    }
