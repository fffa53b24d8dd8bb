"""Disputes, sessions and decisions."""

from collections.abc import Iterator
from typing import Any

from django.db.models import prefetch_related_objects
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import PermissionDenied

from adjudication import decisions, models, sessions
from adjudication.disputes import count_disputes, open_disputes
from adjudication.stage import stage_for
from adjudication.views.disputes import SessionForm, open_session
from adjudication.views.session import minutes_response
from annotation.models import Task
from annotation.patterns import choices_in, pattern_of
from annotation.progress import tally_tasks
from annotation.taxonomy import split
from annotation.votes import record_exposure
from corpus.access import FACILITATORS
from mandram.api.routes import Call, route
from mandram.api.shapes import Choice, Count, Flag, Id, Object, Text, Time, fields_in, fields_of, many, shape, texts

MARKS = ["", *models.Decision.Mark.values]
Dispute = shape("Dispute", id=Id(), text=Text(), language=Text(), votes=many(texts()))
Session = shape(
    "Session", number=Count(), call_url=Text(), created=Time(), closed=Time(allow_null=True),
    deadline=Time(allow_null=True),
)  # fmt: skip
Stage = shape(
    "Stage", version=Count(), position=Count(), size=Count(), closed=Flag(), poll=Count(allow_null=True),
    comment=Object(allow_null=True), given=Text(), votes=Object(),
    ballots=Object(allow_null=True, help_text="Null until revealed."),
    remarks=texts(),
)  # fmt: skip
Decision = shape(
    "Decision", id=Count(), comment=Id(), session=Count(), labels=texts(), reason=Text(), mark=Text(), current=Flag(),
    created=Time(),
)  # fmt: skip


def _session(call: Call, number: int) -> models.Session:
    return get_object_or_404(call.project.sessions, number=number)


def _joined(call: Call, number: int) -> models.Session:
    session = _session(call, number)
    if not call.member.consented:
        raise PermissionDenied("Accept the content warning first, with a POST to consent/.")
    sessions.join_session(session, call.member)
    return session


def _stage(call: Call, session: models.Session) -> dict[str, Any]:
    stage = stage_for(session, call.member, 0)
    item, ballots = stage.get("item"), stage.get("ballots")
    return {
        "version": session.version,
        "position": stage["position"],
        "size": stage["size"],
        "closed": bool(session.closed),
        "poll": item and item.poll,
        "comment": stage.get("comment"),
        "given": stage.get("given", ""),
        "votes": dict(stage.get("votes", ())),
        "ballots": None if ballots is None else dict(ballots),
        "remarks": [each.text for each in stage.get("remarks", ())],
    }


def _decisions(call: Call) -> Any:
    return decisions.readable(models.Decision.objects.filter(session__project=call.project))


@route("GET", "disputes/", lists=Dispute, roles=FACILITATORS)
def list_disputes(call: Call) -> Any:
    def shown(tasks: list[Task]) -> Iterator[dict[str, Any]]:
        record_exposure(call.member, [task.comment_id for task in tasks])
        prefetch_related_objects(tasks, "comment")
        for task in tasks:
            votes = list(map(split, choices_in(task.pattern)))
            yield fields_in(task.comment, Dispute, id=str(task.comment_id), votes=votes)

    tasks = open_disputes(call.project, count_disputes(call.project, tally_tasks(call.project)))
    return call.page(tasks, shown)


@route("GET", "sessions/", lists=Session, roles=FACILITATORS)
def list_sessions(call: Call) -> Any:
    return call.page(call.project.sessions.all(), lambda rows: (fields_in(each, Session) for each in rows))


@route(
    "POST",
    "sessions/",
    fields_of(SessionForm) | {"labels": texts(default=list, help_text="Only disputes where each of these has a vote.")},
    answers=Session,
    status=201,
    roles=FACILITATORS,
)
def start_session(call: Call) -> Any:
    return fields_in(open_session(call.member, pattern_of(call.data.pop("labels")), **call.data), Session)


@route("GET", "sessions/<int:number>/", answers=Stage, roles=FACILITATORS)
def get_stage(call: Call, number: int) -> Any:
    """What is on everyone's screen."""
    return _stage(call, _joined(call, number))


@route(
    "POST",
    "sessions/<int:number>/commands/",
    {
        "command": Choice(sessions.COMMANDS),
        "version": Count(help_text="The session's, as last seen. A stale one gets 409."),
        "labels": texts(default=list),
        "reason": Text(default=""),
        "mark": Choice(MARKS, default=""),
    },
    answers=Stage,
    roles=FACILITATORS,
)
def command_session(call: Call, number: int) -> Any:
    sessions.obey(session := _joined(call, number), call.member, **call.data)
    return _stage(call, session)


@route(
    "POST",
    "sessions/<int:number>/ballots/",
    {"position": Count(max_value=10**9), "poll": Count(), "labels": texts()},
    roles=FACILITATORS,
)
def cast_ballot(call: Call, number: int) -> None:
    data = call.data
    sessions.cast_ballot(_joined(call, number), call.member, data["position"], data["poll"], data["labels"])


@route(
    "POST", "sessions/<int:number>/remarks/", {"position": Count(max_value=10**9), "text": Text()}, roles=FACILITATORS
)
def add_remark(call: Call, number: int) -> None:
    sessions.add_remark(_joined(call, number), call.member, **call.data)


@route("GET", "sessions/<int:number>/minutes/", answers="text/markdown", roles=FACILITATORS)
def get_minutes(call: Call, number: int) -> Any:
    return minutes_response(_session(call, number), call.member)


@route("GET", "decisions/", lists=Decision, roles=FACILITATORS)
def list_decisions(call: Call) -> Any:
    def shown(rows: list[models.Decision]) -> Iterator[dict[str, Any]]:
        record_exposure(call.member, [each.task.comment_id for each in rows])
        for each in rows:
            own = {"comment": str(each.task.comment_id), "session": each.session.number, "labels": split(each.choice)}
            yield fields_in(each, Decision, **own)

    return call.page(_decisions(call), shown)


@route("PATCH", "decisions/<int:decision>/", {"mark": Choice(MARKS)}, roles=FACILITATORS)
def mark_decision(call: Call, decision: int) -> None:
    decisions.mark_decision(get_object_or_404(_decisions(call), pk=decision), call.data["mark"])


@route("POST", "decisions/<int:decision>/reopen/", roles=FACILITATORS)
def reopen_decision(call: Call, decision: int) -> None:
    decisions.reopen_decision(get_object_or_404(_decisions(call), pk=decision), call.member)


@route("POST", "decisions/<int:decision>/example/")
def add_to_guidelines(call: Call, decision: int) -> None:
    decisions.add_to_guidelines(get_object_or_404(_decisions(call), pk=decision))
