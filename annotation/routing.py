"""Hands each task to exactly as many different people as it requires.

Everything here runs under the project's lock, so no two claims, votes or expiries interleave. One rule keeps
the cursors right: a task that gains an open slot also gets a new ticket.
"""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from annotation.models import Cursor, Lane
from annotation.seats import Seat
from annotation.spare import spare_readers
from corpus.language import OTHER
from corpus.models import Member
from corpus.sql import execute, fetch, marks

# Leases held at once: the comment on screen, and enough behind it to hide the network.
PREFETCH = 3
LEASE_SECONDS = 15 * 60
# Scalar subqueries, which no planner turns into a join over all of a member's work.
NOT_DONE = """COALESCE(
    (SELECT a.state FROM annotation_assignment a WHERE a.task_id = t.id AND a.member_id = %s), 'expired'
) = 'expired'"""
# Whether a member has seen votes or a decision on any copy of the comment c.
EXPOSED = """EXISTS (
    SELECT 1 FROM corpus_comment seen JOIN annotation_exposure e ON e.comment_id = seen.id
    WHERE seen."group" = c."group" AND COALESCE(e.member_id, %s) = %s
)"""
UNSEEN = """0 = (
    SELECT COUNT(*) FROM annotation_task any_round JOIN annotation_assignment a ON a.task_id = any_round.id
    WHERE any_round.comment_id = t.comment_id AND a.member_id = %s AND a.state <> 'expired'
)"""


def routable(state: str, language: str) -> bool:
    return state == "ready" and language != OTHER


def claim(seat: Seat, most: int = PREFETCH) -> list[int]:
    """The ids of the comments leased to the member, topped up as far as their daily limit allows."""
    now = time.time()
    leases = fetch(
        """
        SELECT a.id, a.member_id, a.expires, t.comment_id
        FROM corpus_member m
        JOIN annotation_assignment a ON a.member_id = m.id AND a.state = 'leased'
        JOIN annotation_task t ON t.id = a.task_id
        WHERE m.project_id = %s AND (m.id = %s OR a.expires < %s)
        """,
        seat.project,
        seat.member,
        now,
    )
    mine = sorted((pk, expires, comment) for pk, holder, expires, comment in leases if holder == seat.member)
    give_back([pk for pk, holder, *_ in leases if holder != seat.member])
    if ageing := [pk for pk, expires, _ in mine if expires < now + LEASE_SECONDS - 60]:
        execute(
            f"UPDATE annotation_assignment SET expires = %s WHERE id IN ({marks(ageing)})", now + LEASE_SECONDS, *ageing
        )
    comments = [comment for *_, comment in mine]
    wanted = 0 if seat.paused else min(most, seat.limit - seat.today)
    if len(comments) >= wanted:
        return comments
    lanes = _lanes(seat)
    # Only among other work, where it cannot stand out.
    if comments and seat.since_gold >= seat.gold_every:
        comments += _take_gold(seat, [lane for gold, lane in lanes if gold], now)
    for gold, lane in lanes:
        if not gold and len(comments) < wanted:
            comments += _take(seat, lane, wanted - len(comments), now)
    return comments


class Queue(NamedTuple):
    lane: int
    last_ticket: int
    cursor: int


def _lanes(seat: Seat) -> list[tuple[bool, Queue]]:
    """The member's lanes that have tickets beyond their cursor, most urgent first, and whether each is gold."""
    lanes = fetch(
        """
        SELECT l.priority, r.id, l.language, r.kind, l.id, l.last_ticket, COALESCE(c.ticket, 0)
        FROM annotation_round r
        JOIN annotation_lane l ON l.round_id = r.id
        LEFT JOIN annotation_cursor c ON c.lane_id = l.id AND c.member_id = %s
        WHERE r.project_id = %s AND NOT r.paused AND l.last_ticket > COALESCE(c.ticket, 0)
        """,
        seat.member,
        seat.project,
    )
    readable = [lane for lane in lanes if lane[2] in seat.languages]
    readable.sort(key=lambda lane: (-lane[0], -lane[1], seat.languages.index(lane[2])))
    return [(lane[3] == "gold", Queue(*lane[4:])) for lane in readable]


