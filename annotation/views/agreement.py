from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.agreement.report import measure_project
from annotation.progress import tally_tasks
from annotation.schemes import taxonomy_of
from corpus.access import FACILITATORS, project_page
from corpus.models import Member


@project_page(FACILITATORS)
def agreement(request: HttpRequest, member: Member) -> HttpResponse:
    taxonomy = taxonomy_of(member.project)
    report = measure_project(member.project, tally_tasks(member.project))
    others = {(row["language"], row["level"]): row["alpha"] for row in report["with_set_aside"]}
    for row in report["results"]:
        row |= {"commonest": taxonomy.describe(row["commonest"]), "with": others.get((row["language"], row["level"]))}
    return render(request, "annotation/agreement.html", report)


urlpatterns = [path("agreement/", agreement, name="agreement")]
