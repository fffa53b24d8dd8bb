from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation import quality
from annotation.background import summarise_background
from annotation.labellers import change_member, labeller_of
from annotation.quality import work_records
from corpus.access import COORDINATORS, project_page, public_address
from corpus.accounts import add_member, issue_link
from corpus.errors import Refused
from corpus.forms import checked, whole_number
from corpus.models import Member, Role

PAGE = 100


class RoleForm(forms.Form):
    role = forms.ChoiceField(label="Role", choices=Role.choices)


def _list(request: HttpRequest, coordinator: Member, linked: Member | None = None) -> HttpResponse:
    project = coordinator.project
    context: dict[str, object] = {
        "records": work_records(project),
        "roles": Role.choices,
        "background": summarise_background(project),
    }
    if linked:
        context |= {"linked": linked, **public_address(request, issue_link(linked.user, by=coordinator))}
    return render(request, "projects/people.html", context)


@project_page(COORDINATORS)
def people(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method != "POST":
        return _list(request, member)
    role, languages = checked(RoleForm(request.POST))["role"], request.POST.getlist("languages")
    added = add_member(member.project, request.POST.get("alias", ""), role, languages, by=member)
    if added.user and added.user.has_usable_password():
        messages.success(request, f"{added.alias} already has an account, and will find this project on signing in.")
        return redirect("people", member.project.slug)
    return _list(request, member, added)


def _steer(subject: Member, action: str) -> str:
    if action not in quality.ACTIONS:
        raise Refused("That is not something that can be done about someone's work.")
    votes = quality.ACTIONS[action](subject) or 0
    return {
        "set-aside": f"Set aside {votes:,} votes. Those comments go to other people.",
        "bring-back": f"{votes:,} votes count again.",
        "pause": f"{subject.alias} is paused.",
        "resume": f"{subject.alias} is back at work.",
    }[action]


@project_page(COORDINATORS)
def person(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    subject, form = get_object_or_404(member.project.members, pk=pk), request.POST
    if request.method != "POST":
        flags = subject.flags.order_by("-pk")[:20]
        context = {"person": subject, "labeller": labeller_of(subject), "roles": Role.choices, "flags": flags}
        return render(request, "projects/person.html", context)
    if "work" in form:
        messages.success(request, _steer(subject, form.get("work", "")))
        return redirect(request.path)
    if not subject.user:
        raise Refused("Someone known only from a file has no account to change.")
    if "link" in form:
        return _list(request, member, subject)
    role = checked(RoleForm(request.POST))["role"]
    change_member(subject, role, request.POST.getlist("languages"), "active" in request.POST)
    messages.success(request, f"Saved the changes to {subject.alias}.")
    return redirect("projects") if subject == member else redirect("people", member.project.slug)


@project_page(COORDINATORS)
def audit_log(request: HttpRequest, member: Member) -> HttpResponse:
    events = member.project.events.filter(pk__lt=whole_number(request.GET, "before", 10**18 - 1)).order_by("-pk")
    page = list(events[: PAGE + 1])
    context = {"events": page[:PAGE], "before": len(page) > PAGE and page[PAGE - 1].pk}
    return render(request, "projects/log.html", context)


urlpatterns = [
    path("people/", people, name="people"),
    path("people/<int:pk>/", person, name="person"),
    path("log/", audit_log, name="log"),
]
