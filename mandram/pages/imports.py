from dataclasses import asdict
from typing import BinaryIO, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path

from annotation.existing import Spellings
from annotation.schemes import taxonomy_of
from corpus.access import COORDINATORS, project_page
from corpus.errors import Refused
from corpus.importing.preview import preview_upload
from corpus.importing.staging import Upload, find_upload, stage, waiting_uploads
from corpus.models import Member
from mandram.importing import start_import, tidy_imports

ONE_COLUMN = {"text": "Comment", "label": "Label", "id": "Id", "parent": "Replies to", "author": "Author"}
RARELY = {"video": "Video", "annotator": "Annotator, if each row is one vote"}
SEVERAL_COLUMNS = {"votes": "A column for each annotator", "flags": "A 0/1 column for each label"}
NO_LABEL = "|"


@project_page(COORDINATORS)
def imports(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method != "POST":
        jobs = project.jobs.filter(kind="import").order_by("-pk")[:30]
        return render(request, "comments/imports.html", {"jobs": jobs, "uploads": waiting_uploads(project)})
    files = request.FILES.getlist("files")
    if not files:
        raise Refused("Choose a file to import.")
    tidy_imports()
    upload = stage(project, [(file.name or "upload", cast(BinaryIO, file)) for file in files])
    return redirect("upload", project.slug, upload.id)


def _apply_choices(upload: Upload, form: QueryDict, shown: list[dict[str, object] | None]) -> None:
    """Keeps only the columns that the coordinator changed, so that the rest are guessed again around them."""
    for index, guessed in enumerate(shown):
        if not guessed or f"{index}-text" not in form:
            continue
        chosen = {role: form.get(f"{index}-{role}", "") for role in ONE_COLUMN | RARELY}
        several = {role: tuple(form.getlist(f"{index}-{role}")) for role in SEVERAL_COLUMNS}
        changed = {
            role: value for role, value in (chosen | several).items() if (value or None) != (guessed[role] or None)
        }
        if changed:
            upload.columns[index] |= changed
            upload.unknown = []
    upload.language = form.get("language", "")
    for spelling, key in zip(form.getlist("spelling"), form.getlist("means"), strict=False):
        if key:
            upload.spellings[spelling] = key.strip(NO_LABEL)
    upload.save()


@project_page(COORDINATORS)
def upload_page(request: HttpRequest, member: Member, upload_id: str) -> HttpResponse:
    project, taxonomy = member.project, taxonomy_of(member.project)
    try:
        upload = find_upload(project, upload_id)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("imports", project.slug)
    if "cancel" in request.POST:
        upload.discard()
        return redirect("imports", project.slug)
    if request.method == "POST":
        files, _ = preview_upload(upload, Spellings(taxonomy, {}), sample=0)
        _apply_choices(upload, request.POST, [asdict(parts[0].columns) if parts else None for parts in files])
        if "start" in request.POST:
            return redirect("job", project.slug, start_import(project, upload).pk)
        if "guess" in request.POST:
            upload.columns = [{} for _ in upload.names]
            upload.save()
        return redirect(request.path)
    files, unknown = preview_upload(upload, Spellings(taxonomy, {}))

    def pickers(roles: dict[str, str], index: int) -> list[tuple[str, str, object]]:
        return [(f"{index}-{role}", title, getattr(files[index][0].columns, role)) for role, title in roles.items()]

    context = {
        "upload": upload,
        "files": [
            (parts, pickers(ONE_COLUMN, index), pickers(RARELY, index), pickers(SEVERAL_COLUMNS, index))
            for index, parts in enumerate(files)
            if parts
        ],
        "unknown": [(each, upload.spellings[each] or NO_LABEL if each in upload.spellings else "") for each in unknown],
        "labels": taxonomy.walk(),
        "no_label": NO_LABEL,
        "blocked": any(part.problem for parts in files for part in parts),
        "corrected": any(upload.columns),
    }
    return render(request, "comments/upload.html", context)


urlpatterns = [path("import/", imports, name="imports"), path("import/<slug:upload_id>/", upload_page, name="upload")]
