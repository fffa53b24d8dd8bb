"""A coordinator's pages for what annotators are told: guidelines, and examples with known answers."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation.examples import add_example, remove_example
from annotation.guidelines import as_html, current_guideline, publish
from annotation.pad import label_pad
from annotation.rounds import change_labelling
from annotation.schemes import taxonomy_of
from annotation.taxonomy import split
from corpus.access import COORDINATORS, project_page
from corpus.errors import Refused
from corpus.forms import checked, whole_number
from corpus.models import ALL, Member


@project_page(COORDINATORS)
def edit_guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, error = member.project, request.POST, ""
    current, languages = current_guideline(project), member.project.languages or [ALL]
    text, glossary = current.text, {code: current.glossary.get(code, "") for code in languages}
    if request.method == "POST":
        text, glossary = form.get("text", ""), {code: form.get(f"glossary-{code}", "") for code in languages}
    if "publish" in form:
        try:
            published = publish(project, whole_number(form, "version"), form.get("change", ""), text, glossary)
        except Refused as refusal:
            error = str(refusal)
        else:
            messages.success(request, f"The guidelines are at version {published.version}.")
            return redirect("guidelines", project.slug)
    context = {
        "text": text,
        "glossary": glossary.items(),
        "version": form.get("version", current.version),
        "preview": "preview" in form and as_html(text),
        "error": error,
    }
    return render(request, "annotation/edit_guidelines.html", context, status=400 if error else 200)


class TrainingForm(forms.Form):
    pass_mark = forms.IntegerField(label="Pass mark", min_value=0, max_value=100)
    gold_every = forms.IntegerField(label="Gold rate", min_value=2, max_value=1000)


@project_page(COORDINATORS)
def examples(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, taxonomy = member.project, request.POST, taxonomy_of(member.project)
    pk = whole_number(request.GET, "comment", 0)
    comment = get_object_or_404(project.comments, pk=pk) if pk else None
    if request.method == "POST":
        if "remove" in form:
            remove_example(get_object_or_404(project.examples, pk=whole_number(form, "remove")))
        elif "pass_mark" in form:
            change_labelling(project, **checked(TrainingForm(form)))
            messages.success(request, "Saved.")
        else:
            written = {"text": form.get("text", ""), "language": form.get("language", "")}
            add_example(
                project, form.get("use", ""), form.getlist("labels"), form.get("explanation", ""), comment, **written
            )
        return redirect(request.path)
    listed = project.examples.select_related("comment").order_by("-use", "pk")
    context = {
        "examples": [(example, taxonomy.describe(example.choice)) for example in listed],
        "comment": comment,
        "mine": split(request.GET.get("answer", "")),
        "pad": label_pad(taxonomy),
    }
    return render(request, "annotation/examples.html", context)


urlpatterns = [
    path("guidelines/edit/", edit_guidelines, name="edit-guidelines"),
    path("examples/", examples, name="examples"),
]
