"""Members in their part as people who label."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import routing
from annotation.models import Labeller
from annotation.seats import this_day
from corpus.accounts import check_languages, record_role
from corpus.errors import Refused
from corpus.models import Member, Role
from corpus.sql import locked


def labeller_of(member: Member) -> Labeller:
    return Labeller.objects.get_or_create(member=member)[0]


def votes_today(labeller: Labeller) -> int:
    return labeller.day_votes if labeller.day == this_day() else 0


@transaction.atomic
def record_consent(member: int) -> None:
    Labeller.objects.get_or_create(member_id=member)
    Member.objects.filter(pk=member, consented=None).update(consented=timezone.now())


def change_member(member: Member, role: str, languages: Sequence[str], active: bool) -> None:
    """Their votes stay whatever changes; the comments that they were holding go back to the queue."""
    was_coordinator, before = member.coordinates, (member.role, member.active)
    member.role, member.languages, member.active = role, check_languages(member.project, languages), active
    with locked(member.project_id):
        member.stepped_down |= was_coordinator and not member.coordinates
        member.save(update_fields=["role", "languages", "active", "stepped_down"])
        if was_coordinator and not member.project.members.filter(role=Role.COORDINATOR, active=True).exists():
            raise Refused(_("A project needs a coordinator. Make someone else one first."))
        routing.stand_down(member)
        if before != (role, active):
            record_role(member)


def leave_project(member: Member) -> None:
    change_member(member, member.role, member.languages, active=False)
    Labeller.objects.filter(member=member).update(background={})
