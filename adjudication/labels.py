"""Comments' labels as they stand today."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from adjudication.consensus import settle
from adjudication.disputes import current_decisions
from annotation.models import Task
from annotation.progress import live_tasks, tally_tasks
from annotation.schemes import taxonomy_of
from annotation.taxonomy import split
from annotation.votes import choices_in
from corpus.models import Project


def settled_labels(project: Project, comments: Sequence[int]) -> dict[int, str]:
    """The choice of each of these comments whose votes are all in: "" while it is unresolved."""
    taxonomy = taxonomy_of(project)
    tasks = Task.objects.filter(comment__in=comments, finished=True).order_by("round")
    decided = dict(current_decisions(project).filter(task__comment__in=comments).values_list("task", "choice"))
    return {
        comment: settle(taxonomy, choices_in(pattern), given, decided.get(pk, "")).choice
        for pk, comment, pattern, given in tasks.values_list("id", "comment", "pattern", "given")
    }


def tasks_labelled(project: Project, key: str) -> QuerySet[Task]:
    """The tasks that are settled as this label, or as one under it."""
    taxonomy = taxonomy_of(project)

    def under(choice: str) -> bool:
        return any(key in taxonomy.lineage[each] for each in split(choice))

    tallies = [each for each in tally_tasks(project) if each.finished]
    patterns = {each.pattern for each in tallies if under(settle(taxonomy, choices_in(each.pattern)).choice)}
    decisions = current_decisions(project).exclude(choice="")
    chosen = [choice for choice in decisions.values_list("choice", flat=True).distinct() if under(choice)]
    by_votes = Q(given__in={each.given for each in tallies if under(each.given)}) | Q(given="", pattern__in=patterns)
    return (
        live_tasks(project)
        .filter(finished=True)
        .filter(
            (by_votes & ~Q(pk__in=decisions.values("task")))
            | Q(pk__in=decisions.filter(choice__in=chosen).values("task"))
        )
    )
