from typing import Any

from django.shortcuts import get_object_or_404

from annotation import quality
from annotation.background import summarise_background
from annotation.labellers import change_member
from corpus.access import public_address
from corpus.accounts import add_member, issue_link
from corpus.models import Member, Role
from mandram.api.routes import Call, route
from mandram.api.shapes import Changed, Choice, Count, Flag, Number, Text, fields_in, shape, texts

Person = shape(
    "Person", id=Count(), alias=Text(), role=Text(), languages=texts(), active=Flag(), has_account=Flag(),
    paused=Flag(), set_aside=Flag(), votes=Count(), gold=Count(), gold_right=Count(), hasty_runs=Count(),
    hours=Number(),
)  # fmt: skip
Link = shape("Link", id=Count(), url=Text(allow_null=True, help_text="Null if they can sign in already."))
Hours = shape("Hours", alias=Text(), date=Text(), votes=Count(), active_hours=Number())
Answers = shape("Answers", question=Text(), answer=Text(), people=Count())


def _person(record: quality.Record) -> dict[str, Any]:
    member, work = record.member, record.labeller
    own = {name: getattr(member, name) for name in ("id", "alias", "role", "languages", "active")}
    own |= {name: getattr(work, name) for name in ("paused", "set_aside", "hasty_runs")}
    return fields_in(record, Person, has_account=bool(member.user_id), **own)


def _with_account(call: Call, person: int) -> Member:
    return get_object_or_404(call.project.members, pk=person, user__isnull=False)


def _link(call: Call, member: Member) -> dict[str, Any]:
    return {"id": member.pk, "url": public_address(call.request, issue_link(member.user, by=call.member))["link"]}


@route("GET", "people/", lists=Person)
def list_people(call: Call) -> Any:
    records = sorted(quality.work_records(call.project), key=lambda record: record.member.pk)
    return call.page(records, lambda rows: map(_person, rows))


@route(
    "POST",
    "people/",
    {"alias": Text(), "role": Choice(Role.values), "languages": texts(default=list)},
    answers=Link,
    status=201,
)
def invite(call: Call) -> Any:
    """The link sets their password. It works once, for a week."""
    added = add_member(call.project, **call.data, by=call.member)
    return {"id": added.pk, "url": None} if added.user and added.user.has_usable_password() else _link(call, added)


@route(
    "PATCH",
    "people/<int:person>/",
    {"role": Choice(Role.values, required=False), "languages": texts(required=False), "active": Flag(required=False)},
)
def change_person(call: Call, person: int) -> None:
    member = _with_account(call, person)
    change_member(member, **{name: getattr(member, name) for name in ("role", "languages", "active")} | call.data)


@route("POST", "people/<int:person>/link/", answers=Link)
def recover_account(call: Call, person: int) -> Any:
    return _link(call, _with_account(call, person))


@route("POST", "people/<int:person>/work/", {"action": Choice(list(quality.ACTIONS))}, answers=Changed)
def steer_person(call: Call, person: int) -> Any:
    """`changed` counts votes."""
    return {"changed": quality.ACTIONS[call.data["action"]](get_object_or_404(call.project.members, pk=person)) or 0}


@route("GET", "hours/", lists=Hours)
def list_hours(call: Call) -> Any:
    return call.page(
        [dict(zip(Hours._declared_fields, row, strict=True)) for row in quality.hours_by_day(call.project)]
    )


@route("GET", "backgrounds/", lists=Answers)
def list_backgrounds(call: Call) -> Any:
    """Only counts that single nobody out."""
    counts = summarise_background(call.project)
    return call.page([{"question": ask, "answer": answer, "people": n} for ask, shown in counts for answer, n in shown])
