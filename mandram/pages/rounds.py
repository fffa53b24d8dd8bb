from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation.agreement.report import measure_overall
from annotation.models import Round
from annotation.progress import study_rounds, tally_tasks
from annotation.rounds import pause_round, relabel, start_pilot
from annotation.schemes import taxonomy_of
from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.models import Comment, Member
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
    tallies, rows = tally_tasks(project, with_replaced=True), []
    for round_ in study_rounds(project):
        own = [each for each in tallies if each.round == round_]
        kept = [each for each in own if each.state == Comment.State.READY and (each.finished or not each.replaced)]
        if own or round_.kind == Round.Kind.MAIN:
            size, finished = sum(each.tasks for each in kept), sum(each.tasks for each in kept if each.finished)
            rows.append({"round": round_, "size": size, "finished": finished, "alphas": measure_overall(project, own)})
    return render(request, "annotation/rounds.html", {"rows": rows, "labels": taxonomy_of(project).walk()})


urlpatterns = [path("rounds/", rounds, name="rounds")]
