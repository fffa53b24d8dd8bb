from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation import routing
from annotation.agreement.report import measure_project
from annotation.labellers import record_consent
from annotation.pad import label_pad
from annotation.progress import labelling_progress, tally_tasks
from annotation.schemes import taxonomy_of
from corpus.access import COORDINATORS, EVERYONE, FACILITATORS, View, project_page
from corpus.models import Member
from corpus.sql import locked


def after_consent(view: View) -> View:
    """Puts the content warning in front of a page that shows comments, until it has been accepted."""

    @wraps(view)
    def page(request: HttpRequest, member: Member, **kwargs: Any) -> HttpResponseBase:
        if member.consented:
            return view(request, member, **kwargs)
        if "consent" in request.POST:
            record_consent(member)
            return redirect(request.path)
        return render(request, "annotation/consent.html")

    return page


@project_page(EVERYONE)
@after_consent
def label(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "annotation/label.html", {"pad": label_pad(taxonomy_of(member.project))})


@require_POST
@project_page(EVERYONE)
def stop(request: HttpRequest, member: Member) -> HttpResponse:
    with locked(member.project_id):
        routing.give_back_all(member)
    return redirect("overview", member.project.slug)


@project_page(EVERYONE)
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "annotation/guidelines.html", {"pad": label_pad(taxonomy_of(member.project))})


@project_page(COORDINATORS)
def progress(request: HttpRequest, member: Member) -> HttpResponse:
    rows = labelling_progress(member.project, tally_tasks(member.project))
    return render(request, "annotation/progress.html", {"rows": rows})


@project_page(FACILITATORS)
def agreement(request: HttpRequest, member: Member) -> HttpResponse:
    taxonomy = taxonomy_of(member.project)
    report = measure_project(member.project, tally_tasks(member.project))
    for row in report["results"]:
        row["commonest"] = taxonomy.describe(row["commonest"])
    return render(request, "annotation/agreement.html", report)


urlpatterns = [
    path("label/", label, name="label"),
    path("label/stop/", stop, name="stop"),
    path("guidelines/", guidelines, name="guidelines"),
    path("progress/", progress, name="progress"),
    path("agreement/", agreement, name="agreement"),
]
