from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import content_disposition_header

from adjudication.disputes import count_disputes
from annotation.progress import tally_tasks
from annotation.schemes import parse
from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.listing import held_comments
from corpus.models import Comment, Member
from releases.files import amendments, stream_zip
from releases.freezing import start_freeze
from releases.models import Release


def release_of(member: Member, version: int) -> Release:
    return get_object_or_404(member.project.releases, version=version, ready=True)


@project_page(COORDINATORS)
def releases(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        form = request.POST
        job = start_freeze(project, whole_number(form, "folds", 5), whole_number(form, "seed", 0), "rewordings" in form)
        return redirect("job", project.slug, job.pk)
    tallies = tally_tasks(project)
    ready = [each for each in tallies if each.state == Comment.State.READY]
    context = {
        "releases": project.releases.filter(ready=True).order_by("-version"),
        "finished": sum(each.tasks for each in ready if each.finished),
        "unfinished": sum(each.tasks for each in ready if not each.finished),
        "disputes": count_disputes(project, tallies).total(),
        "held": held_comments(project).count(),
    }
    return render(request, "releases/list.html", context)


@project_page(COORDINATORS)
def release_page(request: HttpRequest, member: Member, version: int) -> HttpResponse:
    release = release_of(member, version)
    labels = parse(release.taxonomy).labels
    for level in release.summary["levels"]:
        for row in level["classes"]:
            row |= {"name": labels[row["label"]].name, "total": sum(row["folds"])}
    context = {"release": release, "folds": range(release.folds), "amendments": len(amendments(release))}
    return render(request, "releases/release.html", context)


@project_page(COORDINATORS)
def download(request: HttpRequest, member: Member, version: int) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{member.project.slug}-v{version}.zip")
    content = stream_zip(release_of(member, version))
    return StreamingHttpResponse(content, content_type="application/zip", headers={"Content-Disposition": disposition})


urlpatterns = [
    path("releases/", releases, name="releases"),
    path("releases/<int:version>/", release_page, name="release"),
    path("releases/<int:version>/download/", download, name="download"),
]
