"""How far labelling has come, and what is holding it up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count

from annotation.labellers import labellers
from annotation.models import Assignment, Round, Task
from annotation.routing import readable_languages, routable
from annotation.votes import choices_in
from corpus.models import Project
from corpus.projects import comment_languages


class Tally(NamedTuple):
    round: Round
    state: str
    language: str
    finished: bool
    given: str
    pattern: str
    blind_pattern: str
    tasks: int


def tally_tasks(project: Project) -> list[Tally]:
    """Counts of alike tasks. Few kinds exist however many tasks do, and one index holds them in order."""
    rounds = {each.pk: each for each in project.rounds.all()}
    rows = Task.objects.filter(round__in=rounds).values_list(*Tally._fields[:-1]).annotate(Count("id"))
    return [Tally(rounds[round_id], *rest) for round_id, *rest in rows]


@dataclass
class Progress:
    language: str
    readers: int = 0
    comments: int = 0
    finished: int = 0
    votes: int = 0
    required: int = 0
    # Unfinished comments that too few people read, and those that skips have left short of people.
    short_of_readers: int = 0
    skipped_out: list[int] = field(default_factory=list)

    @property
    def stuck(self) -> int:
        return self.short_of_readers + len(self.skipped_out)


def labelling_progress(project: Project, tallies: list[Tally]) -> list[Progress]:
    people = list(labellers(project).select_related("project"))
    rows = {language: Progress(language) for language in comment_languages(project)}
    readers = {language: {each.pk for each in people if language in readable_languages(each)} for language in rows}
    for tally in tallies:
        if tally.round.required and routable(tally.state, tally.language):
            row = rows[tally.language]
            row.readers = len(readers[tally.language])
            row.comments += tally.tasks
            row.finished += tally.tasks * tally.finished
            row.votes += tally.tasks * len(choices_in(tally.pattern))
            row.required += tally.tasks * tally.round.required
            if not tally.finished and row.readers < tally.round.required:
                row.short_of_readers += tally.tasks

    skips = Assignment.objects.filter(state="skipped").values("task")
    involved = Assignment.objects.filter(task__in=skips, task__round__project=project, task__finished=False)
    spare: Counter[tuple[int, str, int]] = Counter()
    for comment, language, required, member, state in involved.filter(task__lane__isnull=False).values_list(
        "task__comment", "task__language", "task__required", "member", "state"
    ):
        if member in readers[language]:
            spare[comment, language, required] -= state == "skipped"
        else:
            spare[comment, language, required] += state == "done"
    for (comment, language, required), change in spare.items():
        if len(readers[language]) + change < required <= len(readers[language]):
            rows[language].skipped_out.append(comment)
    return [row for row in rows.values() if row.comments]
