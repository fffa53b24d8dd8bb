"""Uploads waiting to be imported. They are unscrubbed, so they leave as soon as they can."""

import json
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, BinaryIO

from django.conf import settings

from corpus.errors import Refused
from corpus.models import Job, Project
from corpus.readers import check_size

IDLE = timedelta(hours=1)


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

    @property
    def folder(self) -> Path:
        return Path(settings.STAGING) / self.id

    def save(self) -> None:
        (self.folder / "upload.json").write_text(json.dumps(asdict(self)))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def stage(project: Project, files: Iterable[tuple[str, BinaryIO]]) -> Upload:
    upload = Upload(secrets.token_hex(16), project.pk, [], [])
    upload.folder.mkdir(mode=0o700)
    try:
        for index, (name, file) in enumerate(files):
            check_size(file, name)
            with (upload.folder / str(index)).open("wb") as copy:
                shutil.copyfileobj(file, copy)
            # A name that is not UTF-8 arrives with surrogates, which no database takes.
            upload.names.append(name.encode(errors="replace").decode())
            upload.columns.append({})
        upload.save()
    except BaseException:
        upload.discard()
        raise
    return upload


def find_upload(project: Project, upload_id: str) -> Upload:
    plan = Path(settings.STAGING) / upload_id / "upload.json"
    if upload_id.isalnum() and plan.exists():
        upload = Upload(**json.loads(plan.read_text()))
        if upload.project == project.pk:
            return upload
    raise Refused("That upload is no longer kept. Choose the files again.")


def waiting_uploads(project: Project) -> list[Upload]:
    """Those left at their preview."""
    busy = _in_use()
    uploads = []
    for folder in Path(settings.STAGING).iterdir():
        with suppress(Refused, OSError, ValueError):
            uploads += [find_upload(project, folder.name)] if folder.name not in busy else []
    return uploads


def _in_use() -> set[str]:
    return {job.params["upload"] for job in Job.objects.filter(kind="import", state__in=Job.OPEN)}


def discard_idle_uploads() -> None:
    in_use = _in_use()
    for entry in Path(settings.STAGING).iterdir():
        try:
            touched = max(path.stat().st_mtime for path in [entry, *entry.glob("*")])
        except FileNotFoundError:
            continue
        if entry.name not in in_use and time.time() - touched > IDLE.total_seconds():
            if entry.is_dir():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink(missing_ok=True)
