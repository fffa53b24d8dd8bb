"""The labelling API. Each call does its work and tops up the caller's leases in one transaction."""

from collections.abc import Callable
from typing import Any, cast

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import routing, votes
from annotation.labellers import find_labeller, record_consent
from annotation.schemes import taxonomy_of
from corpus.context import in_context
from corpus.errors import Refused
from corpus.forms import whole_number
from corpus.models import Member
from corpus.sql import locked


def _labeller(request: Request, slug: str, *, consented: bool = True) -> Member:
    member = find_labeller(cast(int, request.user.pk), slug)
    if not member:
        raise NotFound("There is no such project.")
    if consented and not member.consented:
        raise PermissionDenied("Accept the content warning first, with a POST to consent/.")
    return member


def _body(request: Request) -> dict[str, Any]:
    if not isinstance(request.data, dict):
        raise Refused("The body must be a JSON object.")
    return request.data


def _answer(member: Member, act: Callable[[], dict[str, Any] | None] = dict) -> Response:
    limit = member.project.daily_limit
    with locked(member.project_id):
        outcome = act() or {}
        leased = routing.claim(member, limit - votes.votes_today(member))
    return Response({"items": in_context(leased), "today": votes.votes_today(member), "limit": limit, **outcome})


@api_view(["POST"])
def consent(request: Request, slug: str) -> Response:
    record_consent(_labeller(request, slug, consented=False))
    return Response({"consented": True})


@api_view(["POST"])
def next_items(request: Request, slug: str) -> Response:
    return _answer(_labeller(request, slug))


@api_view(["POST"])
def vote(request: Request, slug: str) -> Response:
    member, body = _labeller(request, slug), _body(request)
    item, keys, request_id = whole_number(body, "item"), body.get("labels"), str(body.get("request_id") or "")
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise Refused("`labels` must be a list of label keys.")
    if len(request_id) > 100 or not request_id.isprintable():
        raise Refused("`request_id` must be at most 100 printable characters.")
    choice = taxonomy_of(member.project).choose(keys, leaves_only=True)
    return _answer(member, lambda: {"standing": votes.cast_vote(member, item, choice, request_id)})


@api_view(["POST"])
def skip(request: Request, slug: str) -> Response:
    member, item = _labeller(request, slug), whole_number(_body(request), "item")
    return _answer(member, lambda: votes.skip(member, item))


urlpatterns = [
    path("consent/", consent, name="api-consent"),
    path("next/", next_items, name="api-next"),
    path("votes/", vote, name="api-votes"),
    path("skips/", skip, name="api-skips"),
]
