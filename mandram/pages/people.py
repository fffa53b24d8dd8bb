from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation.labellers import change_member
from annotation.models import Vote
from corpus.access import COORDINATORS, project_page
from corpus.accounts import add_member, issue_link
from corpus.forms import checked
from corpus.models import Member, Role


class RoleForm(forms.Form):
    role = forms.ChoiceField(label="Role", choices=Role.choices)


def _list(request: HttpRequest, coordinator: Member, linked: Member | None = None) -> HttpResponse:
    project = coordinator.project
    votes = Vote.objects.filter(member__project=project, standing="counted").values_list("member").annotate(Count("id"))
    counts, people = dict(votes), project.members.select_related("user").order_by("-active", "pk")
    context = {"people": [(person, counts.get(person.pk, 0)) for person in people], "roles": Role.choices}
    if linked:
        base = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        local = request.get_host().startswith(("127.", "localhost", "[::1]")) and not settings.PUBLIC_URL
        context |= {"linked": linked, "link": base + issue_link(linked.user, by=coordinator), "local": local}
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


@project_page(COORDINATORS)
def person(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    subject = get_object_or_404(member.project.members, pk=pk, user__isnull=False)
    if request.method != "POST":
        return render(request, "projects/person.html", {"person": subject, "roles": Role.choices})
    if "link" in request.POST:
        return _list(request, member, subject)
    role = checked(RoleForm(request.POST))["role"]
    change_member(subject, role, request.POST.getlist("languages"), "active" in request.POST)
    messages.success(request, f"Saved the changes to {subject.alias}.")
    return redirect("projects") if subject == member else redirect("people", member.project.slug)


urlpatterns = [path("people/", people, name="people"), path("people/<int:pk>/", person, name="person")]
