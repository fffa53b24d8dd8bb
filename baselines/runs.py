"""Starts, stops and takes up again a run: one suite on one release, as a job that every worker may join."""

import json
from hashlib import blake2b
from typing import Any

from django.db.models import QuerySet

from baselines.catalogue import find_suite
from baselines.models import Result
from baselines.planning import Options, plan_suite
from baselines.suites import Suite
from corpus import jobs
from corpus.errors import Refused
from corpus.models import Job
from corpus.sql import locked
from releases.models import Release
lazy from baselines.cells import train_cells

WAITING, RUNNING, DONE, FAILED = Result.State


def start_suite(release: Release, suite: str | Suite = "default", options: Options | None = None) -> Job:
    """If the very same run is under way, returns that."""
    chosen, options = find_suite(suite) if isinstance(suite, str) else suite, options or Options()
    plan = plan_suite(release, chosen, options)
    recipes = json.dumps([cell.recipe for cell in plan.cells], sort_keys=True)
    params: dict[str, Any] = {
        "release": release.pk, "suite": chosen.name, "title": chosen.title, "notes": plan.notes,
        "random_only": options.random_only, "recipes": blake2b(recipes.encode(), digest_size=8).hexdigest(),
        "extra": options.extra and options.extra.pk, "extra_labels": list(options.extra_labels),
    }  # fmt: skip
    with locked(release.project_id):
        if running := next((job for job in runs_of(release).filter(state__in=Job.OPEN) if job.params == params), None):
            return running
        job = jobs.start_job(release.project, "baseline", **params)
        for cell in plan.cells:
            cell.job = job
        Result.objects.bulk_create(plan.cells)
    return job


def runs_of(release: Release) -> QuerySet[Job]:
    return release.project.jobs.filter(kind="baseline", params__release=release.pk).order_by("pk")


def latest_run(release: Release) -> Job | None:
    """The latest that has the recommended model, or else the latest of all."""
    runs = runs_of(release)
    return runs.filter(results__model="default").last() or runs.last()


def resume_run(job: Job) -> Job:
    """Trains what was cancelled or failed, and keeps every fold that had finished."""
    with locked(job.project_id):
        job.refresh_from_db()
        if not job.is_open:
            if not job.results.exclude(state=DONE).exists():
                raise Refused("That run has nothing left to train.")
            job.results.filter(state=FAILED).update(state=WAITING, attempt=0, reason="")
            jobs.reopen_job(job)
    return job


def run_suite(job: Job) -> dict[str, Any] | None:
    """Trains cells until none is left to take. Whoever finds them all finished gives the job's result."""
    train_cells(job)
    if job.results.filter(state__in=Result.OPEN).exists():
        return None
    models = job.results.exclude(model="majority").order_by("pk")
    if (first := models.first()) and not models.filter(state=DONE).exists():
        raise Refused(f"No model could be trained. {first.name}: {first.reason}")
    return {"version": Release.objects.get(pk=job.params["release"]).version, "notes": job.params.get("notes", [])}


def result_rows(job: Job) -> list[dict[str, Any]]:
    """The finished cells, in the order of the table."""
    return [
        {"language": each.language, "level": each.level, "model": each.model, "name": each.name, "items": each.items}
        | {"fold_macro_f1": each.scores["by_fold"]["macro_f1"], **each.scores}
        for each in job.results.filter(state=DONE).order_by("pk")
    ]
