from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from adjudication.labels import settled_labels
from annotation.queueing import hold_comment
from annotation.rounds import prioritise
from annotation.taxonomy import split
from annotation.votes import record_exposure
from corpus import listing
from corpus.audit_log import record
from corpus.errors import Refused
from corpus.models import Comment, Event
from corpus.privacy import MASKS
from mandram import curation
from mandram.api.routes import Call, route
from mandram.api.shapes import Changed, Choice, Count, Flag, Id, Object, Text, fields_in, many, shape, texts
from mandram.finding import STATES, matching

Shown = shape(
    "Comment", id=Id(), source_id=Text(allow_null=True), parent_id=Id(allow_null=True), text=Text(), language=Text(),
    state=Text(), held_reason=Text(), thread=Id(), group=Id(), source=Count(), labels=texts(),
    rule=Text(allow_null=True, help_text="How the labels were settled; null until all its votes are in."),
)  # fmt: skip
Source = shape(
    "Source", id=Count(), name=Text(), size=Count(), excluded=Text(help_text="The reason; empty if it is in.")
)
Size = shape("Size", language=Text(), comments=Count(), words=Count(), letters=Count())
Erasure = shape(
    "Erasure", erased=Count(), releases=many(Count()), to_tell=many(Object()),
    job=Count(allow_null=True, help_text="The job that clears the database's files."),
)  # fmt: skip


def _filters() -> dict[str, Any]:
    return {
        "q": Text(required=False, max_length=1000, help_text='Words, or a "quoted phrase".'),
        "state": Choice(STATES, required=False),
        **{name: Text(required=False, max_length=100) for name in ("language", "label")},
        **{name: Id(required=False) for name in ("source", "group", "thread")},
    }


Selection = shape("Selection", ids=many(Id(), required=False, max_length=1000), **_filters())


def _selected(call: Call) -> QuerySet[Comment]:
    asked = call.data["comments"]
    # Nested, so an unknown filter would otherwise be dropped, and select everything.
    if unknown := sorted(call.request.data["comments"].keys() - asked.keys()):  # type: ignore[call-overload]
        raise Refused(f"Comments cannot be selected by {unknown[0]!a}.")
    found = matching(call.project, asked)
    return found.filter(pk__in=asked["ids"]) if "ids" in asked else found


def _shown(call: Call, comments: list[Comment]) -> Iterator[dict[str, Any]]:
    labels = settled_labels(call.project, [each.pk for each in comments])
    record_exposure(call.member, list(labels))
    for each in comments:
        ids = {
            name: getattr(each, name) and str(getattr(each, name)) for name in ("id", "parent_id", "thread", "group")
        }
        choice, rule = labels.get(each.pk, ("", None))
        own = {"source_id": each.origin_id or None, "source": each.source_id, "labels": split(choice), "rule": rule}
        yield fields_in(each, Shown, **ids, **own)


def _comment(call: Call, comment: int) -> Comment:
    return get_object_or_404(call.project.comments, pk=comment)


@route("GET", "comments/", _filters(), lists=Shown)
def list_comments(call: Call) -> Any:
    """In import order. Seeing a comment's label keeps the caller's later votes on it out of alpha."""
    if not call.data["after"]:
        record(call.project.pk, Event.Action.EXPORT, "Began to list comments through the API")
    return call.page(matching(call.project, call.data), lambda rows: _shown(call, rows))


@route("POST", "comments/language/", {"comments": Selection(), "language": Text()}, answers=Changed)
def set_language(call: Call) -> Any:
    return {"changed": curation.set_language(call.project, _selected(call), call.data["language"])}


@route("POST", "comments/priority/", {"comments": Selection(), "first": Flag(default=True)}, answers=Changed)
def put_first(call: Call) -> Any:
    return {"changed": prioritise(call.project, _selected(call), call.data["first"])}


@route("GET", "comments/<int:comment>/", answers=Shown)
def get_comment(call: Call, comment: int) -> Any:
    return next(_shown(call, [_comment(call, comment)]))


@route("POST", "comments/<int:comment>/hold/")
def hold(call: Call, comment: int) -> None:
    """Keeps it, and its exact copies, from annotators and releases until it is cleared."""
    hold_comment(_comment(call, comment), "held by a coordinator")


@route("POST", "comments/<int:comment>/clear/")
def clear(call: Call, comment: int) -> None:
    curation.clear_comment(_comment(call, comment))


@route("POST", "comments/<int:comment>/mask/", {"span": Text(), "mask": Choice(MASKS)})
def mask_span(call: Call, comment: int) -> None:
    curation.mask_span(_comment(call, comment), **call.data)


@route("POST", "masks/", {"name": Text(max_length=200), "dry_run": Flag(default=False)}, answers=Changed)
def mask_name(call: Call) -> Any:
    """Masks a name in every comment, and in later imports."""
    project, name = call.project, call.data["name"]
    dry_run = call.data["dry_run"]
    return {"changed": len(curation.comments_naming(project, name)) if dry_run else curation.mask_name(project, name)}


@route(
    "POST",
    "erasures/",
    {
        "ids": many(Id(), default=list, max_length=1000),
        "source_ids": texts(default=list, max_length=1000),
        "authors": texts(default=list, max_length=100),
        "whole_author": Flag(default=False, help_text="Also everything else by these comments' authors."),
        "dry_run": Flag(default=False),
    },
    answers=Erasure,
)
def erase(call: Call) -> Any:
    """It cannot be undone."""
    data = call.data
    ids = list(map(int, data["ids"]))
    plan = curation.plan_erasure(call.project, ids, data["source_ids"], data["authors"], data["whole_author"])
    job = None if data["dry_run"] else curation.erase(call.project, plan).pk
    return fields_in(plan, Erasure, erased=len(plan.comments), job=job)


@route("GET", "sizes/", lists=Size)
def list_sizes(call: Call) -> Any:
    return call.page(listing.corpus_sizes(call.project))


@route("GET", "sources/", lists=Source)
def list_sources(call: Call) -> Any:
    def with_sizes(sources: list[Any]) -> Iterator[dict[str, Any]]:
        sizes = listing.source_sizes(sources)
        return (fields_in(each, Source, size=sizes.get(each.pk, 0)) for each in sources)

    return call.page(call.project.sources.all(), with_sizes)


@route("PATCH", "sources/<int:source>/", {"excluded": Text(max_length=2000)}, answers=Changed)
def exclude_source(call: Call, source: int) -> Any:
    """A reason takes its comments out of the study, and "" brings them back."""
    found, reason = get_object_or_404(call.project.sources, pk=source), call.data["excluded"]
    return {"changed": curation.exclude_source(found, reason) if reason else curation.restore_source(found)}
