from dataclasses import asdict, fields
from typing import Any

from annotation.existing import Spellings
from annotation.schemes import taxonomy_of
from corpus.errors import Refused
from corpus.importing.preview import preview_upload
from corpus.importing.staging import Upload, find_upload, stage, waiting_uploads
from corpus.readers import Columns
from mandram.api import shapes
from mandram.api.routes import Call, route
from mandram.api.shapes import File, Object, Text, fields_in, many, shape, texts
from mandram.importing import start_import, tidy_imports

Chosen = shape(
    "Columns",
    **{
        field.name: (texts if "tuple" in str(field.type) else Text)(required=False, allow_null=True)
        for field in fields(Columns)
    },
)
Part = shape(
    "Part", name=Text(), format=Text(), header=texts(), columns=Chosen(), sample=texts(), problem=Text(),
    warnings=texts(),
)  # fmt: skip
Waiting = shape("Upload", id=Text(), names=texts())
Preview = shape("Preview", id=Text(), names=texts(), parts=many(Part()), unknown_labels=texts())


def _choices() -> dict[str, Any]:
    return {
        "columns": many(Chosen(), required=False, help_text="For each file, or one for all. Others are guessed."),
        "language": Text(required=False, help_text="Every comment's, in place of sorting them."),
        "spellings": Object(child=Text(), required=False, help_text='The key that a label means, or "" for none.'),
    }


def _preview(call: Call, upload: Upload) -> dict[str, Any]:
    files, unknown = preview_upload(upload, Spellings(taxonomy_of(call.project), {}))
    parts = [
        fields_in(part, Part, columns=asdict(part.columns), sample=[row[0] for row in part.rows])
        for file in files
        for part in file
    ]
    return fields_in(upload, Preview, parts=parts, unknown_labels=unknown)


def _chosen(call: Call, name: str) -> Upload:
    upload, data = find_upload(call.project, name), call.data
    if columns := data.get("columns"):
        if len(columns) not in (1, len(upload.names)):
            raise Refused(f"Give one set of `columns`, or one for each of the {len(upload.names)} files.")
        upload.columns, upload.unknown = list(map(dict, columns)) * (len(upload.names) // len(columns)), []
    upload.language, upload.spellings = data.get("language", upload.language), data.get("spellings", upload.spellings)
    upload.save()
    return upload


@route("GET", "uploads/", lists=Waiting)
def list_uploads(call: Call) -> Any:
    """Those that have not been imported. Each is deleted after an idle hour."""
    uploads = sorted(waiting_uploads(call.project), key=lambda upload: upload.id)
    return call.page([fields_in(each, Waiting) for each in uploads])


@route("POST", "uploads/", {"files": many(File(), allow_empty=False)}, answers=Preview, status=201)
def upload_files(call: Call) -> Any:
    """Says how they will be read. Nothing is imported yet."""
    tidy_imports()
    return _preview(call, stage(call.project, [(file.name, file) for file in call.data["files"]]))


@route("PATCH", "uploads/<slug:upload>/", _choices(), answers=Preview)
def preview_files(call: Call, upload: str) -> Any:
    return _preview(call, _chosen(call, upload))


@route("DELETE", "uploads/<slug:upload>/")
def discard_files(call: Call, upload: str) -> None:
    find_upload(call.project, upload).discard()


@route("POST", "uploads/<slug:upload>/import/", _choices(), answers=shapes.Job, status=202)
def import_files(call: Call, upload: str) -> Any:
    return fields_in(start_import(call.project, _chosen(call, upload)), shapes.Job)
