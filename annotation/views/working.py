"""An annotator's own pages."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotation import routing
from annotation.background import QUESTIONS
from annotation.guidelines import as_shown, current_guideline, glossary_terms
from annotation.labellers import labeller_of, leave_project
from annotation.models import Exposure, Labeller
from annotation.pad import label_pad
from annotation.schemes import parse, taxonomy_of
from annotation.views.onboarding import after_consent, next_lesson
from annotation.votes import COUNTED
from annotation.withdrawn import without_withdrawn
from corpus.access import EVERYONE, project_page
from corpus.forms import checked, whole_number
from corpus.models import Comment, Member
from corpus.sql import locked

PAGE = 30


@project_page(EVERYONE)
@after_consent
def label(request: HttpRequest, member: Member) -> HttpResponse:
    project, labeller = member.project, labeller_of(member)
    if lesson := next_lesson(member, labeller):
        return redirect(lesson, project.slug)
    guideline = as_shown(current_guideline(project), without_withdrawn(project))
    glossary = {code: glossary_terms(lines) for code, lines in guideline.glossary.items()}
    context = {"pad": label_pad(parse(guideline.definition)), "labeller": labeller, "glossary": glossary}
    return render(request, "annotation/label.html", context)


@require_POST
@project_page(EVERYONE)
def stop(request: HttpRequest, member: Member) -> HttpResponse:
    with locked(member.project_id):
        routing.give_back_all(member)
    return redirect("overview", member.project.slug)


@project_page(EVERYONE)
def own_votes(request: HttpRequest, member: Member) -> HttpResponse:
    taxonomy, start = taxonomy_of(member.project), whole_number(request.GET, "from", 0)
    votes = member.votes.filter(standing=COUNTED, task__state=Comment.State.READY, task__replaced=False).select_related(
        "task__comment"
    )
    if "unsure" in request.GET:
        votes = votes.filter(unsure=True)
    page = list(votes.order_by("-created")[start : start + PAGE + 1])
    seen = Exposure.objects.filter(member=member, comment__group__in=[vote.task.comment.group for vote in page])
    groups = set(seen.values_list("comment__group", flat=True))
    rows = [
        (vote, taxonomy.describe(vote.choice, get_language()), vote.task.revealed or vote.task.comment.group in groups)
        for vote in page[:PAGE]
    ]
    context = {"rows": rows, "older": start + PAGE if len(page) > PAGE else None, "blur": labeller_of(member).blur}
    return render(request, "annotation/votes.html", context)


class PreferencesForm(forms.Form):
    own_limit = forms.IntegerField(label=_("My daily limit"), min_value=1, max_value=10**9, required=False)
    break_minutes = forms.IntegerField(label=_("Remind me to take a break"), min_value=0, max_value=240)
    blur = forms.BooleanField(required=False)


@project_page(EVERYONE)
def preferences(request: HttpRequest, member: Member) -> HttpResponse:
    labeller = labeller_of(member)
    if "leave" in request.POST:
        leave_project(member)
        messages.success(request, _("You have left the project. Thank you for your work."))
        return redirect("projects")
    if request.method == "POST":
        answers = {
            name: request.POST[name]
            for name, (_question, options) in QUESTIONS.items()
            if request.POST.get(name) in options
        }
        Labeller.objects.filter(member=member).update(**checked(PreferencesForm(request.POST)), background=answers)
        with locked(member.project_id):
            routing.give_back_all(member)
        messages.success(request, _("Saved."))
        return redirect(request.path)
    questions = [(name, *asked, labeller.background.get(name)) for name, asked in QUESTIONS.items()]
    return render(request, "annotation/preferences.html", {"labeller": labeller, "questions": questions})


urlpatterns = [
    path("label/", label, name="label"),
    path("label/stop/", stop, name="stop"),
    path("votes/", own_votes, name="own-votes"),
    path("preferences/", preferences, name="preferences"),
]
