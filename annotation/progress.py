"""How far labelling has come, and what is holding it up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from math import ceil
from typing import NamedTuple

from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from annotation.models import Assignment, Round, Task, Vote
from annotation.patterns import choices_in
from annotation.routing import routable
from annotation.seats import readable_languages
from annotation.spare import labellers
from corpus.models import Project
from corpus.projects import comment_languages
from corpus.sql import count_alike


class Tally(NamedTuple):
    round: Round
    replaced: bool
    state: str
    language: str
    finished: bool
    given: str
    pattern: str
    blind_pattern: str
    tasks: int


TALLIED = ("round_id", *Tally._fields[1:-1])
NARROWED = Tally._fields[:-2]


def study_rounds(project: Project) -> list[Round]:
    return list(project.rounds.exclude(kind=Round.Kind.GOLD).order_by("pk"))


def live_tasks(project: Project) -> QuerySet[Task]:
    """Each comment's task in the latest round that it has reached."""
    return Task.objects.filter(round__in=study_rounds(project), replaced__in=[False])


def tally_tasks(project: Project, with_replaced: bool = False) -> list[Tally]:
    """Counts of alike tasks. Few kinds exist however many tasks do, and one index holds them in order."""
    rounds = {each.pk: each for each in study_rounds(project)}
    return [
        Tally(rounds[pk], bool(replaced), state, language, bool(finished), *rest)
        for pk, replaced, state, language, finished, *rest in count_alike(Task, TALLIED, list(rounds))
        if with_replaced or not replaced
    ]


def tasks_among(tallies: Sequence[Tally]) -> QuerySet[Task]:
    """These tasks, and others that mix their values. With a value for each of its first columns, the index goes
    straight to them."""
    return Task.objects.filter(**{f"{name}__in": {each[at] for each in tallies} for at, name in enumerate(NARROWED)})


@dataclass
class Progress:
    language: str
    readers: int = 0
    comments: int = 0
    finished: int = 0
    votes: int = 0
    required: int = 0
    # Votes a day lately; `add_pace` fills it in.
    pace: float = 0
    # Unfinished comments that too few people read, and those that skips have left short of people.
    short_of_readers: int = 0
    skipped_out: list[int] = field(default_factory=list)

    @property
    def stuck(self) -> int:
        return self.short_of_readers + len(self.skipped_out)

    @property
    def days_left(self) -> int | None:
        return ceil((self.required - self.votes) / self.pace) if self.pace else None


def labelling_progress(project: Project, tallies: list[Tally]) -> list[Progress]:
    people = list(labellers(project))
    rows = {language: Progress(language) for language in comment_languages(project)}
    readers = {
        language: {each.pk for each in people if language in readable_languages(each.languages, project.languages)}
        for language in rows
    }
    for tally in tallies:
        if tally.round.required and routable(tally.state, tally.language):
            row = rows[tally.language]
            row.readers = len(readers[tally.language])
            row.comments += tally.tasks
            row.finished += tally.tasks * tally.finished
            votes = len(choices_in(tally.pattern))
            # A split comment may have been sent to further annotators.
            required = max(tally.round.required, votes + (not tally.finished))
            row.votes += tally.tasks * votes
            row.required += tally.tasks * required
            if not tally.finished and row.readers < required:
                row.short_of_readers += tally.tasks

    skips = Assignment.objects.filter(state="skipped", member__project=project).values("task")
    involved = Assignment.objects.filter(task__in=skips, task__finished=False)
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


def add_pace(project: Project, rows: list[Progress]) -> None:
    """Over the last week, or since work began if that was later, but never over less than a day."""
    now = timezone.now()
    # As values, so that PostgreSQL can tell them from the files' annotators, who may have millions of votes.
    people = list(project.members.filter(user__isnull=False))
    recent = Vote.objects.filter(member__in=people, created__gt=now - timedelta(days=7))
    counted = recent.filter(standing="counted").values_list("task__language").annotate(Count("id"), Min("created"))
    paces = {language: votes / max((now - first) / timedelta(days=1), 1) for language, votes, first in counted}
    for row in rows:
        row.pace = paces.get(row.language, 0)
