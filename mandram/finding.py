"""The comments that a coordinator's filters ask for."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from adjudication.labels import tasks_labelled
from corpus import listing
from corpus.forms import whole_number
from corpus.models import Comment, Project
from corpus.projects import comment_languages

STATES = ["ready", "held", "excluded"]


def matching(project: Project, asked: Mapping[str, Any]) -> QuerySet[Comment]:
    found = listing.own_comments(project).filter(
        state__in=[each for each in STATES if asked.get("state", "") in ("", each)]
    )
    if language := asked.get("language"):
        found = found.filter(language=language) if language in comment_languages(project) else found.none()
    for field in ("source", "group", "thread"):
        if asked.get(field):
            found = found.filter(**{field: whole_number(asked, field)})
    if asked.get("label"):
        found = found.filter(pk__in=tasks_labelled(project, str(asked["label"])).values("comment"))
    return listing.search(found, asked.get("q", ""))
