"""What routing and voting need to know about the caller. It is read for every vote, so in one plain query."""

import json
from dataclasses import dataclass
from datetime import date

from corpus.language import UNDETERMINED
from corpus.models import ALL
from corpus.sql import fetch


def readable_languages(own: list[str], projects: list[str]) -> list[str]:
    """The lanes that a member works, in order."""
    return [*(own or projects), UNDETERMINED] if projects else [ALL]


def this_day() -> int:
    return date.today().toordinal()


@dataclass(slots=True)
class Seat:
    member: int
    project: int
    consented: bool
    # A pass mark stands between them and their first vote.
    must_practise: bool
    paused: bool
    today: int
    since_gold: int
    last_vote: float
    definition: str
    guideline: int
    span: int
    gold_every: int
    agreeing: int
    limit: int
    languages: list[str]


def find_seat(user: int | None, slug: str) -> Seat | None:
    found = fetch(
        """
        SELECT m.id, p.id, m.consented IS NOT NULL,
               s.pass_mark > 0 AND NOT l.trained AND l.votes = 0
                   AND EXISTS (SELECT 1 FROM annotation_example e WHERE e.project_id = p.id AND e.use = 'practice'),
               l.paused, CASE WHEN l.day = %s THEN l.day_votes ELSE 0 END, l.since_gold, l.last_vote,
               s.definition, s.version, s.span, s.gold_every, s.agreeing,
               p.daily_limit, l.own_limit, CAST(m.languages AS TEXT), CAST(p.languages AS TEXT)
        FROM corpus_project p
        JOIN corpus_member m ON m.project_id = p.id AND m.user_id = %s AND m.active
        JOIN annotation_scheme s ON s.project_id = p.id
        LEFT JOIN annotation_labeller l ON l.member_id = m.id
        WHERE p.slug = %s
        """,
        *(this_day(), user, slug),
    )
    if not found:
        return None
    *columns, limit, own_limit, own, projects = found[0]
    languages = readable_languages(json.loads(own), json.loads(projects))
    return Seat(*columns, limit=min(limit, own_limit or limit), languages=languages)  # type: ignore[misc]
