from statistics import stdev

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from annotation.schemes import parse
from baselines.runs import MODEL_NAMES, latest_run, result_rows, start_suite
from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.jobs import job_status
from corpus.models import Member
from releases.freezing import latest_release
from releases.views import release_of


@project_page(COORDINATORS)
def baselines(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    chosen = "release" in request.GET
    release = release_of(member, whole_number(request.GET, "release")) if chosen else latest_release(project)
    if not release:
        return render(request, "baselines/table.html")
    if request.method == "POST":
        start_suite(release)
        return redirect(f"{reverse('baselines', args=[project.slug])}?release={release.version}")
    job, labels = latest_run(release), parse(release.taxonomy).labels
    rows = result_rows(job) if job else []
    for row in rows:
        row |= {"name": MODEL_NAMES[row["model"]], "spread": stdev(row["fold_macro_f1"])}
        for scores in row["per_class"]:
            scores["name"] = labels[scores["key"]].name
    versions = project.releases.filter(ready=True).order_by("version").values_list("version", flat=True)
    context = {"release": release, "rows": rows, "versions": versions} | (job_status(job) if job else {})
    return render(request, "baselines/table.html", context)


urlpatterns = [path("baselines/", baselines, name="baselines")]
