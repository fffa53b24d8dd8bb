"""Finds the comments whose votes are all in and settle no label."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from adjudication.consensus import Outcome, Rules
from adjudication.models import AgendaItem, Decision
from annotation.escalation import set_consensus
from annotation.models import Task
from annotation.patterns import choices_in
from annotation.progress import Tally, live_tasks
from annotation.schemes import taxonomy_of
from corpus.importing.batches import LAST_ID, first_unfinished_id
from corpus.models import Comment, Project

# Takes a task's pattern, given label, decided label, and the number of votes that it requires.
Judge = Callable[[str, str, str, int], Outcome]


def judge_of(project: Project) -> Judge:
    rules = Rules(taxonomy_of(project), project.scheme.agreeing, project.scheme.imported_rule)
    return cache(
        lambda pattern, given, decided, required: rules.settle(choices_in(pattern), given, decided, not required)
    )


class Kind(NamedTuple):
    """Disputes that are alike."""

    language: str
    pattern: str
    round: int

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted(set(choices_in(self.pattern))))


def current_decisions(project: Project) -> QuerySet[Decision]:
    return Decision.objects.filter(session__project=project, current=True)


def count_disputes(project: Project, tallies: list[Tally]) -> Counter[Kind]:
    judge, counts = judge_of(project), Counter[Kind]()
    for each in tallies:
        complete = each.finished and each.state == Comment.State.READY
        if complete and judge(each.pattern, each.given, "", each.round.required).disputed:
            counts[Kind(each.language, each.pattern, each.round.pk)] += each.tasks
    decided = current_decisions(project).filter(
        task__state=Comment.State.READY, task__given="", task__finished=True, task__replaced=False
    )
    for *kind, tasks in decided.values_list("task__language", "task__pattern", "task__round").annotate(Count("id")):
        counts[Kind._make(kind)] -= tasks
    return +counts


def undecided_tasks(project: Project) -> QuerySet[Task]:
    """Those that a session may show: readable, with all their votes in, and with no decision."""
    complete = live_tasks(project).filter(state=Comment.State.READY, finished__in=[True], given="")
    # That test takes a look at each row, where the rest need only the index.
    if (unfinished := first_unfinished_id(project)) != LAST_ID:
        complete = complete.filter(comment__lt=unfinished)
    return complete.exclude(pk__in=current_decisions(project).values("task"))


def open_disputes(project: Project, kinds: Iterable[Kind]) -> QuerySet[Task]:
    patterns: dict[tuple[int, str], list[str]] = {}
    for kind in kinds:
        patterns.setdefault((kind.round, kind.language), []).append(kind.pattern)
    any_kind = Q(pk__in=[])
    for (round_id, language), alike in patterns.items():
        any_kind |= Q(round=round_id, language=language, pattern__in=alike)
    # As in `tasks_among`.
    narrowed = {"language__in": {language for _, language in patterns}, "pattern__in": {*chain(*patterns.values())}}
    return undecided_tasks(project).filter(any_kind, **narrowed)


def change_consensus(project: Project, agreeing: int, imported_rule: str) -> int:
    """Returns how many split comments go to another annotator. Those on an open agenda stay there."""
    return set_consensus(project, agreeing, imported_rule, leave=on_open_agendas(project))


def on_open_agendas(project: Project) -> QuerySet[AgendaItem, Any]:
    return AgendaItem.objects.filter(session__project=project, session__closed=None).values("task")
