"""What one person may see of a session. Ballots appear only once they are revealed, and never with names."""

from typing import Any

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from adjudication import sessions
from adjudication.decisions import readable
from adjudication.models import AgendaItem, Decision, Session
from annotation.guidelines import shown_taxonomy
from annotation.pad import label_pad
from annotation.patterns import choices_in
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Taxonomy, split
from annotation.votes import record_exposure, spread
from annotation.withdrawn import Edit, without_withdrawn
from corpus.context import in_context
from corpus.models import Member


def state_of(session: Session, member: Member) -> str:
    """Changes whenever this person's screen should. Only facilitators follow the turnout, so a ballot is cheap."""
    return f"{session.version}.{session.talk}.{session.turnout if member.facilitates else 0}.{session.at_own_pace:d}"


def outcome_of(taxonomy: Taxonomy, decision: Decision) -> str:
    return taxonomy.describe(decision.choice, get_language()) or _("No agreement")


def with_outcomes(taxonomy: Taxonomy, decisions: list[Decision], hide: Edit) -> list[tuple[Decision, str, str]]:
    return [(each, outcome_of(taxonomy, each), hide(each.reason)) for each in decisions]


def stage_for(session: Session, member: Member, position: int) -> dict[str, Any]:
    """`position` is where someone going at their own pace has got to."""
    taxonomy, size = taxonomy_of(member.project), session.agenda.count()
    alone = session.at_own_pace and not member.facilitates
    position = min(position, size - 1) if alone else session.position
    stage = {"session": session, "size": size, "alone": alone, "position": position, "seen": state_of(session, member)}
    stage["people"] = session.participants.order_by("alias")
    item = None if session.closed else sessions.item_at(session, position)
    last = session.decisions.filter(current=True, task__agenda_items__in=session.agenda.filter(position=position - 1))
    if decision := last.first() if not session.closed and not alone else None:
        record_exposure(member, [decision.task.comment_id])
        stage["previous"] = outcome_of(taxonomy, decision)
    if not item:
        decisions = list(readable(session.decisions.all()).order_by("pk"))
        if member.facilitates:
            record_exposure(member, [decision.task.comment_id for decision in decisions])
            stage["outcomes"] = with_outcomes(taxonomy, decisions, without_withdrawn(member.project))
        return stage | {"decided": len({decision.task_id for decision in decisions})}
    return stage | {"item": item} | (_dispute(item, member, taxonomy) if sessions.can_show(item) else {})


def _dispute(item: AgendaItem, member: Member, taxonomy: Taxonomy) -> dict[str, Any]:
    sessions.uncover(item)
    task, language, hide = item.task, get_language(), without_withdrawn(member.project)
    similar = list(readable(Decision.objects.filter(pk__in=item.similar or [], current=True)))
    record_exposure(member, [task.comment_id, *(decision.task.comment_id for decision in similar)])
    ballots = dict(item.ballots.filter(poll=item.poll).values_list("member", "choice"))
    votes = task.votes.filter(standing="counted").order_by("choice", "note")
    cast = list(votes.values_list("choice", "member__alias", "unsure", "note"))
    decision = task.decisions.filter(current=True).first()
    in_play = {key for choice in (*choices_in(task.pattern), task.given) for key in split(choice)}
    named, shown = item.session.show_names, shown_taxonomy(member.project, hide)
    return {
        "comment": next(iter(in_context([task.comment_id], member.project.scheme.span)), None),
        "votes": spread(taxonomy, choices_in(task.pattern)),
        "given": taxonomy.describe(task.given, language),
        "voters": [(alias, taxonomy.describe(choice, language)) for choice, alias, *_doubt in cast] if named else [],
        "notes": sorted(hide(note) for *_vote, unsure, note in cast if unsure),
        "in_play": [label.translated(language) for label in shown.walk() if label.key in in_play],
        "similar": with_outcomes(taxonomy, similar, hide),
        "remarks": [
            (each.member.alias, hide(each.text)) for each in item.remarks.select_related("member").order_by("pk")
        ],
        "pad": label_pad(shown),
        "cast": len(ballots),
        "mine": split(ballots.get(member.pk, "")),
        "ballots": spread(taxonomy, list(ballots.values())) if item.revealed else None,
        "decision": decision and outcome_of(taxonomy, decision),
    }
