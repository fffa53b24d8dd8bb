"""The table of baselines, and the choice of suites."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import content_disposition_header
from django_htmx.http import HttpResponseClientRefresh

from annotation.schemes import parse
from baselines.catalogue import find_suite, pretrained, suite_files
from baselines.estimates import in_words
from baselines.kinds import PRETRAINED
from baselines.models import Result
from baselines.planning import Options, find_scopes, plan_suite
from baselines.progress import progress_of
from baselines.runs import resume_run, runs_of, start_suite
from baselines.suites import presets
from baselines.tables import attach_tables, attached, notes_of, run_name, sections_of, tables_of
from baselines.training.extras import suite_lacks
from corpus.access import COORDINATORS, project_page
from corpus.errors import Refused
from corpus.forms import whole_number
from corpus.jobs import CANCELLED, cancel_job, job_status
from corpus.models import Job, Member
from corpus.tables import KINDS
from releases.freezing import latest_release
from releases.models import Release
from releases.views import release_of

LISTED_RUNS = 12


def chosen_release(request: HttpRequest, member: Member) -> Release | None:
    request.section = "baselines"  # type: ignore[attr-defined]
    if "release" in request.GET:
        return release_of(member, whole_number(request.GET, "release"))
    return latest_release(member.project)


def _to_run(release: Release, job: Job) -> HttpResponse:
    return redirect(f"{reverse('baselines', args=[release.project.slug])}?release={release.version}&run={job.pk}")


@project_page(COORDINATORS)
def baselines(request: HttpRequest, member: Member) -> HttpResponse:
    if not (release := chosen_release(request, member)):
        return render(request, "baselines/table.html")
    runs = runs_of(release)
    job = get_object_or_404(runs, pk=whole_number(request.GET, "run")) if "run" in request.GET else runs.last()
    if request.method == "POST":
        return _to_run(release, _act(request, release, job))
    if "download" in request.GET:
        return _download(request, release, job)
    context: dict[str, Any] = {"release": release}
    if job:
        context |= job_status(job) | progress_of(job, release.folds)
    if job and "HX-Request" in request.headers:
        if not job.is_open:
            return HttpResponseClientRefresh()
        # The tables are sent again only when a cell has ended, so that they do not move under the reader.
        changed = whole_number(request.GET, "shown", 0) != context["finished"]
        return render(request, "baselines/update.html", context | {"sections": changed and sections_of(job, release)})
    if job:
        sections = sections_of(job, release)
        context |= {
            "sections": sections,
            "tables": tables_of([]) if any(section.done for section in sections) else [],
            "notes": notes_of(job),
            "cancelled": job.error == CANCELLED,
            "unfinished": job.results.exclude(state=Result.State.DONE).count(),
            "attached": attached(job, release).exists(),
            "folder": run_name(job),
        }
    versions = member.project.releases.filter(ready=True).order_by("version").values_list("version", flat=True)
    return render(
        request, "baselines/table.html", context | {"versions": versions, "runs": runs.reverse()[:LISTED_RUNS]}
    )


def _act(request: HttpRequest, release: Release, job: Job | None) -> Job:
    action = request.POST.get("action", "train")
    if action == "train":
        return start_suite(release, options=Options(random_only="random_only" in request.POST))
    if not job or action not in ("cancel", "resume", "attach", "detach"):
        raise Refused("Train the baselines first, and then choose one of the page's buttons.")
    if action == "cancel":
        cancel_job(job)
    elif action == "resume":
        resume_run(job)
    elif action == "attach":
        messages.success(request, f"Downloads of release {release.version} now have {attach_tables(job, release)}.")
    else:
        attached(job, release).delete()
    return job


def _download(request: HttpRequest, release: Release, job: Job | None) -> HttpResponse:
    name, _, kind = request.GET.get("download", "").partition(".")
    table = job and next((each for each in tables_of(sections_of(job, release)) if each.name == name), None)
    if not job or not table or kind not in KINDS:
        raise Http404
    filename = f"{release.project.slug}-v{release.version}-{run_name(job)}-{name}.{kind}"
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(table.as_file(kind), content_type=f"{KINDS[kind]}; charset=utf-8", headers=headers)


def other_releases(member: Member, release: Release) -> QuerySet[Release]:
    """Those of the projects that this person coordinates."""
    theirs = Member.objects.filter(user=member.user, role__in=COORDINATORS, active=True).values("project")
    releases = Release.objects.filter(project__in=theirs, ready=True).exclude(pk=release.pk)
    return releases.select_related("project").order_by("project", "-version")


def chosen_options(**asked: Any) -> Options:
    """Takes the fields of `Options`, but an encoder or vectors only by a name from the list that is offered."""
    for setting in PRETRAINED:
        if (name := asked[setting]) and name not in (offered := pretrained(setting)):
            raise Refused(f"Choose the {setting} from the list: {', '.join(offered) or 'none is installed'}.")
        asked[setting] = {"": offered[name]} if name else {}
    return Options(**asked)


def _options(request: HttpRequest, member: Member, release: Release) -> Options:
    form = request.POST
    chosen: dict[str, Any] = {setting: form.get(setting) for setting in PRETRAINED}
    if form.get("extra"):
        pk, _, label = str(form["extra"]).partition(" ")
        chosen["extra"] = get_object_or_404(other_releases(member, release), pk=whole_number({"extra": pk}, "extra"))
        chosen["extra_labels"] = [label] if label else []
    return chosen_options(random_only="random_only" in form, with_default="with_default" in form, **chosen)


@project_page(COORDINATORS)
def suites(request: HttpRequest, member: Member) -> HttpResponse:
    if not (release := chosen_release(request, member)):
        return redirect("baselines", member.project.slug)
    if request.method == "POST":
        return _to_run(release, start_suite(release, request.POST.get("suite", ""), _options(request, member, release)))
    found, cards, problems = find_scopes(release), [], []
    for name in [*presets(), *suite_files()]:
        try:
            suite = find_suite(name)
        except Refused as refusal:
            problems.append(str(refusal))
            continue
        plan = plan_suite(release, suite, Options(), found)
        cards.append({
            "suite": suite, "cells": len(plan.cells), "time": in_words(plan.seconds),
            "has_default": any(entry.key == "default" for entry in suite.entries),
            "lacking": suite_lacks(suite),
            "offered": {setting: list(pretrained(setting)) for setting in PRETRAINED if suite.uses(setting)},
        })  # fmt: skip
    context = {
        "release": release,
        "cards": cards,
        "problems": problems,
        "has_random": bool(release.summary["sampled"]),
        "others": [(other, parse(other.taxonomy).children[""]) for other in other_releases(member, release)],
    }
    return render(request, "baselines/suites.html", context)


urlpatterns = [
    path("baselines/", baselines, name="baselines"),
    path("baselines/suites/", suites, name="baseline-suites"),
]
