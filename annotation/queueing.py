"""Keeps the rounds' tasks in step with the corpus."""

import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation import routing
from annotation.models import Assignment, Labeller, Lane, Round, Task
from corpus import ledger
from corpus.importing.batches import first_unfinished_id
from corpus.language import OTHER
from corpus.models import Comment, Project
from corpus.sql import CHUNK, chunks, fetch, insert_rows, locked, marks, turns, update_rows

# Seconds since a vote, and rows.
AT_WORK, BETWEEN_VOTES = 120, 200
TASK_COLUMNS = (
    *("round_id", "comment_id", "state", "language", "lane_id", "ticket", "required", "open_slots"),
    *("finished", "pattern", "blind_pattern", "signed_pattern", "given"),
)


def rows_a_turn() -> int:
    """Short transactions cost a job time, so they are kept for when someone is labelling, in any project."""
    return BETWEEN_VOTES if Labeller.objects.filter(last_vote__gt=time.time() - AT_WORK).exists() else CHUNK


def copy_sets(project: Project, among: Sequence[int] = ()) -> list[tuple[Any, ...]]:
    """Each set of exact copies that reply to the same text, or to none, among the comments that need labels.

    A row has the first one's id, the lowest id with a task (or None), and the size of the set. `among` keeps
    only sets with these text hashes.
    """
    return fetch(
        f"""
        SELECT MIN(c.id), MIN(t.comment_id), COUNT(DISTINCT c.id)
        FROM corpus_comment c
        LEFT JOIN corpus_comment parent ON parent.id = c.parent_id
        LEFT JOIN annotation_task t ON t.comment_id = c.id
        WHERE c.project_id = %s AND c.context_only = %s AND c.state = 'ready' AND NOT c.labelled
          AND c.language <> %s AND c.id < %s {f"AND c.text_hash IN ({marks(among)})" if among else ""}
        GROUP BY c.text_hash, parent.text_hash
        """,
        *(project.pk, False, OTHER, first_unfinished_id(project), *among),
    )


def in_thread_order(comments: Iterable[int]) -> list[int]:
    places = array("q")
    for ids in chunks(sorted(comments)):
        rows = fetch(f"SELECT id, position, thread FROM corpus_comment WHERE id IN ({marks(ids)})", *ids)
        places.extend(chain.from_iterable(rows))
    columns = np.frombuffer(places, np.int64).reshape(-1, 3).T
    return list(columns[0][np.lexsort(columns)].tolist())


def queue_comments(project: Project, among: Sequence[int] = ()) -> None:
    """Puts one of each set of copies that has no task yet into the main round, in thread order."""
    main = project.rounds.get(kind=Round.Kind.MAIN)
    waiting = in_thread_order(first for first, routed, _ in copy_sets(project, among) if not routed)
    for ids in turns(waiting, rows_a_turn()):
        with locked(project.pk):
            add_tasks(main, ids)


def add_tasks(round_: Round, ids: list[int]) -> None:
    # Read again under the lock: a comment may have been held, or queued by someone else, in the meantime.
    languages = dict(
        fetch(
            f"""
            SELECT c.id, c.language FROM corpus_comment c WHERE c.id IN ({marks(ids)}) AND c.state = 'ready'
            AND NOT EXISTS (SELECT 1 FROM annotation_task t WHERE t.comment_id = c.id AND NOT t.replaced)
            """,
            *ids,
        )
    )
    lanes = defaultdict(list)
    for pk in ids:
        if languages.get(pk, OTHER) != OTHER:
            lanes[languages[pk]].append(pk)
    slots = (round_.required, round_.required, False, "", "", "", "")
    for language, comments in lanes.items():
        lane, first = routing.issue_tickets(round_.pk, language, Lane.NORMAL, len(comments))
        rows = [(round_.pk, pk, "ready", language, lane, ticket, *slots) for ticket, pk in enumerate(comments, first)]
        insert_rows(Task, TASK_COLUMNS, rows)


def park(tasks: Sequence[int]) -> None:
    """Takes these tasks out of their lanes and out of people's hands."""
    Task.objects.filter(pk__in=tasks).update(lane=None)
    leases = Assignment.objects.filter(state="leased", task__in=tasks)
    routing.give_back(list(leases.values_list("id", flat=True)))


def line_up(tasks: Sequence[int]) -> None:
    """Gives new tickets, in thread order, to those of these tasks that can be offered."""
    lanes = defaultdict(list)
    chosen = Task.objects.filter(pk__in=tasks, replaced=False, required__gt=0).order_by(
        "comment__thread", "comment__position"
    )
    for pk, round_id, state, language, priority in chosen.values_list("id", "round", "state", "language", "priority"):
        if routing.routable(state, language):
            lanes[round_id, language, priority].append(pk)
    for place, moved in lanes.items():
        lane, first = routing.issue_tickets(*place, len(moved))
        update_rows(Task, ["lane_id", "ticket"], [(lane, ticket, pk) for ticket, pk in enumerate(moved, first)])


def follow_comments(ids: Sequence[int]) -> None:
    """Call under the project's lock after changing the state or language of these comments."""
    rows = Task.objects.filter(comment__in=ids).values_list(
        "state", "language", "comment__state", "comment__language", "id"
    )
    changes = [row[2:] for row in rows if row[:2] != row[2:4]]
    update_rows(Task, ["state", "language"], changes)
    park(tasks := [pk for *_, pk in changes])
    line_up(tasks)


def _queue_copies(project: Project, ids: Sequence[int]) -> None:
    """Queues what a change to these comments has left without a task: themselves, or a copy in their place."""
    if len(ids) > 500:
        queue_comments(project)
    elif ids:
        queue_comments(project, list(Comment.objects.filter(pk__in=ids).values_list("text_hash", flat=True)))


def change_comments(project: Project, ids: Sequence[int], change: Callable[[list[int]], object]) -> int:
    """Applies a change of state or language to these comments, a chunk at a time, and has their tasks follow."""
    for chunk in chunks(ids):
        with locked(project.pk):
            change(chunk)
            follow_comments(chunk)
    _queue_copies(project, ids)
    return len(ids)


def update_comments(project: Project, comments: QuerySet[Comment], **values: Any) -> int:
    living = comments.exclude(state=Comment.State.ERASED)
    ids = list(living.values_list("id", flat=True))
    return change_comments(project, ids, lambda chunk: living.filter(pk__in=chunk).update(**values))


def exact_copies(comment: Comment) -> QuerySet[Comment]:
    """The comment and those with the same text. What is wrong with one is wrong with them all."""
    return Comment.objects.filter(group=comment.group, text_hash=comment.text_hash)


def hold_comment(comment: Comment, reason: str) -> None:
    ready = exact_copies(comment).filter(state=Comment.State.READY)
    record_hold(comment.project, ready, held=True)
    update_comments(comment.project, ready, state=Comment.State.HELD, held_reason=reason)


def record_hold(project: Project, comments: QuerySet[Comment], held: bool) -> None:
    if keys := list(comments.values_list("key", flat=True)):
        ledger.record(project, ledger.HOLD, about=keys, held=held)
