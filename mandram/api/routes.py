"""Turns a function into an API route: who may call it, what it takes and answers, and its part of the schema."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from annotation.votes import record_exposure
from corpus.access import COORDINATORS, member_of
from corpus.errors import Refused
from corpus.models import Member, Project, Role
from mandram.api.shapes import Count, Field, File, Refusal, Text, many, shape

USUAL_PAGE, LARGEST_PAGE = 100, 1000
REFUSALS = dict.fromkeys((400, 401, 403, 404, 409, 503), Refusal)


@dataclass
class Call:
    request: Request
    # The checked body, or for a GET the query.
    data: dict[str, Any]
    member: Member

    @property
    def project(self) -> Project:
        return self.member.project

    def shown(self, rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        """For rows that give away comments' labels, which keeps the caller's later votes on them out of alpha."""
        rows = list(rows)
        record_exposure(self.member, [int(row["id"]) for row in rows])
        return rows

    def page(self, rows: QuerySet[Any] | Sequence[Any], show: Callable[[list[Any]], Iterable[Any]] = list) -> Any:
        """Rows of a table go on from an id, so that none is missed or repeated while others write."""
        after, limit = self.data["after"], self.data["limit"]
        if isinstance(rows, QuerySet):
            # Ids first, which an index can give without reading every row that is then sorted away.
            ids = list(rows.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True)[: limit + 1])
            whole = rows if rows.query.select_related else rows.model.objects
            found = list(whole.filter(pk__in=ids).order_by("pk"))
            cursor = found[limit - 1].pk if len(found) > limit else None
        else:
            found = list(rows[after : after + limit + 1])
            cursor = after + limit if len(found) > limit else None
        return self.paged(show(found[:limit]), cursor)

    def paged(self, results: Iterable[Any], cursor: int | None) -> dict[str, Any]:
        following = cursor and replace_query_param(self.request.build_absolute_uri(), "after", cursor)
        return {"results": list(results), "next": following}


@dataclass
class Route:
    function: Callable[..., Any]
    method: str
    address: str
    takes: Any
    answers: Any
    status: int
    roles: Collection[Role]


@cache
def _page_of(kind: Any) -> Any:
    return shape(f"{kind.__name__}Page", results=many(kind()), next=Text(allow_null=True))


def route(
    method: str,
    address: str,
    takes: dict[str, Field] | None = None,
    *,
    answers: Any = None,
    lists: Any = None,
    status: int = 200,
    roles: Collection[Role] = COORDINATORS,
) -> Callable[[Callable[..., Any]], Route]:
    """`address` is under the project's, unless it starts with a slash. `answers` is a shape, or a media type for a
    file. A route that `lists` a shape is paginated."""

    def decorate(function: Callable[..., Any]) -> Route:
        fields = dict(takes or {})
        if lists:
            fields["after"] = Count(default=0, help_text="Follow `next` rather than setting this.")
            fields["limit"] = Count(default=USUAL_PAGE, min_value=1, max_value=LARGEST_PAGE)
        taken = shape(function.__name__.title().replace("_", ""), **fields) if fields else None
        full = address[1:] if address.startswith("/") else f"projects/<slug:slug>/{address}"
        answer = _page_of(lists) if lists else answers
        return Route(function, method, full, taken, answer, status if answer else 204, roles)

    return decorate


def _first_fault(errors: Any, place: str = "") -> str:
    if isinstance(errors, dict):
        name, inner = next(iter(errors.items()))
        return _first_fault(inner, place if name == "non_field_errors" else f"{place}.{name}".lstrip("."))
    if isinstance(errors, list):
        return _first_fault(next(filter(None, errors)), place)
    return f"`{place}`: {errors}" if place else str(errors)


def _checked(taken: Any, request: Request) -> dict[str, Any]:
    sent = request.query_params if request.method == "GET" else request.data
    if not isinstance(sent, dict):
        raise Refused("The body must be a JSON object.")
    known = taken._declared_fields if taken else {}
    # A misspelt `dry_run` must not erase anything.
    if unknown := sorted(sent.keys() - known.keys()):
        name = unknown[0][:60].encode(errors="replace").decode()
        raise Refused(f"There is no `{name}` here; this route takes {', '.join(known) or 'nothing'}.")
    if not taken:
        return {}
    if not (serializer := taken(data=request.query_params.dict() if request.method == "GET" else sent)).is_valid():
        raise Refused(_first_fault(serializer.errors))
    return dict(serializer.validated_data)


def _takes_files(route: Route) -> bool:
    fields = route.takes._declared_fields.values() if route.takes else ()
    return any(isinstance(getattr(each, "child", None), File) for each in fields)


def _handler(route: Route) -> Callable[..., HttpResponseBase]:
    def handle(_: APIView, request: Request, slug: str = "", **ids: Any) -> HttpResponseBase:
        member = member_of(request.user, slug, route.roles) if slug else Member()  # type: ignore[arg-type]
        if slug:
            request._request.member = member  # type: ignore[attr-defined]
        answer = route.function(Call(request, _checked(route.takes, request), member), **ids)
        return answer if isinstance(answer, HttpResponseBase) else Response(answer, route.status)

    is_file, is_query = isinstance(route.answers, str), route.method == "GET"
    answers = {(route.status, route.answers): OpenApiTypes.BINARY} if is_file else {route.status: route.answers}
    describe = extend_schema(
        operation_id=route.function.__name__,
        description=f"{route.function.__doc__ or ''}\n\nFor: {', '.join(route.roles)}.".strip(),
        tags=[route.function.__module__.rpartition(".")[2]],
        parameters=[route.takes] if is_query and route.takes else [],
        request=None if is_query else route.takes,
        responses=answers | REFUSALS,
    )
    return describe(handle)


def urls_of(*modules: ModuleType) -> list[URLPattern]:
    by_address = defaultdict(list)
    for found in (each for module in modules for each in vars(module).values() if isinstance(each, Route)):
        by_address[found.address].append(found)
    patterns = []
    for address, routes in by_address.items():
        members: dict[str, Any] = {each.method.lower(): _handler(each) for each in routes}
        members["parser_classes"] = [MultiPartParser if any(map(_takes_files, routes)) else JSONParser]
        name = routes[0].function.__name__
        patterns.append(path(address, type(name, (APIView,), members).as_view(), name=f"api-{name.replace('_', '-')}"))  # type: ignore[attr-defined]
    return patterns
