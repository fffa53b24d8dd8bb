from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from adjudication.disputes import current_decisions
from annotation.schemes import parse, taxonomy_of
from annotation.votes import record_exposure
from baselines.steering import queue
from baselines.steering.curves import chart_of
from baselines.steering.studying import latest_study, start_study
from baselines.steering.suspects import review_suspects, suspects_of
from baselines.views.training import chosen_release
from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.jobs import job_status
from corpus.models import Job, Member
from releases.models import Release

PAGE = 30


@project_page(COORDINATORS)
def steering_page(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, request.POST
    if request.method == "POST":
        changes: dict[str, Any] = {"on": "off" not in form, "random_percent": whole_number(form, "random_percent")}
        queue.steer(project, **changes, **{name: form.get(name, "") for name in ("keywords", "level")})
        return redirect(request.path)
    taxonomy, report = taxonomy_of(project), queue.latest_report(project)
    for row in (row for language in report.get("languages", ()) for row in language["classes"]):
        row["name"] = taxonomy.labels[row["label"]].name if row["label"] in taxonomy.labels else row["label"]
    steering = queue.steering_of(project)
    context: dict[str, Any] = {"steering": steering, "report": report, "levels": taxonomy.levels}
    if job := project.jobs.filter(kind="steer").order_by("pk").last():
        context |= job_status(job)
    paused = steering.on and project.rounds.filter(kind="main", paused=True).exists()
    return render(request, "steering/queue.html", context | {"warning": queue.WARNING, "paused": paused})


def _study(release: Release | None, kind: str) -> tuple[Job | None, dict[str, Any]]:
    """The job, if it is done, and what both pages show around it."""
    job = release and latest_study(release, kind)
    context = {"release": release, **(job_status(job) if job else {})}
    return job if job and job.state == Job.State.DONE else None, context


@project_page(COORDINATORS)
def suspects_page(request: HttpRequest, member: Member) -> HttpResponse:
    release, form = chosen_release(request, member), request.POST
    job, context = _study(release, "suspects")
    if release and job and "size" in form:
        session = review_suspects(member, job, whole_number(form, "size"))
        messages.success(request, "Decisions made here go into the next release.")
        return redirect("session", member.project.slug, session.number)
    if release and request.method == "POST":
        start_study(release, "suspects", form.get("level", ""))
        return redirect(f"{request.path}?release={release.version}")
    if release and job:
        ranked, taxonomy = suspects_of(job).select_related("comment"), parse(release.taxonomy)
        page = list(ranked.filter(pk__gt=whole_number(request.GET, "after", 0))[: PAGE + 1])
        comments = [each.comment_id for each in page[:PAGE]]
        record_exposure(member, comments)
        since = current_decisions(member.project).filter(task__comment__in=comments)
        decided = {
            comment: taxonomy_of(member.project).describe(choice) or "No agreement"
            for comment, choice in since.values_list("task__comment", "choice")
        }
        context["rows"] = [
            (each, taxonomy.describe(each.label), taxonomy.describe(each.likelier), decided.get(each.comment_id))
            for each in page[:PAGE]
        ]
        context["after"] = len(page) > PAGE and page[PAGE - 1].pk
    return render(request, "steering/suspects.html", context)


@project_page(COORDINATORS)
def curves_page(request: HttpRequest, member: Member) -> HttpResponse:
    release = chosen_release(request, member)
    if release and request.method == "POST":
        start_study(release, "curves", request.POST.get("level", ""))
        return redirect(f"{request.path}?release={release.version}")
    job, context = _study(release, "curves")
    if release and job:
        labels = parse(release.taxonomy).labels
        context["curves"] = [
            curve | {"name": labels[curve["label"]].name, "chart": chart_of(curve)} for curve in job.result["results"]
        ]
    return render(request, "steering/curves.html", context)


urlpatterns = [
    path("steering/", steering_page, name="steering"),
    path("suspects/", suspects_page, name="suspects"),
    path("curves/", curves_page, name="curves"),
]
