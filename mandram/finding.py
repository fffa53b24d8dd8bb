"""The comments that a coordinator's filters ask for."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from adjudication.labels import comments_labelled
from annotation.schemes import taxonomy_of
from corpus import listing
from corpus.errors import Refused
from corpus.forms import whole_number
from corpus.models import Comment, Project
from corpus.projects import comment_languages

STATES = ["ready", "held", "excluded"]


def is_search(asked: Mapping[str, Any]) -> bool:
    return any(map(asked.get, ("q", "label")))


def matching(project: Project, asked: Mapping[str, Any]) -> QuerySet[Comment]:
    found = (listing.scanned_comments if is_search(asked) else listing.own_comments)(project)
    found = found.filter(state__in=[each for each in STATES if asked.get("state", "") in ("", each)])
    if language := asked.get("language"):
        if language not in (known := comment_languages(project)):
            raise Refused(f"This project has no such language; its languages are {', '.join(known)}.")
        found = found.filter(language=language)
    for field in ("source", "group", "thread"):
        if asked.get(field):
            found = found.filter(**{field: whole_number(asked, field)})
    if asked.get("label"):
        if asked["label"] not in (labels := taxonomy_of(project).labels):
            raise Refused(f"This project has no such label; its labels are {', '.join(labels)}.")
        found = found.filter(pk__in=comments_labelled(project, str(asked["label"])))
    return listing.search(found, asked.get("q", ""))
