"""Chooses and orders a session's disputes."""

from collections.abc import Sequence
from dataclasses import dataclass

from adjudication.disputes import Kind, count_disputes, on_open_agendas, open_disputes, undecided_tasks
from annotation.models import Vote
from annotation.progress import tally_tasks
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Taxonomy
from corpus.models import Project


@dataclass(frozen=True)
class Choice:
    """What the facilitator asks for."""

    size: int = 30
    language: str = ""
    # Choices that must all have a vote.
    labels: Sequence[str] = ()
    # Only where the votes differ even on the coarsest level.
    severe: bool = False
    # Only where someone was unsure, even if all the votes agree.
    unsure: bool = False


def is_severe(taxonomy: Taxonomy, kind: Kind) -> bool:
    return len({taxonomy.at(taxonomy.levels[0], choice) for choice in kind.labels}) > 1


def choose_tasks(project: Project, wanted: Choice) -> list[int]:
    """Severe disputes first in each language, and those between the same labels together."""
    taxonomy = taxonomy_of(project)
    elsewhere = on_open_agendas(project)

    def fits(kind: Kind) -> bool:
        severe_enough = is_severe(taxonomy, kind) or not wanted.severe
        return wanted.language in ("", kind.language) and set(wanted.labels) <= set(kind.labels) and severe_enough

    def place(kind: Kind) -> tuple[object, ...]:
        return kind.language, not is_severe(taxonomy, kind), kind.labels, kind.pattern

    if wanted.unsure:
        doubts = Vote.objects.filter(unsure=True, standing="counted").values("task")
        doubted = undecided_tasks(project).filter(pk__in=doubts).exclude(pk__in=elsewhere)
        found = [(Kind._make(kind), pk) for *kind, pk in doubted.values_list("language", "pattern", "round", "id")]
        return [pk for kind, pk in sorted(found, key=lambda pair: (place(pair[0]), pair[1])) if fits(kind)][
            : wanted.size
        ]
    tasks: list[int] = []
    for kind in sorted(filter(fits, count_disputes(project, tally_tasks(project))), key=place):
        if len(tasks) < wanted.size:
            free = open_disputes(project, [kind]).exclude(pk__in=elsewhere)
            tasks += free.values_list("id", flat=True)[: wanted.size - len(tasks)]
    return tasks
