"""The comments that a coordinator's filters ask for."""

import heapq
from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from adjudication.labels import tasks_labelled
from annotation.schemes import taxonomy_of
from corpus import listing
from corpus.errors import Refused
from corpus.forms import whole_number
from corpus.models import Comment, Project
from corpus.projects import comment_languages

STATES = ["ready", "held", "excluded"]


def matching(project: Project, asked: Mapping[str, Any]) -> QuerySet[Comment]:
    return _find(project, asked)[0]


def page_of_matches(project: Project, asked: Mapping[str, Any], after: int, size: int) -> tuple[list[int], int]:
    """The first ids beyond `after`, and how many comments match in all."""
    comments, counted = _find(project, asked)
    found = comments.values_list("id", flat=True)
    if counted:
        return list(found.filter(pk__gt=after).order_by("pk")[:size]), sum(each.count() for each in counted)
    # One scan gives both, where a count and an ordered page would each make their own.
    ids = list(found)
    return heapq.nsmallest(size, (pk for pk in ids if pk > after)), len(ids)


def _find(project: Project, asked: Mapping[str, Any]) -> tuple[QuerySet[Comment], list[QuerySet[Any]]]:
    """The comments, and rows of the same number that an index can count, if there are any such."""
    query, label = asked.get("q", ""), asked.get("label")
    # A task has these two columns as well.
    shared: dict[str, Any] = {"state__in": [each for each in STATES if asked.get("state", "") in ("", each)]}
    if language := asked.get("language"):
        if language not in (known := comment_languages(project)):
            raise Refused(f"This project has no such language; its languages are {', '.join(known)}.")
        shared["language"] = language
    own = {field: whole_number(asked, field) for field in ("source", "group", "thread") if asked.get(field)}
    if not label:
        found = (listing.scanned_comments if query else listing.own_comments)(project).filter(**shared, **own)
        return listing.search(found, query), [] if query else [found]
    if label not in (labels := taxonomy_of(project).labels):
        raise Refused(f"This project has no such label; its labels are {', '.join(labels)}.")
    undecided, decided = (tasks.filter(**shared) for tasks in tasks_labelled(project, str(label)))
    # The tasks are this project's, and naming it again would mislead the planner.
    found = Comment.objects.filter(pk__in=undecided.values("comment").union(decided.values("comment"), all=True), **own)
    return listing.search(found, query), [] if query or own else [undecided, decided]
