"""A coordinator's pages for following and steering the work."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.progress import add_pace, labelling_progress, tally_tasks
from annotation.quality import hours_by_day
from annotation.rounds import change_labelling
from corpus.access import COORDINATORS, project_page
from corpus.forms import checked
from corpus.models import Member
from corpus.spreadsheets import csv_lines


@project_page(COORDINATORS)
def progress(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    rows = labelling_progress(project, tally_tasks(project))
    add_pace(project, rows)
    return render(request, "annotation/progress.html", {"rows": rows, "paused": project.rounds.filter(paused=True)})


class SettingsForm(forms.Form):
    annotators = forms.IntegerField(label="Annotators for each comment")
    daily_limit = forms.IntegerField(label="Daily limit", min_value=1, max_value=10**9)
    span = forms.IntegerField(label="Comments shown before and after", min_value=1, max_value=10)
    support_url = forms.URLField(label="Support link", max_length=200, assume_scheme="https")


@project_page(COORDINATORS)
def labelling_settings(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method != "POST":
        return render(request, "annotation/settings.html")
    change_labelling(project, **checked(SettingsForm(request.POST)))
    messages.success(request, "Saved.")
    return redirect(request.path)


@project_page(COORDINATORS)
def hours(request: HttpRequest, member: Member) -> HttpResponse:
    lines = csv_lines(["alias", "date", "votes", "active_hours"], hours_by_day(member.project))
    headers = {"Content-Disposition": f'attachment; filename="{member.project.slug}-hours.csv"'}
    return HttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


urlpatterns = [
    path("progress/", progress, name="progress"),
    path("settings/", labelling_settings, name="settings"),
    path("people/hours.csv", hours, name="hours"),
]
