"""Pilots, re-labels, priorities and the number of annotators: a coordinator's changes to what is routed."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import F, QuerySet

from annotation import routing
from annotation.models import Assignment, Lane, Round, Scheme, Task
from annotation.progress import live_tasks
from annotation.queueing import add_tasks, in_thread_order, line_up, park
from annotation.sampling import random_order
from corpus.columns import read_columns
from corpus.errors import Refused
from corpus.importing.batches import first_unfinished_id
from corpus.language import OTHER
from corpus.models import Comment, Project
from corpus.projects import MOST_ANNOTATORS
from corpus.sql import chunks, locked


def _ids(tasks: QuerySet[Task]) -> list[int]:
    return list(tasks.order_by("comment__thread", "comment__position").values_list("id", flat=True))


def _new_round(project: Project, kind: Round.Kind, title: str) -> Round:
    number = project.rounds.filter(kind=kind).count() + 1
    return project.rounds.create(kind=kind, name=f"{title} {number}", required=project.annotators)


def pause_round(round_: Round, paused: bool) -> None:
    with locked(round_.project_id):
        Round.objects.filter(pk=round_.pk).update(paused=paused)
        if paused:
            leases = Assignment.objects.filter(state="leased", member__project=round_.project_id, task__round=round_)
            routing.give_back(list(leases.values_list("id", flat=True)))


def start_pilot(project: Project, size: int) -> Round:
    """Moves a random sample of untouched comments to a round of their own, and pauses the main round meanwhile."""
    main = project.rounds.get(kind=Round.Kind.MAIN)
    untouched = main.tasks.filter(lane__isnull=False, pattern="").exclude(assignments__state="skipped")
    (candidates, comments), *_ = read_columns(untouched, ("id", "comment"), ())
    if not 0 < size <= min(len(candidates), 5000):
        raise Refused(f"A pilot takes up to 5,000 comments that have no vote yet, and there are {len(candidates):,}.")
    pause_round(main, True)
    with locked(project.pk):
        pilot, sample = (
            _new_round(project, Round.Kind.PILOT, "Pilot"),
            candidates[random_order(comments)[:size]].tolist(),
        )
        Task.objects.filter(pk__in=sample).update(round=pilot, drawn=Task.Drawn.RANDOM)
        line_up(sample)
    return pilot


def replace_tasks(comments: Sequence[int], unfinished_only: bool = False) -> None:
    """Ends these comments' part in their present rounds. Call under the project's lock."""
    tasks = Task.objects.filter(comment__in=comments, replaced=False)
    ids = list((tasks.filter(finished=False) if unfinished_only else tasks).values_list("id", flat=True))
    park(ids)
    Task.objects.filter(pk__in=ids).update(replaced=True)


def labelled_tasks(project: Project) -> QuerySet[Task]:
    """Those that a re-label could take: they have a vote or an imported label, and can be shown."""
    begun = live_tasks(project).exclude(pattern="", given="").exclude(language=OTHER)
    return begun.filter(state=Comment.State.READY, comment__lt=first_unfinished_id(project), comment__example=None)


def relabel(project: Project, comments: Iterable[int]) -> Round:
    """Has these comments labelled afresh in a new round. Their earlier votes are kept, in their own round."""
    ordered = in_thread_order(set(comments))
    if not ordered:
        raise Refused("No labelled comment matches, so there is nothing to label again.")
    again = _new_round(project, Round.Kind.RELABEL, "Re-label")
    for ids in chunks(ordered):
        with locked(project.pk):
            ready = list(Comment.objects.filter(pk__in=ids, state=Comment.State.READY).values_list("id", flat=True))
            replace_tasks(ready)
            add_tasks(again, ids)
    return again


def prioritise(project: Project, comments: QuerySet[Comment], first: bool = True) -> int:
    """Puts these comments ahead of the rest of the queue, or back in it."""
    priority, drawn = (Lane.FIRST, Task.Drawn.COORDINATOR) if first else (Lane.NORMAL, Task.Drawn.ORDER)
    tasks = _ids(live_tasks(project).filter(comment__in=comments, finished=False).exclude(priority=priority))
    for ids in chunks(tasks):
        with locked(project.pk):
            Task.objects.filter(pk__in=ids).update(priority=priority)
            Task.objects.filter(pk__in=ids, open_slots=F("required")).update(drawn=drawn)
            line_up(ids)
    return len(tasks)


def require(tasks: QuerySet[Task], annotators: int) -> None:
    """Opens the slots that these tasks are short of. They then need new tickets."""
    required = F("extra") + annotators
    slots = F("open_slots") + required - F("required")
    tasks.filter(required__lt=required).update(open_slots=slots, required=required, finished=False)


def raise_annotators(project: Project, annotators: int) -> None:
    """Asks more people about every comment, finished ones too. Repeating the call completes an interrupted one."""
    if not project.annotators <= annotators <= MOST_ANNOTATORS:
        raise Refused(f"The number of annotators can only rise, from {project.annotators} to {MOST_ANNOTATORS}.")
    rounds = project.rounds.filter(kind__in=Round.ROUTED)
    with locked(project.pk):
        Project.objects.filter(pk=project.pk).update(annotators=annotators)
        rounds.update(required=annotators)
    short = Task.objects.filter(round__in=rounds, replaced=False, required__lt=F("extra") + annotators)
    for ids in chunks(_ids(short)):
        with locked(project.pk):
            require(short.filter(pk__in=ids), annotators)
            line_up(ids)


def change_labelling(project: Project, annotators: int | None = None, daily_limit: int = 0, **scheme: Any) -> None:
    """Changes those that are given. The rest are fields of `Scheme`."""
    if annotators is not None:
        raise_annotators(project, annotators)
    if daily_limit:
        Project.objects.filter(pk=project.pk).update(daily_limit=daily_limit)
    Scheme.objects.filter(project=project).update(**scheme)
