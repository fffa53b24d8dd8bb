"""Finds the comments whose votes are all in and do not agree."""

from collections import Counter

from django.db.models import Count, QuerySet
from django.utils.translation import get_language

from adjudication.consensus import is_unanimous
from adjudication.models import Decision
from annotation.models import Task
from annotation.progress import Tally, live_tasks
from annotation.taxonomy import Taxonomy
from annotation.votes import choices_in
from corpus.importing.batches import first_unfinished_id
from corpus.models import Comment, Project


def _disputed(tallies: list[Tally]) -> list[Tally]:
    complete = (each for each in tallies if each.finished and each.state == Comment.State.READY and not each.given)
    return [each for each in complete if not is_unanimous(choices_in(each.pattern))]


def current_decisions(project: Project) -> QuerySet[Decision]:
    return Decision.objects.filter(session__project=project, current=True)


def count_disputes(project: Project, tallies: list[Tally]) -> Counter[tuple[str, str]]:
    """Open disputes, by language and pattern of votes."""
    counts: Counter[tuple[str, str]] = Counter()
    for tally in _disputed(tallies):
        counts[tally.language, tally.pattern] += tally.tasks
    decided = current_decisions(project).filter(
        task__state=Comment.State.READY, task__given="", task__finished=True, task__replaced=False
    )
    for language, pattern, tasks in decided.values_list("task__language", "task__pattern").annotate(Count("id")):
        counts[language, pattern] -= tasks
    return +counts


def open_disputes(project: Project, language: str, pattern: str) -> QuerySet[Task]:
    return (
        live_tasks(project)
        .filter(
            state=Comment.State.READY,
            language=language,
            finished__in=[True],
            given="",
            pattern=pattern,
            comment__lt=first_unfinished_id(project),
        )
        .exclude(decisions__current=True)
    )


def labels_in_play(pattern: str) -> tuple[str, ...]:
    return tuple(sorted(set(choices_in(pattern))))


def spread(taxonomy: Taxonomy, choices: list[str]) -> list[tuple[str, int]]:
    """Each choice's name and number of votes, most first, with no trace of who gave which."""
    return [
        (taxonomy.describe(choice, get_language()), votes) for choice, votes in Counter(sorted(choices)).most_common()
    ]
