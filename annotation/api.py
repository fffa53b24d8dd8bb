"""The labelling API. Each call does its work and tops up the caller's leases in one transaction."""

from collections.abc import Callable
from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import routing, votes
from annotation.flags import flag_comment
from annotation.labellers import record_consent
from annotation.models import Vote
from annotation.schemes import parse
from annotation.seats import Seat, find_seat
from annotation.taxonomy import split
from corpus.context import in_context
from corpus.errors import Conflict, Refused
from corpus.forms import whole_number, written_note
from corpus.sql import locked

WIDEST_SPAN = 100


def _seat(request: Request, slug: str, *, ready: bool = True) -> Seat:
    seat = find_seat(request.user.pk, slug)
    if not seat:
        raise NotFound("There is no such project.")
    if ready and not seat.consented:
        raise PermissionDenied("Accept the content warning first, with a POST to consent/.")
    if ready and seat.must_practise:
        raise PermissionDenied("Pass the practice items first, on the labelling page.")
    return seat


def _body(request: Request) -> dict[str, Any]:
    if not isinstance(request.data, dict):
        raise Refused("The body must be a JSON object.")
    return request.data


def _request_id(body: dict[str, Any]) -> str:
    request_id = str(body.get("request_id") or "")
    if len(request_id) > 100 or not request_id.isprintable():
        raise Refused("`request_id` must be at most 100 printable characters.")
    return request_id


def _choice(seat: Seat, keys: list[str], guideline: int) -> str:
    """A vote that was waiting to be sent when its label was retired still counts."""
    return parse(seat.definition).choose(keys, leaves_only=True, retired_too=0 < guideline < seat.guideline)


def _answer(seat: Seat, act: Callable[[], dict[str, Any] | None] = dict) -> Response:
    with locked(seat.project):
        outcome = act() or {}
        leased = routing.claim(seat)
    standing = {"today": seat.today, "limit": seat.limit, "paused": bool(seat.paused), "guideline": seat.guideline}
    return Response({"items": in_context(leased, seat.span), **standing, **outcome})


@api_view(["POST"])
def consent(request: Request, slug: str) -> Response:
    record_consent(_seat(request, slug, ready=False).member)
    return Response({"consented": True})


@api_view(["POST"])
def next_items(request: Request, slug: str) -> Response:
    return _answer(_seat(request, slug))


@api_view(["POST"])
def vote(request: Request, slug: str) -> Response:
    seat, body = _seat(request, slug), _body(request)
    keys, seconds = body.get("labels"), body.get("seconds")
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise Refused("`labels` must be a list of label keys.")
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise Refused("`seconds` must be a number from 0.")
    note, guideline = written_note(body.get("note")), whole_number(body, "guideline", 0)
    cast = votes.Cast(
        comment=whole_number(body, "item"),
        choice=_choice(seat, keys, guideline),
        request_id=_request_id(body),
        seconds=seconds,
        guideline=guideline,
        unsure=bool(body.get("unsure") or note),
        note=note,
    )
    return _answer(seat, lambda: {"standing": votes.cast_vote(seat, cast)})


@api_view(["POST"])
def skip(request: Request, slug: str) -> Response:
    seat, item = _seat(request, slug), whole_number(_body(request), "item")
    return _answer(seat, lambda: votes.skip(seat, item))


@api_view(["POST"])
def flag(request: Request, slug: str) -> Response:
    seat, body = _seat(request, slug), _body(request)
    language = str(body.get("language") or "")
    if bool(language) == bool(body.get("personal_data")):
        raise Refused("Give either `language` or `personal_data`.")
    flag_comment(seat, whole_number(body, "item"), language, _request_id(body))
    return _answer(seat)


@api_view(["POST"])
def context(request: Request, slug: str) -> Response:
    """A comment that was given to the caller, with more of its thread and with their own vote."""
    seat, body = _seat(request, slug), _body(request)
    comment = whole_number(body, "item")
    slot = votes.find_slot(seat, comment)
    found = in_context([comment], min(whole_number(body, "span", seat.span), WIDEST_SPAN))
    if not found:
        raise Conflict(_("That comment has been withdrawn."))
    own = Vote.objects.filter(task=slot.task, member=seat.member, standing=votes.COUNTED).first()
    return Response(
        found[0] | ({"chosen": split(own.choice), "unsure": own.unsure, "note": own.note} if own else {"chosen": []})
    )


urlpatterns = [
    path("consent/", consent, name="api-consent"),
    path("next/", next_items, name="api-next"),
    path("votes/", vote, name="api-votes"),
    path("skips/", skip, name="api-skips"),
    path("flags/", flag, name="api-flags"),
    path("context/", context, name="api-context"),
]
