"""Casting, correcting and skipping. Callers hold the project's lock."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotation import routing
from annotation.escalation import ask_another, is_split
from annotation.models import Exposure, Vote
from annotation.patterns import pattern_of, signed_pattern_of
from annotation.seats import Seat, this_day
from annotation.taxonomy import Taxonomy
from corpus.errors import Conflict
from corpus.models import Member
from corpus.sql import execute, fetch, now

COUNTED, SUPERSEDED, EXTRA, ASIDE = Vote.Standing.values
# Longer than this on one comment is taken for a break, and is not counted as active time.
LONGEST_LOOK = 120.0
# Nobody reads faster than this many characters a second; this many such votes in a row make a hasty run.
FASTEST_READING, HASTY_RUN = 100, 10


def spread(taxonomy: Taxonomy, choices: list[str]) -> list[tuple[str, int]]:
    """Each choice's name and number of votes, most first, with no trace of who gave which."""
    return [(taxonomy.describe(each, get_language()), votes) for each, votes in Counter(sorted(choices)).most_common()]


@dataclass
class Cast:
    """A vote as it is sent."""

    comment: int
    choice: str
    request_id: str = ""
    # How long the comment was on screen, and the guidelines then in force, if the page says.
    seconds: float | None = None
    guideline: int | None = None
    unsure: bool = False
    note: str = ""


class Counted(NamedTuple):
    member: int
    choice: str
    blind: bool
    guideline: int | None


class Slot(NamedTuple):
    assignment: int
    state: str
    task: int
    required: int
    extra: int
    open_slots: int
    characters: int
    erased: bool
    set_aside: bool
    revealed: bool
    exposed: bool


def find_slot(seat: Seat, comment: int) -> Slot:
    found = fetch(
        f"""
        SELECT a.id, a.state, t.id, t.required, t.extra, t.open_slots, c.characters, c.state = 'erased',
               l.set_aside, t.revealed, {routing.EXPOSED}
        FROM annotation_task t
        JOIN corpus_comment c ON c.id = t.comment_id
        JOIN annotation_assignment a ON a.task_id = t.id AND a.member_id = %s
        JOIN annotation_labeller l ON l.member_id = a.member_id
        WHERE t.comment_id = %s ORDER BY a.state = 'leased' DESC, a.id DESC LIMIT 1
        """,
        *(seat.member, seat.member, seat.member, comment),
    )
    if not found:
        raise Conflict(_("That comment was not given to you."))
    return Slot(*found[0])


def cast_vote(seat: Seat, cast: Cast) -> str:
    """Stores the vote once however often it is sent, and returns its standing."""
    slot = find_slot(seat, cast.comment)
    others, earlier = [], None
    for pk, standing, request, *columns in fetch(
        "SELECT id, standing, request_id, member_id, choice, blind, guideline FROM annotation_vote WHERE task_id = %s",
        slot.task,
    ):
        vote = Counted(*columns)
        if vote.member == seat.member and cast.request_id and request == cast.request_id:
            return str(standing)
        if standing == COUNTED and vote.member == seat.member:
            earlier, earlier_id = vote, pk
        elif standing == COUNTED:
            others.append(vote)

    if earlier and earlier.choice == cast.choice and not cast.unsure:
        return COUNTED
    if earlier and (slot.revealed or slot.exposed):
        raise Conflict(_("Votes on that comment have been revealed, so yours can no longer be changed."))
    late = not earlier and slot.state != "leased"
    standing = EXTRA if slot.set_aside or (late and not slot.open_slots) else COUNTED
    blind = bool(earlier.blind) if earlier else not slot.exposed and len(others) < slot.required - slot.extra
    vote = Counted(seat.member, cast.choice, blind, min(cast.guideline or seat.guideline, seat.guideline))
    seconds = min(time.time() - seat.last_vote if cast.seconds is None else cast.seconds, LONGEST_LOOK)
    if earlier:
        execute("UPDATE annotation_vote SET standing = %s WHERE id = %s", SUPERSEDED, earlier_id)
    execute(
        """
        INSERT INTO annotation_vote
            (task_id, member_id, choice, standing, blind, request_id, created, guideline, seconds, unsure, note)
        VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
        """,
        *(slot.task, seat.member, cast.choice, standing, blind, cast.request_id, now()),
        *(vote.guideline, seconds, cast.unsure, "" if slot.erased else cast.note),
    )
    if standing == COUNTED:
        store_tally(slot.task, slot.required, [*others, vote], late, f"{timezone.now():%Y-%m-%d}" if blind else None)
        choices = [each.choice for each in (*others, vote)]
        if len(choices) == slot.required and is_split(choices, seat.agreeing):
            ask_another(slot.task)
    if standing == COUNTED and not earlier:
        execute("UPDATE annotation_assignment SET state = 'done' WHERE id = %s", slot.assignment)
        _count_work(seat, seconds, hasty=seconds < min(0.3 + slot.characters / FASTEST_READING, 3))
    return standing


def store_tally(task: int, required: int, counted: Sequence[Counted], slots_taken: int, day: str | None = None) -> None:
    independent = [vote for vote in counted if vote.blind]
    versions = {vote.guideline or 0 for vote in independent}
    execute(
        """
        UPDATE annotation_task SET pattern = %s, blind_pattern = %s, signed_pattern = %s, guideline = %s,
            day = COALESCE(%s, day), finished = %s, open_slots = open_slots - %s
        WHERE id = %s
        """,
        pattern_of(vote.choice for vote in counted),
        pattern_of(vote.choice for vote in independent),
        signed_pattern_of(vote[:2] for vote in independent),
        *(versions.pop() if len(versions) == 1 else 0, day, len(counted) >= required, int(slots_taken), task),
    )


def _count_work(seat: Seat, seconds: float, hasty: bool) -> None:
    [(seat.today, seat.since_gold)] = fetch(
        """
        UPDATE annotation_labeller SET
            day_votes = CASE WHEN day = %s THEN day_votes + 1 ELSE 1 END, day = %s, last_vote = %s,
            votes = votes + 1, since_gold = since_gold + 1, seconds = seconds + %s,
            hasty_runs = hasty_runs + CASE WHEN haste + 1 = %s THEN %s ELSE 0 END, haste = (haste + 1) * %s
        WHERE member_id = %s RETURNING day_votes, since_gold
        """,
        *(this_day(), this_day(), time.time(), seconds, HASTY_RUN, int(hasty), int(hasty), seat.member),
    )


def skip(seat: Seat, comment: int) -> None:
    """The comment is never offered to this member again. A vote already given stands."""
    slot = find_slot(seat, comment)
    if slot.state == "leased":
        routing.give_back([slot.assignment], "skipped")
    elif slot.state == "expired":
        execute("UPDATE annotation_assignment SET state = 'skipped' WHERE id = %s", slot.assignment)


def record_exposure(member: Member, comments: Sequence[int]) -> None:
    """Call wherever votes or decisions are shown: the member's later votes on any copy stay out of alpha."""
    # Reading first spares the one writer when a page is merely shown again.
    new = set(comments) - set(
        Exposure.objects.filter(member=member, comment__in=comments).values_list("comment", flat=True)
    )
    Exposure.objects.bulk_create([Exposure(member=member, comment_id=pk) for pk in new], ignore_conflicts=True)
