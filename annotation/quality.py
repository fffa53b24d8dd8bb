"""How each person is doing, and what a coordinator can do about it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Count, Func, IntegerField, OuterRef, Subquery, Sum
from django.db.models.functions import TruncDate

from annotation import routing
from annotation.labellers import labeller_of
from annotation.models import Labeller, Round, Task, Vote
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Taxonomy, split
from annotation.votes import ASIDE, COUNTED, Counted, store_tally
from corpus.errors import Refused
from corpus.models import Member, Project
from corpus.sql import chunks, locked

CHUNK = 200


def is_right(taxonomy: Taxonomy, choice: str, answer: str) -> bool:
    """The same labels, or finer ones under an answer whose label has since been split."""
    return choice == answer or all(answer in taxonomy.lineage[key] for key in split(choice))


@dataclass
class Record:
    member: Member
    labeller: Labeller
    votes: int
    gold: int
    gold_right: int

    @property
    def accuracy(self) -> float | None:
        return self.gold_right / self.gold if self.gold else None

    @property
    def hours(self) -> float:
        return self.labeller.seconds / 3600

    @property
    def pace(self) -> float | None:
        """Seconds a comment."""
        return self.labeller.seconds / self.labeller.votes if self.labeller.votes else None


def work_records(project: Project) -> list[Record]:
    taxonomy, gold, right = taxonomy_of(project), Counter[int](), Counter[int]()
    checks = Vote.objects.filter(task__round=project.rounds.get(kind=Round.Kind.GOLD), standing__in=[COUNTED, ASIDE])
    for member, choice, answer in checks.filter(task__replaced=False, blind=True).values_list(
        "member", "choice", "task__given"
    ):
        gold[member] += 1
        right[member] += is_right(taxonomy, choice, answer)
    # A count for each, from the index, where grouping would sort every vote.
    theirs = Vote.objects.filter(member=OuterRef("pk")).values(
        size=Func(template="COUNT(*)", output_field=IntegerField())
    )
    imported = dict(project.members.filter(user=None).values_list("pk", Subquery(theirs)))
    records = []
    for each in project.members.select_related("user", "labeller").order_by("-active", "pk"):
        labeller = getattr(each, "labeller", None) or Labeller()
        records.append(Record(each, labeller, imported.get(each.pk, labeller.votes), gold[each.pk], right[each.pk]))
    return records


def hours_by_day(project: Project) -> Iterator[list[Any]]:
    """Rows of alias, date (UTC), votes and active hours. Corrections and uncounted votes were work too."""
    votes = Vote.objects.filter(member__in=project.members.filter(user__isnull=False)).annotate(
        day=TruncDate("created")
    )
    days = (
        votes.values_list("member__alias", "day").annotate(Count("id"), Sum("seconds")).order_by("member__alias", "day")
    )
    for alias, day, count, seconds in days:
        yield [alias, day.isoformat(), count, round(seconds / 3600, 3)]


def pause(member: Member, paused: bool) -> None:
    with locked(member.project_id):
        if labeller_of(member).set_aside and not paused:
            raise Refused("Bring their votes back first: while those are set aside, they stay paused.")
        Labeller.objects.filter(member=member).update(paused=paused)
        routing.stand_down(member)


def _retally(task: Task, slots_taken: int = 0) -> None:
    counted = list(map(Counted._make, task.votes.filter(standing=COUNTED).values_list(*Counted._fields)))
    store_tally(task.pk, task.required, counted, slots_taken)


def set_aside(member: Member) -> int:
    """Pauses them, and gives each of their votes' slots to someone else. The votes are kept."""
    pause(member, True)
    Labeller.objects.filter(member=member).update(set_aside=True)
    votes = list(member.votes.filter(standing=COUNTED).values_list("id", flat=True))
    for ids in chunks(votes, CHUNK):
        with locked(member.project_id):
            tasks = list(Task.objects.filter(votes__in=ids, votes__standing=COUNTED))
            Vote.objects.filter(pk__in=ids).update(standing=ASIDE)
            for task in tasks:
                _retally(task)
                if task.required:
                    routing.reopen(task.pk)
    return len(votes)


def bring_back(member: Member) -> int:
    """Counts their votes again unless someone else has since voted in their place. They stay paused."""
    restored = 0
    for ids in chunks(list(member.votes.filter(standing=ASIDE).values_list("id", flat=True)), CHUNK):
        with locked(member.project_id):
            restored += sum(map(_restore, Vote.objects.filter(pk__in=ids, standing=ASIDE).select_related("task")))
    Labeller.objects.filter(member=member).update(set_aside=False)
    return restored


def _restore(vote: Vote) -> bool:
    task = vote.task
    if task.required and task.finished:
        Vote.objects.filter(pk=vote.pk).update(standing=Vote.Standing.EXTRA)
        # Should a slot open again, they can be asked.
        task.assignments.filter(member=vote.member_id).update(state="expired")
        return False
    if task.required and not task.open_slots:
        routing.give_back(list(task.assignments.filter(state="leased").values_list("id", flat=True)[:1]))
    Vote.objects.filter(pk=vote.pk).update(standing=COUNTED)
    _retally(task, slots_taken=bool(task.required))
    return True


# What a coordinator can do about someone's work. Each returns how many votes it changed, if it changes any.
ACTIONS: dict[str, Callable[[Member], int | None]] = {
    "pause": partial(pause, paused=True),
    "resume": partial(pause, paused=False),
    "set-aside": set_aside,
    "bring-back": bring_back,
}
