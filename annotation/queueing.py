"""Keeps the rounds' tasks in step with the corpus."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from annotation import routing
from annotation.models import Assignment, Lane, Round, Task
from corpus.importing.batches import first_unfinished_id
from corpus.language import OTHER
from corpus.models import Comment, Project
from corpus.sql import chunks, fetch, insert_rows, locked, marks, update_rows

TASK_COLUMNS = (
    *("round_id", "comment_id", "state", "language", "lane_id", "ticket", "required", "open_slots"),
    *("finished", "revealed", "pattern", "blind_pattern", "given"),
)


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


def queue_comments(project: Project, among: Sequence[int] = ()) -> None:
    """Puts one of each set of copies that has no task yet into the main round, in thread order."""
    main = project.rounds.get(kind=Round.Kind.MAIN)
    waiting = []
    for ids in chunks(sorted(first for first, routed, _ in copy_sets(project, among) if not routed)):
        waiting += fetch(f"SELECT thread, position, id FROM corpus_comment WHERE id IN ({marks(ids)})", *ids)
    for ids in chunks(pk for *_, pk in sorted(waiting)):
        with locked(project.pk):
            _add_tasks(main, ids)


def _add_tasks(round_: Round, ids: list[int]) -> None:
    # Read again under the lock: a comment may have been held, or queued by someone else, in the meantime.
    languages = dict(
        fetch(
            f"""
            SELECT c.id, c.language FROM corpus_comment c WHERE c.id IN ({marks(ids)}) AND c.state = 'ready'
            AND NOT EXISTS (SELECT 1 FROM annotation_task t WHERE t.comment_id = c.id AND t.round_id = %s)
            """,
            *ids,
            round_.pk,
        )
    )
    lanes = defaultdict(list)
    for pk in ids:
        if languages.get(pk, OTHER) != OTHER:
            lanes[languages[pk]].append(pk)
    slots = (round_.required, round_.required, False, False, "", "", "")
    for language, comments in lanes.items():
        lane, first = routing.issue_tickets(round_.pk, language, Lane.NORMAL, len(comments))
        rows = [(round_.pk, pk, "ready", language, lane, ticket, *slots) for ticket, pk in enumerate(comments, first)]
        insert_rows(Task, TASK_COLUMNS, rows)


def follow_comments(ids: Sequence[int]) -> None:
    """Call under the project's lock after changing the state or language of these comments."""
    tasks = Task.objects.filter(comment__in=ids).order_by("comment__thread", "comment__position")
    changes, lanes = [], defaultdict(list)
    for pk, round_id, required, *was, state, language in tasks.values_list(
        "id", "round", "required", "state", "language", "comment__state", "comment__language"
    ):
        if was != [state, language]:
            changes.append((state, language, None, pk))
            if required and routing.routable(state, language):
                lanes[round_id, language].append(pk)
    update_rows(Task, ["state", "language", "lane_id"], changes)
    leases = Assignment.objects.filter(state="leased", task__in=[pk for *_, pk in changes])
    routing.give_back(list(leases.values_list("id", flat=True)))
    for (round_id, language), moved in lanes.items():
        lane, first = routing.issue_tickets(round_id, language, Lane.NORMAL, len(moved))
        update_rows(Task, ["lane_id", "ticket"], [(lane, ticket, pk) for ticket, pk in enumerate(moved, first)])


def queue_copies(project: Project, ids: Sequence[int]) -> None:
    """Queues what a change to these comments has left without a task: themselves, or a copy in their place."""
    if len(ids) > 500:
        queue_comments(project)
    elif ids:
        queue_comments(project, list(Comment.objects.filter(pk__in=ids).values_list("text_hash", flat=True)))
