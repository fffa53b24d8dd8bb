"""Puts chosen comments at the head of the main round, among others drawn at random.

Only tickets change, never slots, so every comment still gets exactly the votes that it requires.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from django.db.models import F, QuerySet

from annotation import routing
from annotation.models import Lane, Round, Task
from annotation.queueing import line_up
from annotation.sampling import random_order
from corpus.columns import Ints, read_columns
from corpus.models import Project
from corpus.sql import chunks, locked, update_rows

# Each run of this many has the random share, in places that cannot be foreseen.
RUN = 20
# Small, since every claim and vote waits for the same lock.
CHUNK = 250


def _queued(project: Project) -> QuerySet[Task]:
    """Leaves alone whatever a coordinator has put first."""
    main = project.rounds.get(kind=Round.Kind.MAIN)
    return main.tasks.filter(lane__isnull=False, replaced=False, priority__lte=Lane.STEERED)


def untouched(project: Project) -> QuerySet[Task]:
    """Those that nobody has voted on or is holding."""
    return _queued(project).filter(open_slots=F("required"))


def waiting(project: Project, language: str) -> tuple[Ints, Ints]:
    """The untouched comments in the order of random draws, and those of them that are at the head now."""
    (comments, priorities), *_ = read_columns(untouched(project).filter(language=language), ("comment", "priority"), ())
    return comments[random_order(comments)], comments[priorities == Lane.STEERED]


def mixed(best: Sequence[int], how: str, at_random: Sequence[int], percent: int) -> Iterator[tuple[int, str]]:
    """Each comment once, with how it was drawn. When the best run out, the rest are random."""
    placed, chosen, others, owed = set[int](), iter(best), iter(at_random), 0
    while True:
        randoms, owed = divmod(owed + RUN * percent, 100)
        for is_random in random.sample([True, False], RUN, counts=[randoms, RUN - randoms]):
            comment = None if is_random else next((each for each in chosen if each not in placed), None)
            drawn = how if comment else Task.Drawn.RANDOM.value
            if not (comment := comment or next((each for each in others if each not in placed), None)):
                return
            placed.add(comment)
            yield comment, drawn


def put_ahead(project: Project, language: str, order: Sequence[tuple[int, str]], earlier: Ints) -> int:
    """Takes comments with how each was drawn, and those that were ahead before. Returns how many were moved."""
    # Begun ones go before them all, or those would wait for their other votes until everything else had been labelled.
    begun = _queued(project).filter(language=language, priority=Lane.NORMAL, finished=False)
    _move(project, list(begun.filter(open_slots__lt=F("required")).values_list("id", flat=True)), Lane.STEERED)
    moved, free = 0, untouched(project).filter(language=language)
    for chunk in chunks(order, CHUNK):
        with locked(project.pk):
            # Someone may have taken one meanwhile. It keeps its place, and the record of how it was really drawn.
            found = free.filter(comment__in=[comment for comment, _ in chunk]).values_list("comment", "id", "round")
            if tasks := {comment: (pk, round_id) for comment, pk, round_id in found}:
                lane, first = routing.issue_tickets(next(iter(tasks.values()))[1], language, Lane.STEERED, len(tasks))
                rows = ((drawn, tasks[comment][0]) for comment, drawn in chunk if comment in tasks)
                changes = [(lane, ticket, Lane.STEERED, *row) for ticket, row in enumerate(rows, first)]
                update_rows(Task, ["lane_id", "ticket", "priority", "drawn"], changes)
                moved += len(changes)
    _send_back(project, np.setdiff1d(earlier, [comment for comment, _ in order]).tolist())
    return moved


def restore_order(project: Project) -> None:
    _send_back(project, list(untouched(project).filter(priority=Lane.STEERED).values_list("comment", flat=True)))


def _send_back(project: Project, comments: list[int]) -> None:
    free = untouched(project).filter(priority=Lane.STEERED)
    for chunk in chunks(sorted(comments), CHUNK):
        with locked(project.pk):
            tasks = list(free.filter(comment__in=chunk).values_list("id", flat=True))
            Task.objects.filter(pk__in=tasks).update(priority=Lane.NORMAL, drawn=Task.Drawn.ORDER)
            line_up(tasks)


def _move(project: Project, tasks: list[int], priority: int) -> None:
    for chunk in chunks(tasks, CHUNK):
        with locked(project.pk):
            Task.objects.filter(pk__in=chunk, priority=Lane.NORMAL).update(priority=priority)
            line_up(chunk)
