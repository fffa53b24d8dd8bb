"""Members in their part as people who label."""

import json
from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation import routing
from annotation.models import Scheme
from corpus.accounts import check_languages
from corpus.errors import Refused
from corpus.models import Member, Project, Role
from corpus.sql import fetch, locked


def find_labeller(user: int, slug: str) -> Member | None:
    """The active membership with just what routing needs, since this runs for every vote."""
    found = fetch(
        """
        SELECT m.id, CAST(m.languages AS TEXT), m.consented, m.day, m.day_votes,
               p.id, CAST(p.languages AS TEXT), p.daily_limit, s.definition
        FROM corpus_project p
        JOIN corpus_member m ON m.project_id = p.id AND m.user_id = %s AND m.active
        JOIN annotation_scheme s ON s.project_id = p.id
        WHERE p.slug = %s
        """,
        user,
        slug,
    )
    if not found:
        return None
    pk, languages, consented, day, day_votes, project_id, project_languages, daily_limit, definition = found[0]
    project = Project(id=project_id, slug=slug, languages=json.loads(project_languages), daily_limit=daily_limit)
    project.scheme = Scheme(definition=definition)
    return Member(
        id=pk, project=project, languages=json.loads(languages), consented=consented, day=day, day_votes=day_votes
    )


def record_consent(member: Member) -> None:
    Member.objects.filter(pk=member.pk, consented=None).update(consented=timezone.now())


def labellers(project: Project) -> QuerySet[Member]:
    """Those who can be expected to label: annotators, and anyone else who has begun."""
    members = project.members.filter(active=True, user__isnull=False)
    return members.filter(Q(role=Role.ANNOTATOR) | Q(consented__isnull=False))


def change_member(member: Member, role: str, languages: Sequence[str], active: bool) -> None:
    """Their votes stay whatever changes; the comments that they were holding go back to the queue."""
    member.role, member.languages, member.active = role, check_languages(member.project, languages), active
    with locked(member.project_id):
        member.save(update_fields=["role", "languages", "active"])
        if not member.project.members.filter(role=Role.COORDINATOR, active=True).exists():
            raise Refused("A project needs a coordinator. Make someone else one first.")
        routing.give_back_all(member)
