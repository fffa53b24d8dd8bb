"""Changes to a taxonomy that is in use, and re-labels, both of which depend on votes and decisions alike."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from adjudication.disputes import count_disputes, current_decisions, open_disputes
from adjudication.models import Ballot, Decision
from annotation.examples import remove_example
from annotation.guidelines import publish
from annotation.models import Task, Vote
from annotation.patterns import choices_in
from annotation.progress import tally_tasks
from annotation.rounds import labelled_tasks, relabel
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Taxonomy, split
from corpus.errors import Refused
from corpus.models import Job, Project
from corpus.sql import locked


def _keys_in_use(project: Project) -> set[str]:
    choices = [
        Vote.objects.filter(member__project=project).values_list("choice", flat=True),
        Task.objects.filter(round__project=project).values_list("given", flat=True),
        Decision.objects.filter(session__project=project).values_list("choice", flat=True),
        Ballot.objects.filter(member__project=project).values_list("choice", flat=True),
        project.examples.values_list("choice", flat=True),
        project.examples.values_list("answers__choice", flat=True),
    ]
    return {key for each in choices for choice in each.distinct() for key in split(choice)}


def tasks_involving(project: Project, keys: Collection[str]) -> QuerySet[Task]:
    """Labelled tasks on which one of these labels has a vote, or was imported or decided."""

    def has(choice: str) -> bool:
        return any(key in keys for key in split(choice))

    tallies, decisions = tally_tasks(project), current_decisions(project)
    decided = decisions.filter(choice__in=filter(has, decisions.values_list("choice", flat=True).distinct()))
    return labelled_tasks(project).filter(
        Q(pattern__in={each.pattern for each in tallies if any(map(has, choices_in(each.pattern)))})
        | Q(given__in={each.given for each in tallies if has(each.given)})
        | Q(pk__in=decided.values("task"))
    )


def tasks_to_relabel(project: Project, scope: str) -> QuerySet[Task]:
    """`scope` is "all", "disputed", "round:ID" or "label:KEY"."""
    tasks, taxonomy = labelled_tasks(project), taxonomy_of(project)
    match scope.partition(":"):
        case "all", _, _:
            return tasks
        case "disputed", _, _:
            return tasks.filter(pk__in=open_disputes(project, count_disputes(project, tally_tasks(project))))
        case "round", _, number if number.isdecimal():
            return tasks.filter(round=int(number))
        case "label", _, key if key in taxonomy.labels:
            return tasks_involving(project, [each for each in taxonomy.labels if key in taxonomy.lineage[each]])
    raise Refused("Choose which comments to label again.")


def change_taxonomy(project: Project, new: Taxonomy, based_on: int, change: str) -> tuple[int, int]:
    """Returns how many comments were queued again for a split label, and how many examples went with a retired one."""
    old = taxonomy_of(project)
    with locked(project.pk):
        if gone := sorted(old.labels.keys() - new.labels.keys()):
            if project.jobs.filter(kind="import", state__in=Job.OPEN).exists():
                raise Refused("A label cannot be removed while an import is running.")
            if used := [key for key in gone if key in _keys_in_use(project)]:
                raise Refused(f"{old.labels[used[0]].name} has been used, so it cannot be removed. Retire it instead.")
        publish(project, based_on, change, taxonomy=new)
        # Nobody could now get these right.
        stale = [each for each in project.examples.all() if any(map(new.is_retired, split(each.choice)))]
        for example in stale:
            remove_example(example)
    divided = [leaf.key for leaf in old.leaves if leaf.key in new.labels and new.children[leaf.key]]
    comments = list(tasks_involving(project, divided).values_list("comment", flat=True)) if divided else []
    if comments:
        relabel(project, comments)
    return len(comments), len(stale)
