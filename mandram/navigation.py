"""The project's navigation, which is its pipeline."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from corpus.access import COORDINATORS, EVERYONE, FACILITATORS
from corpus.models import Role

LABELLERS = (Role.ANNOTATOR, Role.ADJUDICATOR)
# A title, who sees it, and the pages that belong to it, its own first.
Entries = list[tuple[Any, tuple[Role, ...], list[str]]]
STAGES: Entries = [
    ("Comments", COORDINATORS, ["comments", "comment", "imports", "upload", "review", "sources", "privacy"]),
    (
        "Labelling",
        COORDINATORS,
        ["progress", "rounds", "steering", "examples", "settings", "label", "practice", "own-votes", "preferences"],
    ),
    (_("Label"), LABELLERS, ["label", "practice"]),
    (_("Agreement"), FACILITATORS, ["agreement", "confusions"]),
    (_("Disputes"), FACILITATORS, ["disputes", "session", "decisions", "consensus"]),
    ("Releases", COORDINATORS, ["releases", "release", "statement", "compare", "sharing"]),
    ("Baselines", COORDINATORS, ["baselines"]),
]
BESIDE: Entries = [
    (_("My votes"), LABELLERS, ["own-votes"]),
    (_("Guidelines"), EVERYONE, ["guidelines", "edit-guidelines", "taxonomy"]),
    (_("Preferences"), LABELLERS, ["preferences"]),
    ("People", COORDINATORS, ["people", "person", "log"]),
]


def navigation(request: HttpRequest) -> dict[str, Any]:
    context: dict[str, Any] = {"demo": settings.DEMO, "interface_languages": settings.LANGUAGES}
    if not (member := getattr(request, "member", None)) or not request.resolver_match:
        return context
    here = getattr(request, "section", request.resolver_match.url_name)
    for name, entries in (("stages", STAGES), ("beside", BESIDE)):
        context[name] = [
            (title, reverse(pages[0], args=[member.project.slug]), here in pages)
            for title, roles, pages in entries
            if member.role in roles
        ]
    return context | {"member": member, "project": member.project, "here": here}