def _take_gold(seat: Seat, lanes: list[Queue], now: float) -> list[int]:
    for lane in lanes:
        if taken := _take(seat, lane, 1, now, UNSEEN):
            # An uneven start to the count, so that gold has no rhythm.
            head_start = random.randint(-seat.gold_every // 2 + 1, seat.gold_every // 2)
            execute("UPDATE annotation_labeller SET since_gold = %s WHERE member_id = %s", head_start, seat.member)
            return taken
    return []


def _take(seat: Seat, queue: Queue, wanted: int, now: float, free_of: str = NOT_DONE) -> list[int]:
    tasks: list[tuple[int, int]] = []
    cursor = queue.cursor
    while len(tasks) < wanted and cursor < queue.last_ticket:
        found = fetch(
            f"""
            SELECT head.id, head.ticket, head.open_slots, c.id, {EXPOSED} FROM (
                SELECT t.id, t.ticket, t.open_slots, t.comment_id FROM annotation_task t
                WHERE t.lane_id = %s AND t.open_slots > 0 AND t.ticket > %s AND {free_of}
                ORDER BY t.ticket LIMIT %s
            ) AS head JOIN corpus_comment c ON c.id = head.comment_id ORDER BY head.ticket
            """,
            *(seat.member, seat.member, queue.lane, cursor, seat.member, short := wanted - len(tasks)),
        )
        cursor = found[-1][1] if len(found) == short else queue.last_ticket
        # Someone who has seen its votes gets it only if it could not finish without them.
        tasks += [(pk, comment) for pk, _, slots, comment, seen in found if not seen or spare_readers(pk) < slots]
    for task, _ in tasks:
        execute("UPDATE annotation_task SET open_slots = open_slots - 1 WHERE id = %s", task)
        execute(
            """
            INSERT INTO annotation_assignment (task_id, member_id, state, expires) VALUES (%s, %s, 'leased', %s)
            ON CONFLICT (task_id, member_id) DO UPDATE SET state = 'leased', expires = excluded.expires
            """,
            task,
            seat.member,
            now + LEASE_SECONDS,
        )
    execute(
        """
        INSERT INTO annotation_cursor (member_id, lane_id, ticket) VALUES (%s, %s, %s)
        ON CONFLICT (member_id, lane_id) DO UPDATE SET ticket = excluded.ticket
        """,
        seat.member,
        queue.lane,
        cursor,
    )
    return [comment for *_, comment in tasks]


def give_back(assignments: Sequence[int], state: str = "expired") -> None:
    """Ends these leases, and offers their slots again."""
    for assignment in assignments:
        [(task,)] = fetch(
            "UPDATE annotation_assignment SET state = %s WHERE id = %s RETURNING task_id", state, assignment
        )
        reopen(task)


def reopen(task: int) -> None:
    """Gives the task one more open slot."""
    [(lane, round_id, language)] = fetch("SELECT lane_id, round_id, language FROM annotation_task WHERE id = %s", task)
    place = issue_tickets(round_id, language, Lane.RETURNED, 1) if lane else (None, 0)
    execute(
        "UPDATE annotation_task SET open_slots = open_slots + 1, lane_id = %s, ticket = %s WHERE id = %s", *place, task
    )


def give_back_all(member: Member) -> None:
    give_back(list(member.assignments.filter(state="leased").values_list("id", flat=True)))


def issue_tickets(round_id: int, language: str, priority: int, count: int) -> tuple[int, int]:
    """A lane's id, and the first of `count` new tickets at its tail."""
    [(lane, last)] = fetch(
        """
        INSERT INTO annotation_lane (round_id, language, priority, last_ticket) VALUES (%s, %s, %s, %s)
        ON CONFLICT (round_id, language, priority)
        DO UPDATE SET last_ticket = annotation_lane.last_ticket + excluded.last_ticket
        RETURNING id, last_ticket
        """,
        round_id,
        language,
        priority,
        count,
    )
    return lane, last - count + 1


def stand_down(member: Member) -> None:
    """For when a member can take less than before. Others then look again at what they had left to them."""
    give_back_all(member)
    Cursor.objects.filter(member__project=member.project_id).delete()
