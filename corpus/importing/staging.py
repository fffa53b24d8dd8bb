"""Uploads waiting to be imported. They are unscrubbed, so they leave as soon as they can."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, BinaryIO, cast

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import Storage, storages
from django.utils import timezone

from corpus.errors import Refused
from corpus.models import Job, Project
from corpus.readers import check_size

IDLE = timedelta(hours=1)
_GONE = "That upload is no longer kept. Choose the files again."


def _store() -> Storage:
    return storages["uploads"]


@dataclass
class Upload:
    """Files and the coordinator's choices about them, which may quote a file and so stay out of the database."""

    id: str
    project: int
    names: list[str]
    # `Columns` fields for each file.
    columns: list[dict[str, Any]]
    language: str = ""
    # A file's spelling, and the label key that it means ("" for no label).
    spellings: dict[str, str] = field(default_factory=dict)
    # Spellings that an import stopped at.
    unknown: list[str] = field(default_factory=list)

    @contextmanager
    def opened(self, index: int) -> Iterator[BinaryIO]:
        try:
            stored = _store().open(f"{self.id}/{index}")
        except FileNotFoundError:
            raise Refused(_GONE) from None
        with stored:
            yield cast(BinaryIO, stored.file)

    def size(self) -> int:
        return sum(_store().size(f"{self.id}/{index}") for index in range(len(self.names)))

    def save(self) -> None:
        _keep(f"{self.id}/upload.json", ContentFile(json.dumps(asdict(self)).encode()))

    def discard(self) -> None:
        # What cannot be deleted now is deleted once it is idle.
        with suppress(OSError):
            _discard(self.id)


def _keep(name: str, content: Any) -> None:
    try:
        _store().save(name, content)
    except OSError as error:
        raise Refused(f"The upload could not be stored: {error.strerror}.") from None


def _discard(upload_id: str) -> None:
    # The choices go first, so that nobody finds an upload that lacks a file.
    for name in sorted(_store().listdir(upload_id)[1], reverse=True):
        _store().delete(f"{upload_id}/{name}")
    _store().delete(upload_id)


def stage(project: Project, files: Iterable[tuple[str, BinaryIO]]) -> Upload:
    upload = Upload(secrets.token_hex(16), project.pk, [], [])
    try:
        for index, (name, file) in enumerate(files):
            check_size(file, name)
            _keep(f"{upload.id}/{index}", file)
            # A name that is not UTF-8 arrives with surrogates, which no database takes.
            upload.names.append(name.encode(errors="replace").decode())
            upload.columns.append({})
        upload.save()
    except BaseException:
        upload.discard()
        raise
    return upload


def find_upload(project: Project, upload_id: str) -> Upload:
    if upload_id.isalnum() and len(upload_id) < 100:
        with suppress(FileNotFoundError, ValueError), _store().open(f"{upload_id}/upload.json") as file:
            upload = Upload(**json.load(file))
            if upload.project == project.pk:
                return upload
    raise Refused(_GONE)


def waiting_uploads(project: Project) -> list[Upload]:
    """Those left at their preview."""
    uploads = []
    with suppress(OSError):
        for upload_id in _unused():
            with suppress(Refused):
                uploads.append(find_upload(project, upload_id))
    return uploads


def _unused() -> list[str]:
    in_use = {job.params["upload"] for job in Job.objects.filter(kind="import", state__in=Job.OPEN)}
    return [upload_id for upload_id in _store().listdir("")[0] if upload_id not in in_use]


def discard_idle_uploads(idle: timedelta = IDLE) -> None:
    for upload_id in _unused():
        with suppress(FileNotFoundError):
            names = _store().listdir(upload_id)[1] or [""]
            if timezone.now() - max(_store().get_modified_time(f"{upload_id}/{name}") for name in names) >= idle:
                _discard(upload_id)


def clear_scratch() -> None:
    """A web process that is killed while it receives a file leaves that file in its machine's scratch folder."""
    for entry in Path(settings.STAGING).iterdir():
        with suppress(FileNotFoundError):
            if entry.is_file() and time.time() - entry.stat().st_mtime > IDLE.total_seconds():
                entry.unlink()
