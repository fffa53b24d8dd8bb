"""Casting, correcting and skipping. Callers hold the project's lock."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation import routing
from annotation.models import Exposure, Vote
from corpus.errors import Conflict
from corpus.models import Member
from corpus.sql import execute, fetch, now

COUNTED, SUPERSEDED, EXTRA = Vote.Standing.COUNTED.value, Vote.Standing.SUPERSEDED.value, Vote.Standing.EXTRA.value


def pattern_of(choices: Iterable[str]) -> str:
    return "|".join(sorted(choices))


def choices_in(pattern: str) -> list[str]:
    return pattern.split("|") if pattern else []


class Slot(NamedTuple):
    assignment: int
    state: str
    task: int
    required: int
    open_slots: int
    revealed: bool
    exposed: bool


def _slot(member: Member, comment: int) -> Slot:
    found = fetch(
        """
        SELECT a.id, a.state, t.id, t.required, t.open_slots, t.revealed, EXISTS (
            SELECT 1 FROM annotation_exposure e JOIN corpus_comment seen ON seen.id = e.comment_id
            WHERE e.member_id = a.member_id AND seen."group" = c."group"
        )
        FROM annotation_task t
        JOIN corpus_comment c ON c.id = t.comment_id
        JOIN annotation_assignment a ON a.task_id = t.id AND a.member_id = %s
        WHERE t.comment_id = %s ORDER BY t.id DESC LIMIT 1
        """,
        member.pk,
        comment,
    )
    if not found:
        raise Conflict("That comment was not given to you.")
    return Slot(*found[0])


def cast_vote(member: Member, comment: int, choice: str, request_id: str) -> str:
    """Stores the vote once however often it is sent, and returns its standing."""
    slot = _slot(member, comment)
    others, earlier = [], None
    for pk, voter, their_choice, blind, standing, request in fetch(
        "SELECT id, member_id, choice, blind, standing, request_id FROM annotation_vote WHERE task_id = %s", slot.task
    ):
        if voter == member.pk and request_id and request == request_id:
            return str(standing)
        if standing == COUNTED and voter == member.pk:
            earlier = pk, their_choice
        elif standing == COUNTED:
            others.append((their_choice, blind))

    if earlier and earlier[1] == choice:
        return COUNTED
    if earlier and (slot.revealed or slot.exposed):
        raise Conflict("Votes on that comment have been revealed, so yours can no longer be changed.")
    late = not earlier and slot.state != "leased"
    standing = EXTRA if late and not slot.open_slots else COUNTED
    if earlier:
        execute("UPDATE annotation_vote SET standing = %s WHERE id = %s", SUPERSEDED, earlier[0])
    execute(
        """
        INSERT INTO annotation_vote (task_id, member_id, choice, standing, blind, request_id, created)
        VALUES (%s, %s, %s, %s, %s, %s, %s)
        """,
        *(slot.task, member.pk, choice, standing, not slot.exposed, request_id, now()),
    )
    if standing == EXTRA:
        return EXTRA

    counted = [*others, (choice, not slot.exposed)]
    execute(
        "UPDATE annotation_task SET pattern = %s, blind_pattern = %s, finished = %s, open_slots = %s WHERE id = %s",
        pattern_of(each for each, _ in counted),
        pattern_of(each for each, blind in counted if blind),
        len(counted) == slot.required,
        slot.open_slots - late,
        slot.task,
    )
    if not earlier:
        execute("UPDATE annotation_assignment SET state = 'done' WHERE id = %s", slot.assignment)
        [(member.day, member.day_votes)] = fetch(
            """
            UPDATE corpus_member SET day_votes = CASE WHEN day = %s THEN day_votes + 1 ELSE 1 END, day = %s
            WHERE id = %s RETURNING day, day_votes
            """,
            *(routing.today(), routing.today(), member.pk),
        )
    return COUNTED


def skip(member: Member, comment: int) -> None:
    """The comment is never offered to this member again. A vote already given stands."""
    slot = _slot(member, comment)
    if slot.state == "leased":
        routing.give_back([slot.assignment], "skipped")
    elif slot.state == "expired":
        execute("UPDATE annotation_assignment SET state = 'skipped' WHERE id = %s", slot.assignment)


def votes_today(member: Member) -> int:
    return member.day_votes if member.day == routing.today() else 0


def record_exposure(member: Member, comments: Sequence[int]) -> None:
    """Call wherever votes or decisions are shown: the member's later votes on any copy stay out of alpha."""
    Exposure.objects.bulk_create([Exposure(member=member, comment_id=pk) for pk in comments], ignore_conflicts=True)
