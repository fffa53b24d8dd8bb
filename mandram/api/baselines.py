"""Baselines, and the models put to work."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from baselines import runs, tables
from baselines.catalogue import find_suite, suite_files
from baselines.datasets import level_of
from baselines.mistakes import find_mistakes
from baselines.models import Result
from baselines.planning import plan_suite
from baselines.steering import queue
from baselines.steering.studying import latest_study, start_study
from baselines.steering.suspects import review_suspects, suspect_data, suspects_of
from baselines.suites import presets
from baselines.views.explaining import terms_of
from baselines.views.training import chosen_options, other_releases
from corpus.jobs import cancel_job
from corpus.models import Job
from mandram.api import sessions, shapes
from mandram.api.routes import Call, route
from mandram.api.shapes import Choice, Count, Flag, Id, Number, Object, Text, fields_in, many, shape, texts
from releases.models import Release
from releases.views import release_of

Suite = shape("Suite", name=Text())
Estimate = shape("Estimate", cells=Count(), seconds=Number(), notes=texts())
Cell = shape(
    "Cell", id=Count(), language=Text(), level=Text(), model=Text(), name=Text(), state=Text(), items=Count(),
    scores=Object(), reason=Text(), verdict=Text(), against_best=Object(allow_null=True),
)  # fmt: skip
Mistake = shape("Mistake", id=Id(), labels=texts(), predicted=texts())
Terms = shape("Terms", label=Text(), terms=many(Object()))
Suspect = shape(
    "Suspect",
    id=Id(),
    source_id=Text(allow_null=True),
    score=Number(),
    labels=texts(),
    likelier=texts(),
    reasons=Text(),
)
Steering = shape("Steering", on=Flag(), keywords=texts(), random_percent=Count(), level=Text(), report=Object())
ACTIONS: dict[str, Callable[[Job, Release], object]] = {
    "cancel": lambda job, release: cancel_job(job),
    "resume": lambda job, release: runs.resume_run(job),
    "attach": tables.attach_tables,
    "detach": lambda job, release: tables.attached(job, release).delete(),
}
RUN = "releases/<int:version>/baselines/<int:job>/"


def _choices() -> dict[str, Any]:
    return {
        "suite": Text(default="default", max_length=200),
        **{name: Flag(default=False) for name in ("random_only", "with_default")},
        **{name: Text(default="", help_text="One of those that the page offers.") for name in ("encoder", "vectors")},
        "extra": Text(default="", help_text="PROJECT:VERSION of a release to add to the training data."),
        "extra_labels": texts(default=list),
    }


def _planned(call: Call, version: int) -> tuple[Release, Any, Any]:
    release, data = release_of(call.member, version), call.data
    name, extra = data.pop("suite"), None
    if named := data.pop("extra"):
        slug, _, number = named.partition(":")
        found = other_releases(call.member, release).filter(project__slug=slug)
        extra = get_object_or_404(found, version=int(number) if number.isdecimal() and len(number) < 10 else 0)
    return release, find_suite(name), chosen_options(**data, extra=extra)


def _run(call: Call, version: int, job: int) -> tuple[Job, Release]:
    release = release_of(call.member, version)
    return get_object_or_404(runs.runs_of(release), pk=job), release


def _finished(release: Release, kind: str) -> Job:
    if not (job := latest_study(release, kind)) or job.state != Job.State.DONE:
        raise Http404("There is no result yet. POST here first, and wait for the job.")
    return job


@route("GET", "suites/", lists=Suite)
def list_suites(call: Call) -> Any:
    return call.page([{"name": name} for name in (*presets(), *suite_files())])


@route("GET", "releases/<int:version>/baselines/", lists=shapes.Job)
def list_runs(call: Call, version: int) -> Any:
    found = runs.runs_of(release_of(call.member, version))
    return call.page(found, lambda rows: (fields_in(each, shapes.Job) for each in rows))


@route("POST", "releases/<int:version>/baselines/", _choices(), answers=shapes.Job, status=202)
def start_run(call: Call, version: int) -> Any:
    return fields_in(runs.start_suite(*_planned(call, version)), shapes.Job)


@route("POST", "releases/<int:version>/baselines/estimate/", _choices(), answers=Estimate)
def estimate_run(call: Call, version: int) -> Any:
    plan = plan_suite(*_planned(call, version))
    return fields_in(plan, Estimate, cells=len(plan.cells))


@route("GET", RUN, lists=Cell)
def list_cells(call: Call, version: int, job: int) -> Any:
    """They fill in as they finish."""
    rows = [row for section in tables.sections_of(*_run(call, version, job)) for row in section.rows]
    tests = [{"verdict": row.verdict, "against_best": row.against_best and asdict(row.against_best)} for row in rows]
    return call.page([fields_in(row.result, Cell, **test) for row, test in zip(rows, tests, strict=True)])


@route("POST", RUN, {"action": Choice(list(ACTIONS), help_text="To attach is to add its tables to the release.")})
def act_on_run(call: Call, version: int, job: int) -> None:
    ACTIONS[call.data["action"]](*_run(call, version, job))


@route("GET", RUN + "tables/", lists=shapes.Figures)
def list_run_tables(call: Call, version: int, job: int) -> Any:
    found = tables.tables_of(tables.sections_of(*_run(call, version, job)))
    return call.page([fields_in(table, shapes.Figures) for table in found])


@route("GET", RUN + "cells/<int:cell>/mistakes/", lists=Mistake)
def list_mistakes(call: Call, version: int, job: int, cell: int) -> Any:
    result = get_object_or_404(_run(call, version, job)[0].results, pk=cell, state=Result.State.DONE)
    limit = call.data["limit"]
    found, _ = find_mistakes(result, call.data["after"], limit + 1)
    rows = ({"id": str(pk), "labels": true, "predicted": guess} for pk, true, guess in found[:limit])
    return call.paged(call.shown(rows), found[limit - 1].comment if len(found) > limit else None)


@route(
    "GET", "releases/<int:version>/terms/", {"language": Text(default="all"), "level": Text(default="")}, lists=Terms
)
def list_terms(call: Call, version: int) -> Any:
    """The words that most mark each class."""
    release = release_of(call.member, version)
    levels = [level["name"] for level in release.summary["levels"]]
    if (name := call.data["level"] or levels[0]) not in levels:
        raise Http404(f"The levels are {', '.join(levels)}.")
    found = terms_of(release, call.data["language"], level_of(release, name))
    return call.page([{"label": key, "terms": [term._asdict() for term in terms]} for key, terms in found.items()])


@route("GET", "releases/<int:version>/suspects/", lists=Suspect)
def list_suspects(call: Call, version: int) -> Any:
    """The likeliest wrong label first."""
    ranked = suspects_of(_finished(release_of(call.member, version), "suspects"))
    return call.page(ranked, lambda rows: call.shown(suspect_data(ranked.filter(pk__in=[x.pk for x in rows]))))


@route("POST", "releases/<int:version>/suspects/", {"level": Text(default="")}, answers=shapes.Job, status=202)
def rank_suspects(call: Call, version: int) -> Any:
    return fields_in(start_study(release_of(call.member, version), "suspects", **call.data), shapes.Job)


@route(
    "POST",
    "releases/<int:version>/suspects/session/",
    {"size": Count(default=30)},
    answers=sessions.Session,
    status=201,
)
def review_top_suspects(call: Call, version: int) -> Any:
    release = release_of(call.member, version)
    session = review_suspects(call.member, _finished(release, "suspects"), call.data["size"])
    return fields_in(session, sessions.Session)


@route("POST", "releases/<int:version>/curves/", {"level": Text(default="")}, answers=shapes.Job, status=202)
def draw_curves(call: Call, version: int) -> Any:
    """The job's result has each class's learning curve and forecast."""
    return fields_in(start_study(release_of(call.member, version), "curves", **call.data), shapes.Job)


@route("GET", "steering/", answers=Steering)
def get_steering(call: Call) -> Any:
    """`report` has what has been found, and each class's prevalence."""
    steering = queue.steering_of(call.project)
    return fields_in(
        steering, Steering, keywords=steering.keywords.splitlines(), report=queue.latest_report(call.project)
    )


@route(
    "POST",
    "steering/",
    {"on": Flag(default=True), "keywords": texts(required=False)}
    | {"random_percent": Count(required=False), "level": Text(required=False)},
    answers=shapes.Job,
    status=202,
)
def steer(call: Call) -> Any:
    """Puts rare classes first, which raises how much abuse annotators read."""
    keywords = {"keywords": "\n".join(call.data["keywords"])} if "keywords" in call.data else {}
    return fields_in(queue.steer(call.project, **call.data | keywords), shapes.Job)
