"""Where a project asks for some number of agreeing votes, a split comment goes to further annotators first."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from annotation import routing
from annotation.models import Round, Scheme, Task
from annotation.patterns import choices_in, votes_needed
from annotation.spare import spare_readers
from corpus.errors import Refused
from corpus.models import Project
from corpus.sql import chunks, locked

MOST_EXTRA = 2


def is_split(choices: Sequence[str], agreeing: int) -> bool:
    return bool(agreeing and choices) and max(Counter(choices).values()) < votes_needed(len(choices), agreeing)


def ask_another(task: int) -> bool:
    """Opens one more slot on a finished task, if anyone is left to take it. Call under the project's lock."""
    able = Task.objects.filter(pk=task, finished=True, revealed=False, lane__isnull=False, extra__lt=MOST_EXTRA)
    if not able.exists() or not spare_readers(task):
        return False
    able.update(required=F("required") + 1, extra=F("extra") + 1, finished=False)
    routing.reopen(task)
    return True


def _ask_nobody(task: Task) -> None:
    """Takes back the extra slot, if that is all that the task is waiting for."""
    if len(choices_in(task.pattern)) + 1 == task.required:
        routing.give_back(list(task.assignments.filter(state="leased").values_list("id", flat=True)))
        Task.objects.filter(pk=task.pk).update(
            required=task.required - 1, extra=task.extra - 1, open_slots=0, finished=True
        )


def check_agreeing(agreeing: int, annotators: int) -> None:
    if agreeing == 1 or agreeing > annotators:
        raise Refused(f"Ask for 2 to {annotators} agreeing votes, or for unanimity.")


def set_consensus(project: Project, agreeing: int, imported_rule: str, leave: QuerySet[Any, Any]) -> int:
    """Returns how many comments that were already split, other than those in `leave`, went to another annotator."""
    check_agreeing(agreeing, project.annotators)
    Scheme.objects.filter(project=project).update(agreeing=agreeing, imported_rule=imported_rule)
    live = Task.objects.filter(round__in=project.rounds.filter(kind__in=Round.ROUTED), replaced=False)
    for ids in chunks(list(live.filter(extra__gt=0, finished=False).values_list("id", flat=True)), 50):
        with locked(project.pk):
            for task in live.filter(pk__in=ids, finished=False):
                _ask_nobody(task)
    tasks = live.filter(finished=True).exclude(pk__in=leave)
    patterns = [
        each for each in tasks.values_list("pattern", flat=True).distinct() if is_split(choices_in(each), agreeing)
    ]
    asked = 0
    for ids in chunks(list(tasks.filter(pattern__in=patterns).values_list("id", flat=True)), 50):
        with locked(project.pk):
            asked += sum(map(ask_another, ids))
    return asked
