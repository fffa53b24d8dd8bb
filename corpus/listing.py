"""Comments for people who run the study: listed, searched and counted."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from django.db.models import BigIntegerField, Count, Max, Min, QuerySet, Sum
from django.db.models.functions import Cast

from corpus.models import Batch, Comment, Project, Source
from corpus.projects import comment_languages
from corpus.sql import chunks
from corpus.words import fold

# A Tamil word loses this last sign before an ending: கடவுள், கடவுளின்.
PULLI = "\u0bcd"


def own_comments(project: Project) -> QuerySet[Comment]:
    """Leaves out those that are only another's context."""
    # As an equality, which the index can use; `context_only=False` would be written as NOT context_only.
    return project.comments.filter(context_only__in=[False])


def id_range(project: Project) -> tuple[int, int]:
    """Its comments' ids lie between these, as other projects' may."""
    ids = Batch.objects.filter(job__project=project).aggregate(first=Min("first"), last=Max("last"))
    return ids["first"] or 0, ids["last"] or 0


def scanned_comments(project: Project) -> QuerySet[Comment]:
    """`own_comments`, read in the table's order. For a filter on text, that takes half the time of using the index."""
    rows = Comment.objects.filter(pk__range=id_range(project), context_only=False)
    # The sum keeps the planner off the project's index.
    return rows.alias(owner=Cast("project", BigIntegerField()) + 0).filter(owner=project.pk)


def count_states(project: Project) -> dict[str, int]:
    counts = dict(own_comments(project).values_list("state").annotate(Count("id")))
    return {state: counts.get(state, 0) for state in Comment.State.values}


def held_comments(project: Project) -> QuerySet[Comment]:
    return project.comments.filter(context_only__in=[False, True], state=Comment.State.HELD)


def search(comments: QuerySet[Comment], query: str) -> QuerySet[Comment]:
    """Keeps comments that have every word, or "quoted phrase", even inside a longer word: Tamil joins endings on."""
    for at, part in enumerate(fold(query.replace("\0", "")).split('"')):
        for term in filter(None, [part.strip()] if at % 2 else part.split()[:20]):
            comments = comments.filter(folded__contains=term.removesuffix(PULLI) or term)
    return comments


def corpus_sizes(project: Project) -> list[dict[str, Any]]:
    """Comments, tokens (runs between spaces) and characters for each language."""
    in_study = own_comments(project).filter(state__in=[Comment.State.READY, Comment.State.HELD])
    languages = comment_languages(project)
    sums = {"comments": Count("id"), "words": Sum("tokens"), "letters": Sum("characters")}
    # A language at a time, since grouping would sort them all.
    rows = [{"language": code} | in_study.filter(language=code).aggregate(**sums) for code in languages]
    return [row for row in rows if row["comments"]]


def list_comments(project: Project) -> Iterator[dict[str, Any]]:
    unlisted = project.comments.filter(context_only__in=[True]) | project.comments.filter(state=Comment.State.ERASED)
    hidden = {None, *unlisted.values_list("id", flat=True)}
    columns = ("id", "origin_id", "parent_id", "text", "language", "state", "thread", "group")
    for pk, origin_id, parent, text, language, state, thread, group in (
        project.comments.order_by("id").values_list(*columns).iterator()
    ):
        if pk not in hidden:
            yield {
                "id": str(pk), "source_id": origin_id or None, "parent_id": None if parent in hidden else str(parent),
                "text": text, "language": language, "held": state == Comment.State.HELD, "state": state,
                "thread": str(thread), "group": str(group),
            }  # fmt: skip


def json_lines(rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    for chunk in chunks(rows):
        lines = b"\n".join(map(orjson.dumps, chunk)) + b"\n"
        # Valid in JSON as they are, but some readers end a line at them.
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator.encode(), b"\\u%04x" % ord(separator))
        yield lines


def source_sizes(sources: Iterable[Source]) -> dict[int, int]:
    return dict(Comment.objects.filter(source__in=list(sources)).values_list("source").annotate(Count("id")))
