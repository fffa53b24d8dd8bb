"""Freezes a project's settled labels, votes and folds as a numbered release."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotation.models import Scheme
from annotation.queueing import rows_a_turn
from annotation.schemes import taxonomy_of
from corpus import jobs
from corpus.errors import Refused
from corpus.models import Job, Project
from corpus.sql import CHUNK, analyse, insert_rows, locked, snapshot
from corpus.text import grouping_copies
from releases.concerns import FEW_VOTES
from releases.gathering import Items, gather
from releases.models import Release, ReleaseItem
from releases.options import SPLITS, Options
from releases.outlines import outline_of
from releases.placing import NOWHERE, Places, place
from releases.statement import answers_of
from releases.summary import peoples_words, provenance, summarise, tally

COLUMNS = (
    *("release_id", "comment_id", "language", "choice", "rule", "drawn", "sampled"),
    *("decision_id", "group", "fold", "split", "copies", "context", "votes"),
)


def start_freeze(project: Project, options: Options) -> Job:
    return jobs.start_job(project, "release", **asdict(options))


def ready_releases(project: Project) -> QuerySet[Release]:
    return project.releases.filter(ready=True).defer("moves", "tally").order_by("version")


def latest_release(project: Project) -> Release | None:
    return ready_releases(project).last()


def find_release(project: Project, version: int | None = None) -> Release:
    """That version, or the latest."""
    found = ready_releases(project).filter(version=version).first() if version is not None else latest_release(project)
    if not found and version is None:
        raise Refused(f"{project.slug} has no release yet. Make one with `mandram release`.")
    if not found:
        raise Refused(f"{project.slug} has no release {version}.")
    return found


def run_freeze(job: Job) -> dict[str, Any]:
    release = Release.objects.filter(job=job, ready=True).first() or _freeze(job, Options(**job.params))
    return {"version": release.version, "items": release.summary["items"], "warnings": release.summary["warnings"]}


def _freeze(job: Job, options: Options) -> Release:
    project = job.project
    project.releases.filter(ready=False).delete()
    if project.comments.filter(amended__isnull=False).exists():
        # Masking can turn two comments into copies.
        with grouping_copies(project, rows_a_turn()):
            jobs.report(job, "Grouping copies")
    jobs.report(job, "Reading labels and votes")
    created = timezone.now()
    with snapshot():
        project.scheme = Scheme.objects.get(project=project)
        items, sources = gather(project, options), provenance(project)
    if items and not any(kind.choice for kind in items.kinds) and items.facts["left_out"]["few votes"]:
        raise Refused(f"No comment has three votes that agree, so there is nothing to release. {FEW_VOTES}")
    if not items or not any(kind.choice for kind in items.kinds):
        raise Refused("No comment has a settled label yet, so there is nothing to release.")

    jobs.report(job, "Making folds")
    taxonomy = taxonomy_of(project)
    places = place(project, taxonomy, items, options)
    summary = summarise(taxonomy, items, places, options) | sources
    if not summary["levels"]:
        raise Refused("The labels are too coarse for every level of the taxonomy. Add a level that fits them.")
    counts = tally(items, places)
    with locked(project.pk):
        # Read again, since an erasure may have reached its examples meanwhile.
        definition = project.guidelines.get(version=project.scheme.version).definition
        release = project.releases.create(
            job=job, version=(project.releases.aggregate(last=Max("version"))["last"] or 0) + 1,
            folds=options.folds, seed=options.seed, created=created, taxonomy=definition, tally=counts,
            summary=summary | peoples_words(project), statement=answers_of(project), moves=places.moves,
        )  # fmt: skip
    written = 0
    for rows in _rows(release, items, places):
        with locked(project.pk):
            jobs.report(job, "Freezing", written := written + len(rows), len(items.kinds))
            insert_rows(ReleaseItem, COLUMNS, rows)
    analyse(ReleaseItem)
    outline_of(release)
    release.ready = True
    release.save(update_fields=["ready"])
    return release


def _rows(release: Release, items: Items, places: Places) -> Iterator[list[tuple[Any, ...]]]:
    votes = items.votes.stored()
    for start in range(0, len(items.kinds), CHUNK):
        part = slice(start, start + CHUNK)
        ids, *columns = (
            each[part].tolist() for each in (items.comments, items.sampled, places.groups, places.folds, places.splits)
        )
        first, last = np.searchsorted(items.context[0], [ids[0], ids[-1] + 1])
        context = defaultdict(list)
        for pk, other in items.context[:2, first:last].T.tolist():
            context[pk].append(other)
        yield [
            (
                release.pk, pk, *items.kinds[at], sampled, items.decisions.get(at), group,
                *((None, "") if fold == NOWHERE else (fold, SPLITS[split])),
                items.copies.get(pk, 1), " ".join(map(str, context.get(pk, ()))), next(votes),
            )
            for at, (pk, sampled, group, fold, split) in enumerate(zip(ids, *columns, strict=True), start)
        ]  # fmt: skip
