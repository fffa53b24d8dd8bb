"""Comments' labels as they stand today."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from adjudication.consensus import Outcome
from adjudication.disputes import current_decisions, judge_of
from annotation.models import Task
from annotation.progress import live_tasks, tally_tasks
from annotation.schemes import taxonomy_of
from annotation.taxonomy import split
from corpus.models import Project


def settled_labels(project: Project, comments: Sequence[int]) -> dict[int, Outcome]:
    """The outcome for each of these comments whose votes are all in."""
    judge, tasks = judge_of(project), Task.objects.filter(comment__in=comments, finished=True).order_by("round")
    decided = dict(current_decisions(project).filter(task__comment__in=comments).values_list("task", "choice"))
    return {
        comment: judge(pattern, given, decided.get(pk, ""), required)
        for pk, comment, pattern, given, required in tasks.values_list("id", "comment", "pattern", "given", "required")
    }


def comments_labelled(project: Project, key: str) -> QuerySet[Task, Any]:
    """The ids of the comments that are settled as this label, or as one under it."""
    taxonomy = taxonomy_of(project)

    def under(choice: str) -> bool:
        return any(key in taxonomy.lineage[each] for each in split(choice))

    judge, kinds = judge_of(project), defaultdict(set)
    tallies = [each for each in tally_tasks(project) if each.finished]
    for each in tallies:
        if under(judge(each.pattern, each.given, "", each.round.required).choice):
            kinds[each.round.pk, each.given].add(each.pattern)
    by_votes = Q(pk__in=[])
    for (round_id, given), patterns in kinds.items():
        by_votes |= Q(round=round_id, given=given, pattern__in=patterns)
    # Naming a value for each of the index's first columns lets it go straight to these patterns.
    finished = live_tasks(project).filter(
        state__in={each.state for each in tallies},
        language__in={each.language for each in tallies},
        finished__in=[True],
    )
    decisions = current_decisions(project).exclude(choice="")
    chosen = [choice for choice in decisions.values_list("choice", flat=True).distinct() if under(choice)]
    undecided = finished.filter(by_votes).exclude(pk__in=decisions.values("task"))
    decided = decisions.filter(choice__in=chosen, task__finished=True, task__replaced=False)
    return undecided.values("comment").union(decided.values("task__comment"), all=True)
