"""One worker's part in a run: it claims cells, has its trainers do their folds, and stores each fold as it ends."""

import time
from dataclasses import asdict

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone

from baselines.crew import Cell, Crew, Stopped
from baselines.datasets import level_of, read_data
from baselines.estimates import count_trainers
from baselines.evaluation import Answer, tally
from baselines.metrics import score
from baselines.models import FoldResult, Result
from baselines.planning import scope_title
from baselines.recipes import Recipe
from corpus import jobs
from corpus.models import Job
from releases.models import Release

WAITING, RUNNING, DONE, FAILED = Result.State
# A run that is expected to take less than this is over before a trainer could start.
SMALL_SECONDS = 2
# Each report is a write, and on SQLite a vote would wait for it.
REPORT_SECONDS = 0.7


def train_cells(job: Job) -> None:
    board = RunBoard(job)
    if not board.unclaimed().exists():
        return
    left = job.results.filter(state__in=Result.OPEN).aggregate(seconds=Sum("estimate"))["seconds"] or 0
    try:
        with jobs.repeating(lambda: board.held().update(heartbeat=timezone.now()), jobs.BEAT.total_seconds()):
            Crew(board, 0 if left < SMALL_SECONDS else count_trainers(board.release.folds)).work()
    except Stopped:
        raise jobs.Overtaken from None
    finally:
        # Handing a cell back is no death, so it does not count as an attempt.
        board.held().update(state=WAITING, attempt=F("attempt") - 1)


class RunBoard:
    def __init__(self, job: Job) -> None:
        self.job, self.release = job, Release.objects.get(pk=job.params["release"])
        self.extra = Release.objects.filter(pk=job.params.get("extra") or 0).first()
        self.claims: dict[int, Result] = {}
        self.bundle = -1
        self.reported = 0.0

    def unclaimed(self) -> QuerySet[Result]:
        abandoned = Q(state=RUNNING, heartbeat__lt=timezone.now() - jobs.STALE)
        return self.job.results.filter(Q(state=WAITING) | abandoned).exclude(pk__in=list(self.claims))

    def held(self, *pks: int) -> QuerySet[Result]:
        """These of our cells, or all, but none that has been taken for abandoned and claimed by another."""
        ours = Q(pk__in=[])
        for pk, result in self.claims.copy().items():
            if pk in pks or not pks:
                ours |= Q(pk=pk, attempt=result.attempt)
        return Result.objects.filter(ours, state=RUNNING)

    def _claim(self) -> Result | None:
        while candidates := list(self.unclaimed().values_list("bundle", "pk", "attempt")):
            # The features in hand first, then ones that no other worker has, so that few are extracted twice.
            taken = set(self.job.results.filter(state=RUNNING).values_list("bundle", flat=True))
            bundle, pk, attempt = min(candidates, key=lambda row: (row[0] != self.bundle, row[0] in taken, row))
            unchanged = self.unclaimed().filter(pk=pk, attempt=attempt)
            if unchanged.update(state=RUNNING, attempt=F("attempt") + 1, heartbeat=timezone.now()):
                self.bundle, self.claims[pk] = bundle, Result.objects.get(pk=pk)
                return self.claims[pk]
        return None

    def next_cell(self) -> Cell | None:
        while result := self._claim():
            params, level = self.job.params, level_of(self.release, result.level)
            data = read_data(
                self.release, result.language, level, params["random_only"], self.extra, params["extra_labels"]
            )
            saved = set(result.folds.values_list("fold", flat=True))
            cell = Cell(result.pk, Recipe.from_json(result.recipe), data, sorted(set(data.folds) - saved))
            if result.attempt > jobs.ATTEMPTS + len(saved):
                self.fail(cell, f"Its worker died {jobs.ATTEMPTS} times. The machine may be short of memory.")
            elif len(data.folds) < 2:
                self.fail(cell, "Too few of its comments are left, since the others were erased or withdrawn.")
            elif cell.folds:
                return cell
            else:
                self._score(cell)
        return None

    def save(self, cell: Cell, fold: int, answers: list[Answer], seconds: float) -> None:
        with transaction.atomic():
            if self.held(cell.key).update(heartbeat=timezone.now()):
                FoldResult.objects.create(result_id=cell.key, fold=fold, answers=answers, seconds=seconds)
                self._score(cell)

    def _score(self, cell: Cell) -> None:
        """Finishes the cell if it has all its folds."""
        saved = FoldResult.objects.filter(result=cell.key, fold__in=cell.data.folds)
        if saved.count() == len(cell.data.folds):
            tallies = [tally(answers) for answers in saved.order_by("fold").values_list("answers", flat=True)]
            scores = asdict(score(tallies, cell.data.classes, cell.data.multi_label))
            self.held(cell.key).update(state=DONE, scores=scores, items=sum(each.total() for each in tallies))
            self.claims.pop(cell.key)

    def fail(self, cell: Cell, reason: str) -> None:
        self.held(cell.key).update(state=FAILED, reason=reason)
        self.claims.pop(cell.key)

    def tick(self, cell: Cell, doing: str) -> None:
        if time.monotonic() < self.reported + REPORT_SECONDS or not (result := self.claims.get(cell.key)):
            return
        self.reported = time.monotonic()
        if not self.held(cell.key).exists():
            raise Stopped
        scope = scope_title(result.language, level_of(self.release, result.level))
        cells, folds = self.job.results, self.release.folds
        finished = cells.exclude(state__in=Result.OPEN).count() * folds
        done = finished + FoldResult.objects.filter(result__job=self.job, result__state__in=Result.OPEN).count()
        try:
            jobs.report(self.job, f"{scope}: {result.name}{doing and f' ({doing})'}", done, cells.count() * folds)
        except jobs.Overtaken:
            raise Stopped from None
