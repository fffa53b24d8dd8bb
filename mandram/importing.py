"""The import job, which spans the corpus and its rounds."""

from contextlib import suppress
from typing import Any

from annotation.existing import ExistingWork, Spellings
from annotation.models import Assignment, Task, Vote
from annotation.queueing import queue_comments, rows_a_turn
from annotation.schemes import taxonomy_of
from corpus import jobs
from corpus.accounts import check_languages
from corpus.errors import Refused
from corpus.importing.batches import roll_back, store_upload
from corpus.importing.staging import Upload, clear_scratch, discard_idle_uploads, find_upload
from corpus.importing.survey import UnknownLabels
from corpus.models import Batch, Comment, Job, Project
from corpus.sql import OUTAGES, analyse
from corpus.text import grouping_copies


def start_import(project: Project, upload: Upload) -> Job:
    if running := project.jobs.filter(kind="import", state__in=Job.OPEN, params__upload=upload.id).first():
        return running
    upload.language = "".join(check_languages(project, [upload.language] if upload.language else []))
    taxonomy = taxonomy_of(project)
    for spelling, meaning in upload.spellings.items():
        if meaning and not (keys := taxonomy.match(meaning)):
            raise Refused(f"There is no label {meaning}; the labels are {', '.join(taxonomy.labels)}.")
        upload.spellings[spelling] = meaning and taxonomy.choose(keys or [], leaves_only=False)
    upload.save()
    return jobs.start_job(project, "import", upload=upload.id)


def run_import(job: Job) -> dict[str, Any]:
    project = job.project
    # An attempt that died after storing everything has only the last steps left.
    batch = Batch.objects.filter(job=job, stored=True).first() or _store(job)
    jobs.report(job, "Grouping copies and queueing comments for labelling")
    analyse(Comment)
    with grouping_copies(project, rows_a_turn()):
        queue_comments(project)
    analyse(Task, Assignment, Vote)
    return dict(batch.report)


def _store(job: Job) -> Batch:
    upload = find_upload(job.project, job.params["upload"])
    spellings = Spellings(taxonomy_of(job.project), upload.spellings)
    try:
        batch = store_upload(job, upload, spellings, ExistingWork(job.project).attach, rows_a_turn())
    except UnknownLabels as refusal:
        # Kept, so that the coordinator can map them without uploading again.
        upload.unknown = refusal.spellings
        upload.save()
        raise
    except Exception as error:
        # After these the job is run again, and needs it.
        if not isinstance(error, (jobs.Overtaken, *OUTAGES)):
            upload.discard()
        raise
    upload.discard()
    return batch


def tidy_imports() -> None:
    """Removes what abandoned uploads and failed imports have left behind."""
    clear_scratch()
    for batch in Batch.objects.filter(stored=False, job__state=Job.State.FAILED):
        roll_back(batch)
    # A store that is out of reach is reported by whatever needs it next.
    with suppress(OSError):
        discard_idle_uploads()
