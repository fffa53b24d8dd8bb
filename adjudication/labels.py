"""Comments' labels as they stand today."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from adjudication.consensus import Outcome
from adjudication.disputes import current_decisions, judge_of
from annotation.models import Task
from annotation.progress import tally_tasks, tasks_among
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


def tasks_labelled(project: Project, key: str) -> list[QuerySet[Task]]:
    """Those that are settled as this label or one under it: by their votes, and by a decision."""
    taxonomy = taxonomy_of(project)

    def under(choice: str) -> bool:
        return any(key in taxonomy.lineage[each] for each in split(choice))

    judge, kinds = judge_of(project), defaultdict(set)
    tallies = [
        each
        for each in tally_tasks(project)
        if each.finished and under(judge(each.pattern, each.given, "", each.round.required).choice)
    ]
    for each in tallies:
        kinds[each.round.pk, each.given].add(each.pattern)
    by_votes = Q(pk__in=[])
    for (round_id, given), patterns in kinds.items():
        by_votes |= Q(round=round_id, given=given, pattern__in=patterns)
    decisions = current_decisions(project).exclude(choice="")
    chosen = [choice for choice in decisions.values_list("choice", flat=True).distinct() if under(choice)]
    undecided = tasks_among(tallies).filter(by_votes).exclude(pk__in=decisions.values("task"))
    decided = Task.objects.filter(pk__in=decisions.filter(choice__in=chosen).values("task"))
    return [undecided, decided.filter(finished=True, replaced=False)]
