"""Hands each task to exactly as many different people as it requires.

Everything here runs under the project's lock, so no two claims, votes or expiries interleave. One rule keeps
the cursors right: a task that gains an open slot also gets a new ticket.
"""

import time
from collections.abc import Sequence
from datetime import date

from annotation.models import Lane
from corpus.language import OTHER, UNDETERMINED
from corpus.models import ALL, Member
from corpus.sql import execute, fetch, marks

# Leases held at once: the comment on screen, and enough behind it to hide the network.
PREFETCH = 3
LEASE_SECONDS = 15 * 60


def readable_languages(member: Member) -> list[str]:
    """The lanes that a member works, in order."""
    languages = member.project.languages
    return [*(member.languages or languages), UNDETERMINED] if languages else [ALL]


def routable(state: str, language: str) -> bool:
    return state == "ready" and language != OTHER


def today() -> int:
    return date.today().toordinal()


def claim(member: Member, allowance: int) -> list[int]:
    """The ids of the comments leased to the member, topped up to a few but to no more than `allowance`."""
    now = time.time()
    leases = fetch(
        """
        SELECT a.id, a.member_id, a.expires, t.comment_id
        FROM corpus_member m
        JOIN annotation_assignment a ON a.member_id = m.id AND a.state = 'leased'
        JOIN annotation_task t ON t.id = a.task_id
        WHERE m.project_id = %s AND (m.id = %s OR a.expires < %s)
        """,
        member.project_id,
        member.pk,
        now,
    )
    mine = sorted((pk, expires, comment) for pk, holder, expires, comment in leases if holder == member.pk)
    give_back([pk for pk, holder, *_ in leases if holder != member.pk])
    if ageing := [pk for pk, expires, _ in mine if expires < now + LEASE_SECONDS - 60]:
        execute(
            f"UPDATE annotation_assignment SET expires = %s WHERE id IN ({marks(ageing)})", now + LEASE_SECONDS, *ageing
        )
    comments = [comment for *_, comment in mine]
    wanted = min(PREFETCH, allowance)
    if len(comments) < wanted:
        for lane, last_ticket, cursor in _lanes(member):
            comments += _take(member, lane, last_ticket, cursor, wanted - len(comments), now)
            if len(comments) == wanted:
                break
    return comments


def _lanes(member: Member) -> list[tuple[int, ...]]:
    """The member's lanes that have tickets beyond their cursor, most urgent first."""
    languages = readable_languages(member)
    lanes = fetch(
        """
        SELECT l.priority, l.language, l.id, l.last_ticket, COALESCE(c.ticket, 0)
        FROM annotation_round r
        JOIN annotation_lane l ON l.round_id = r.id
        LEFT JOIN annotation_cursor c ON c.lane_id = l.id AND c.member_id = %s
        WHERE r.project_id = %s AND l.last_ticket > COALESCE(c.ticket, 0)
        """,
        member.pk,
        member.project_id,
    )
    ranked = sorted((-lane[0], languages.index(lane[1]), *lane[2:]) for lane in lanes if lane[1] in languages)
    return [lane[2:] for lane in ranked]


def _take(member: Member, lane: int, last_ticket: int, cursor: int, wanted: int, now: float) -> list[int]:
    tasks = fetch(
        """
        SELECT t.id, t.ticket, t.comment_id FROM annotation_task t
        WHERE t.lane_id = %s AND t.open_slots > 0 AND t.ticket > %s AND COALESCE(
            (SELECT a.state FROM annotation_assignment a WHERE a.task_id = t.id AND a.member_id = %s), 'expired'
        ) = 'expired'
        ORDER BY t.ticket LIMIT %s
        """,
        lane,
        cursor,
        member.pk,
        wanted,
    )
    for task, *_ in tasks:
        execute("UPDATE annotation_task SET open_slots = open_slots - 1 WHERE id = %s", task)
        execute(
            """
            INSERT INTO annotation_assignment (task_id, member_id, state, expires) VALUES (%s, %s, 'leased', %s)
            ON CONFLICT (task_id, member_id) DO UPDATE SET state = 'leased', expires = excluded.expires
            """,
            task,
            member.pk,
            now + LEASE_SECONDS,
        )
    execute(
        """
        INSERT INTO annotation_cursor (member_id, lane_id, ticket) VALUES (%s, %s, %s)
        ON CONFLICT (member_id, lane_id) DO UPDATE SET ticket = excluded.ticket
        """,
        member.pk,
        lane,
        tasks[-1][1] if len(tasks) == wanted else last_ticket,
    )
    return [comment for *_, comment in tasks]


def give_back(assignments: Sequence[int], state: str = "expired") -> None:
    """Ends these leases, and offers their slots again."""
    for assignment in assignments:
        [(task, lane, round_id, language)] = fetch(
            """
            SELECT t.id, t.lane_id, t.round_id, t.language
            FROM annotation_assignment a JOIN annotation_task t ON t.id = a.task_id WHERE a.id = %s
            """,
            assignment,
        )
        execute("UPDATE annotation_assignment SET state = %s WHERE id = %s", state, assignment)
        place = issue_tickets(round_id, language, Lane.RETURNED, 1) if lane else (None, 0)
        execute(
            "UPDATE annotation_task SET open_slots = open_slots + 1, lane_id = %s, ticket = %s WHERE id = %s",
            *place,
            task,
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
