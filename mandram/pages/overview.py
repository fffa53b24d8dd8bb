"""A project's home, which says where the study stands and what to do next; and the page of a running job."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django_htmx.http import HttpResponseClientRefresh

from adjudication.disputes import count_disputes, current_decisions
from annotation.agreement.report import measure_overall
from annotation.labellers import labeller_of, votes_today
from annotation.progress import labelling_progress, tally_tasks
from annotation.routing import routable
from annotation.spare import labellers
from baselines.runs import latest_run, result_rows
from corpus.access import COORDINATORS, EVERYONE, project_page
from corpus.jobs import job_status
from corpus.listing import count_states, held_comments
from corpus.models import Comment, Job, Member, Project
from mandram.middleware import use_english
from releases.files import count_unsettled
from releases.freezing import latest_release

# Kinds of job that show their progress where their results will be.
OWN_PAGES = {"baseline": "baselines", "steer": "steering", "suspects": "suspects", "curves": "curves"}


def _standing(project: Project) -> dict[str, Any]:
    tallies, states, release = tally_tasks(project), count_states(project), latest_release(project)
    progress = labelling_progress(project, tallies)
    unfinished = {each.round for each in tallies if not each.finished and routable(each.state, each.language)}
    run = release and latest_run(release)
    agreement = measure_overall(project, tallies)
    return {
        "comments": states["ready"] + states["held"],
        "held": held_comments(project).count(),
        "people": labellers(project).count(),
        **{count: sum(getattr(row, count) for row in progress) for count in ("votes", "required", "stuck")},
        "settled": sum(each.tasks for each in tallies if each.finished and each.state == Comment.State.READY),
        "alphas": [row for row in agreement if row["alpha"] is not None],
        "disputes": count_disputes(project, tallies).total(),
        "decided": current_decisions(project).count(),
        "waiting": any(each.paused for each in unfinished) and all(each.paused for each in unfinished),
        "release": release,
        "scores": sorted(row["macro_f1"] for row in result_rows(run) if row["model"] == "default") if run else [],
        "jobs": project.jobs.filter(state__in=Job.OPEN).exclude(kind__in=["purge", "steer"]),
    }


def _next_step(project: Project, now: dict[str, Any]) -> str:
    release = now["release"]
    outdated = not release or (
        now["settled"] != release.summary["items"] + count_unsettled(release)
        or current_decisions(project).filter(created__gt=release.created).exists()
    )
    steps = {
        "import": not now["comments"],
        "invite": now["required"] and now["people"] < project.annotators,
        "resume": now["waiting"],
        "unstick": now["stuck"],
        "settle": now["disputes"],
        "review": now["held"],
        "label": now["votes"] < now["required"],
        "release": now["settled"] and outdated,
        "train": release and not now["scores"],
        "sort": not release,
    }
    return next((step for step, due in steps.items() if due), "done")


@project_page(EVERYONE)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    context: dict[str, Any] = {"sessions": project.sessions.filter(closed=None)}
    if not member.coordinates:
        labeller = labeller_of(member)
        return render(
            request, "projects/welcome.html", context | {"labeller": labeller, "today": votes_today(labeller)}
        )
    use_english(request)
    now = _standing(project)
    return render(request, "projects/overview.html", context | now | {"step": _next_step(project, now)})


@project_page(COORDINATORS)
def job_page(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    job = get_object_or_404(member.project.jobs, pk=pk)
    status, slug = job_status(job), member.project.slug
    if "HX-Request" in request.headers:
        return render(request, "jobs/progress.html", status) if job.is_open else HttpResponseClientRefresh()
    if job.kind in OWN_PAGES:
        return redirect(OWN_PAGES[job.kind], slug)
    if job.kind == "release" and job.state == Job.State.DONE:
        return redirect("release", slug, job.result["version"])
    request.section = "releases" if job.kind == "release" else "imports"  # type: ignore[attr-defined]
    return render(request, f"jobs/{job.kind}.html", status)


urlpatterns = [path("", overview, name="overview"), path("jobs/<int:pk>/", job_page, name="job")]
