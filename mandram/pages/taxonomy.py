"""The taxonomy editor. The form holds the whole draft, so nothing is stored until it is published."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path

from annotation.editing import edited_taxonomy
from annotation.schemes import taxonomy_of
from annotation.taxonomy import MOST_LABELS, Taxonomy, from_file
from corpus.access import COORDINATORS, project_page
from corpus.errors import Refused
from corpus.forms import whole_number
from corpus.models import Member
from mandram.revising import change_taxonomy

Rows = list[dict[str, Any]]


def _draft_of(taxonomy: Taxonomy) -> tuple[Rows, Rows]:
    rows = [asdict(label) | {"depth": len(taxonomy.lineage[label.key]) - 1} for label in taxonomy.walk()]
    return rows, [{"name": level.name, "labels": level.keys} for level in taxonomy.levels]


def _draft_in(form: QueryDict) -> tuple[Rows, Rows]:
    def text(name: str) -> str:
        return form.get(name, "").replace("\0", "").strip()

    def parts(name: str, separator: str) -> list[str]:
        return list(filter(None, map(str.strip, text(name).split(separator))))

    def place(at: int) -> float:
        """A label given another's number goes just beyond it, so that two can swap."""
        asked = whole_number(form, f"{at}-place") - 1 if text(f"{at}-place") else at
        return asked + (asked > at) * 0.5 - (asked < at) * 0.5

    rows = [
        {field: text(f"{at}-{field}") for field in ("key", "name", "parent", "definition")}
        | {"examples": parts(f"{at}-examples", "\n"), "aliases": parts(f"{at}-aliases", ",")}
        | {field: f"{at}-{field}" in form for field in ("multiple", "retired")}
        for at in sorted(range(MOST_LABELS + 1), key=place)
        if (text(f"{at}-name") or text(f"{at}-key")) and f"{at}-remove" not in form
    ]
    levels = [{"name": text(f"level-{at}-name"), "labels": form.getlist(f"level-{at}")} for at in range(20)]
    return rows, [level for level in levels if level["labels"]]


@project_page(COORDINATORS)
def edit_taxonomy(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, error = member.project, request.POST, ""
    taxonomy = taxonomy_of(project)
    rows, levels = _draft_in(form) if request.method == "POST" else _draft_of(taxonomy)
    if request.method == "POST":
        try:
            # A draft loaded from a file rides along whole, since the form has no fields for its translations.
            base = from_file(form.get("draft", "").encode()) if form.get("draft") else taxonomy
            file = request.FILES.get("file")
            taxonomy = from_file(file.read(1_000_000)) if file else edited_taxonomy(base, rows, levels)
            rows, levels = _draft_of(taxonomy)
            if "publish" in form and not file:
                queued, dropped = change_taxonomy(
                    project, taxonomy, whole_number(form, "version"), form.get("change", "")
                )
                again = f" Comments to label again, since their label was split: {queued:,}." * bool(queued)
                gone = f" Practice and gold items removed, since their answer was retired: {dropped}." * bool(dropped)
                messages.success(request, f"The taxonomy is published.{again}{gone}")
                return redirect(request.path)
        except Refused as refusal:
            error = str(refusal)
    context = {
        "rows": [*rows, {}],
        "named": [row for row in rows if row["key"]],
        "levels": [*levels, {}],
        "draft": taxonomy.as_file(),
        "version": form.get("version", project.scheme.version),
        "error": error,
    }
    return render(request, "annotation/taxonomy.html", context, status=400 if error else 200)


@project_page(COORDINATORS)
def taxonomy_file(request: HttpRequest, member: Member) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{member.project.slug}-taxonomy.toml"'}
    return HttpResponse(taxonomy_of(member.project).as_file(), content_type="application/toml", headers=headers)


urlpatterns = [
    path("taxonomy/", edit_taxonomy, name="taxonomy"),
    path("taxonomy.toml", taxonomy_file, name="taxonomy-file"),
]
