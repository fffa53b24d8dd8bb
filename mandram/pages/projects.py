import re

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.schemes import create_project
from annotation.taxonomy import Taxonomy, from_file, from_names, presets
from corpus.access import may_create_projects, signed_in
from corpus.accounts import add_member
from corpus.errors import Refused
from corpus.forms import checked
from corpus.models import Role

OFFERED_LANGUAGES = ["en", "ta", "ta-en", "es", "hi", "hi-en", "ml", "ml-en"]


class ProjectForm(forms.Form):
    name = forms.CharField(label="Name")
    taxonomy = forms.CharField(label="Labels")
    labels = forms.CharField(required=False)
    other_languages = forms.CharField(required=False)
    annotators = forms.IntegerField(label="Annotators for each comment")


def projects(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    memberships = list(user.memberships.filter(active=True).select_related("project").order_by("project__name"))
    may_create = may_create_projects(user)
    if len(memberships) == 1 and not may_create:
        return redirect("overview", memberships[0].project.slug)
    if may_create and not memberships:
        return redirect("new-project")
    return render(request, "projects/list.html", {"memberships": memberships, "may_create": may_create})


def _taxonomy(request: HttpRequest, chosen: str, labels: str) -> Taxonomy:
    if chosen in presets():
        return presets()[chosen]
    if chosen == "file" and (file := request.FILES.get("file")):
        return from_file(file.read(1_000_000))
    if chosen == "file":
        raise Refused("Choose the taxonomy file.")
    return from_names(re.split(r"[,\n]", labels))


def new_project(request: HttpRequest) -> HttpResponse:
    user, error = signed_in(request), ""
    if not may_create_projects(user):
        raise PermissionDenied
    ticked = request.POST.getlist("languages")
    if request.method == "POST":
        try:
            form = checked(ProjectForm(request.POST))
            taxonomy = _taxonomy(request, form["taxonomy"], form["labels"])
            languages = [*ticked, *form["other_languages"].replace(",", " ").split()]
            project = create_project(form["name"], taxonomy, languages, form["annotators"])
        except Refused as refusal:
            error = str(refusal)
        else:
            add_member(project, user.username, Role.COORDINATOR)
            return redirect("overview", project.slug)
    typed = request.POST or {"taxonomy": "homotransphobia", "annotators": 3}
    offered = sorted(presets().items(), key=lambda preset: -len(preset[1].levels))
    context = {"presets": offered, "languages": OFFERED_LANGUAGES, "ticked": ticked, "typed": typed, "error": error}
    return render(request, "projects/new.html", context, status=400 if error else 200)


urlpatterns = [path("", projects, name="projects"), path("new/", new_project, name="new-project")]
