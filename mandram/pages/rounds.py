from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation.agreement.report import round_progress
from annotation.models import Round
from annotation.rounds import pause_round, relabel, start_pilot
from annotation.schemes import taxonomy_of
from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.models import Member
from mandram.revising import tasks_to_relabel


@project_page(COORDINATORS)
def rounds(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, request.POST
    if request.method == "POST":
        if "size" in form:
            pilot = start_pilot(project, whole_number(form, "size"))
            messages.success(request, f"{pilot.name} is open. The main round is paused until you resume it.")
        elif "scope" in form:
            again = relabel(project, tasks_to_relabel(project, form.get("scope", "")).values_list("comment", flat=True))
            messages.success(request, f"{again.name} is open, and comes before the main round.")
        else:
            chosen = get_object_or_404(project.rounds, pk=whole_number(form, "round"), kind__in=Round.ROUTED)
            pause_round(chosen, "pause" in form)
        return redirect(request.path)
    return render(
        request, "annotation/rounds.html", {"rows": round_progress(project), "labels": taxonomy_of(project).walk()}
    )


urlpatterns = [path("rounds/", rounds, name="rounds")]
