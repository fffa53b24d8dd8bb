"""The facilitators' pages around sessions: what is in dispute, and what has been decided."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone

from adjudication import decisions
from adjudication.agenda import Choice, is_severe
from adjudication.consensus import FOR_IMPORTED
from adjudication.disputes import change_consensus, count_disputes, current_decisions
from adjudication.models import Decision, Session
from adjudication.sessions import start_session
from adjudication.stage import with_outcomes
from annotation.models import Vote
from annotation.patterns import choices_in
from annotation.progress import tally_tasks
from annotation.schemes import taxonomy_of
from annotation.votes import record_exposure
from annotation.withdrawn import without_withdrawn
from corpus.access import COORDINATORS, FACILITATORS, project_page
from corpus.forms import checked, whole_number
from corpus.models import Member

PAGE = 30


class SessionForm(forms.Form):
    size = forms.IntegerField(label="Number of disputes", min_value=1, max_value=500)
    language = forms.CharField(required=False)
    labels = forms.CharField(required=False)
    severe = forms.BooleanField(required=False)
    unsure = forms.BooleanField(required=False)
    show_names = forms.BooleanField(required=False)
    hours = forms.IntegerField(label="Hours to vote in", min_value=1, max_value=24 * 60, required=False)
    call_url = forms.URLField(label="Address of the call", required=False, max_length=200, assume_scheme="https")


def open_session(member: Member, labels: str, hours: int | None = None, **asked: Any) -> Session:
    """Takes the fields of `SessionForm`."""
    settings = {name: asked.pop(name) for name in ("call_url", "show_names") if name in asked}
    deadline = timezone.now() + timedelta(hours=hours) if hours else None
    return start_session(member, Choice(labels=choices_in(labels), **asked), deadline=deadline, **settings)


@project_page(FACILITATORS)
def disputes(request: HttpRequest, member: Member) -> HttpResponse:
    project, taxonomy = member.project, taxonomy_of(member.project)
    if request.method == "POST":
        return redirect("session", project.slug, open_session(member, **checked(SessionForm(request.POST))).number)
    counts = count_disputes(project, tally_tasks(project))
    languages, pairs = Counter[str](), Counter[tuple[str, ...]]()
    for kind, tasks in counts.items():
        languages[kind.language] += tasks
        for at, first in enumerate(kind.labels):
            pairs.update({(first, second): tasks for second in kind.labels[at + 1 :]})
    decided = dict(current_decisions(project).values_list("session").annotate(Count("id")))
    held = project.sessions.annotate(size=Count("agenda")).order_by("-number")
    context = {
        "waiting": counts.total(),
        "severe": sum(tasks for kind, tasks in counts.items() if is_severe(taxonomy, kind)),
        "doubts": Vote.objects.filter(unsure=True, standing="counted", task__round__project=project).exists(),
        "languages": sorted(languages.items()),
        "pairs": [("|".join(pair), list(map(taxonomy.describe, pair)), tasks) for pair, tasks in pairs.most_common(12)],
        "sessions": [(session, decided.get(session.pk, 0)) for session in held],
    }
    return render(request, "adjudication/disputes.html", context)


@project_page(FACILITATORS)
def decision_list(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, taxonomy = member.project, request.POST, taxonomy_of(member.project)
    every = decisions.readable(Decision.objects.filter(session__project=project))
    if request.method == "POST":
        decision = get_object_or_404(every, pk=whole_number(form, "decision"))
        if "reopen" in form:
            decisions.reopen_decision(decision, member)
            messages.success(request, "It is a dispute again. The decision stays in its history.")
        elif "example" in form:
            if not member.coordinates:
                raise PermissionDenied
            decisions.add_to_guidelines(decision)
            messages.success(request, "It is now an example of its label, in a new version of the guidelines.")
        else:
            decisions.mark_decision(decision, form.get("mark", ""))
        return redirect(request.get_full_path())
    if request.GET.get("mark") in Decision.Mark.values:
        every = every.filter(mark=request.GET["mark"], current=True)
    start = whole_number(request.GET, "from", 0)
    page = list(every.select_related("reopened_by").order_by("-pk")[start : start + PAGE + 1])
    record_exposure(member, [each.task.comment_id for each in page[:PAGE]])
    rows = with_outcomes(taxonomy, page[:PAGE], without_withdrawn(member.project))
    return render(request, "adjudication/decisions.html", {"rows": rows, "older": len(page) > PAGE and start + PAGE})


class RuleForm(forms.Form):
    agreeing = forms.IntegerField(label="Agreeing votes", min_value=0)
    imported_rule = forms.ChoiceField(label="Imported votes", choices=list(FOR_IMPORTED.items()))


@project_page(COORDINATORS)
def consensus(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        asked = change_consensus(project, **checked(RuleForm(request.POST)))
        messages.success(request, "Saved." + f" {asked:,} split comments go to another annotator." * bool(asked))
        return redirect(request.path)
    return render(
        request, "adjudication/consensus.html", {"counts": range(2, project.annotators + 1), "rules": FOR_IMPORTED}
    )


urlpatterns = [
    path("disputes/", disputes, name="disputes"),
    path("decisions/", decision_list, name="decisions"),
    path("consensus/", consensus, name="consensus"),
]
