"""Runs an import from its staged files to stored comments, all or nothing."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db.models import Max, Min

from corpus import jobs
from corpus.importing.cleaning import warm_up
from corpus.importing.identity import LabelledTables
from corpus.importing.layout import Layout, Stored
from corpus.importing.staging import Upload
from corpus.importing.storing import Store, Work
from corpus.importing.survey import FileReport, Labels, Survey
from corpus.models import Batch, Comment, Job, Project
from corpus.parallel import start_helpers
from corpus.projects import hasher_for
from corpus.sql import CHUNK, SHORT_CHUNK, locked, turns, writing

LAST_ID = 2**62
# Bytes. A smaller upload is done before helper processes would have started.
WORTH_HELPERS = 1_000_000


def first_unfinished_id(project: Project) -> int:
    """Comments from this id on belong to an import that may yet be rolled back, so nothing may build on them."""
    first = Batch.objects.filter(job__project=project, stored=False).aggregate(first=Min("first"))["first"]
    return int(first or LAST_ID)


def roll_back(batch: Batch) -> None:
    for start in range(batch.first, batch.last + 1, CHUNK):
        with locked(batch.job.project_id):
            # Another process may have finished this roll-back, after which the ids are given out again.
            if not Batch.objects.filter(pk=batch.pk, stored=False).exists():
                return
            Comment.objects.filter(pk__range=(start, min(start + CHUNK - 1, batch.last))).only("id").delete()
    Batch.objects.filter(pk=batch.pk, stored=False).delete()


def store_upload(
    job: Job, upload: Upload, labels: Labels, attach: Callable[[list[Work]], list[str]], turn: int
) -> Batch:
    """`attach` stores labels and votes under the project's lock, and returns any warnings. `turn` is the most rows for
    one transaction."""
    project, hasher = job.project, hasher_for(job.project)
    for unfinished in Batch.objects.filter(job__project=project, stored=False):
        roll_back(unfinished)
    if upload.size() > WORTH_HELPERS:
        start_helpers(warm_up)
    jobs.report(job, "Reading the files")
    stored = Stored(project)
    with tempfile.TemporaryFile(dir=settings.STAGING) as spool:
        survey = Survey(hasher, labels, LabelledTables(stored.ids, stored.source_of_labelled), spool)
        survey.read(upload, lambda rows: jobs.report(job, "Reading the files", rows))
        with locked(0):
            last = Batch.objects.aggregate(last=Max("last"))["last"] or 0
            batch = Batch.objects.create(job=job, first=last + 1, last=last + len(survey.keys))
        try:
            store = Store(project, hasher, Layout(survey, stored, batch.first), upload.language)
            step = "Masking personal data and storing"
            for report, comments, work in store.prepared():
                for some in turns(comments, turn):
                    with writing():
                        jobs.report(job, step, store.index, len(survey.keys))
                        store.insert(some)
                for labelled in turns(work, min(turn, SHORT_CHUNK)):
                    with locked(project.pk):
                        jobs.report(job, step, store.index, len(survey.keys))
                        report.warnings += [warning for warning in attach(labelled) if warning not in report.warnings]
            texts = store.mask_new_names()
            with locked(project.pk):
                jobs.report(job, "Extending earlier threads")
                store.update_earlier_comments(texts)
                batch.stored, batch.report = True, _summary(survey.reports)
                batch.save()
        except BaseException:
            roll_back(batch)
            raise
    return batch


def _summary(reports: list[FileReport]) -> dict[str, Any]:
    files = [asdict(each) | {"skipped": sum(each.skips.values()), "rejected": len(each.rejections)} for each in reports]
    for file in files:
        file["read"] = file["imported"] + file["repeated"] + file["skipped"] + file["rejected"]
    counts = ("read", "imported", "repeated", "skipped", "rejected", "held", "masked", "other", "replies")
    return {count: sum(file[count] for file in files) for count in counts} | {"files": files}
