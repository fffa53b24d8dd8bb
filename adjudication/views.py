from collections import Counter
from typing import Any

from django import forms
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from adjudication import sessions
from adjudication.disputes import count_disputes, current_decisions, labels_in_play, spread
from adjudication.models import Session
from annotation.pad import label_pad
from annotation.progress import tally_tasks
from annotation.schemes import taxonomy_of
from annotation.taxonomy import split
from annotation.views.onboarding import after_consent
from annotation.votes import choices_in, record_exposure
from corpus.access import EVERYONE, FACILITATORS, project_page
from corpus.context import in_context
from corpus.errors import Refused
from corpus.forms import checked, whole_number
from corpus.models import Member


class SessionForm(forms.Form):
    size = forms.IntegerField(label="Number of disputes", min_value=1, max_value=500)
    language = forms.CharField(required=False)
    call_url = forms.URLField(label="Address of the call", required=False, max_length=200, assume_scheme="https")


@project_page(FACILITATORS)
def disputes(request: HttpRequest, member: Member) -> HttpResponse:
    project, taxonomy = member.project, taxonomy_of(member.project)
    if request.method == "POST":
        session = sessions.start_session(member, **checked(SessionForm(request.POST)))
        return redirect("session", project.slug, session.number)
    counts = count_disputes(project, tally_tasks(project))
    languages: Counter[str] = Counter()
    kinds: Counter[tuple[str, ...]] = Counter()
    for (language, pattern), tasks in counts.items():
        languages[language] += tasks
        kinds[tuple(map(taxonomy.describe, labels_in_play(pattern)))] += tasks
    held = project.sessions.annotate(size=Count("agenda")).order_by("-number")
    decided = dict(current_decisions(project).values_list("session").annotate(Count("id")))
    return render(
        request,
        "adjudication/disputes.html",
        {
            "waiting": counts.total(),
            "languages": sorted(languages.items()),
            "kinds": kinds.most_common(8),
            "sessions": [(session, decided.get(session.pk, 0)) for session in held],
        },
    )


def _session(member: Member, number: int) -> Session:
    # A closed session is a record of votes and decisions, which annotators who were not there have not seen.
    visible = Q() if member.facilitates else Q(closed=None) | Q(pk__in=member.sessions.all())
    return get_object_or_404(member.project.sessions.filter(visible), number=number)


def _stage(session: Session, member: Member) -> dict[str, Any]:
    """What this member may see of the session now. Ballots appear only once they are revealed."""
    taxonomy = taxonomy_of(member.project)
    people = session.participants.order_by("alias")
    stage: dict[str, Any] = {"session": session, "size": session.agenda.count(), "people": people}
    item = None if session.closed else sessions.current_item(session)
    if not item:
        decisions = list(session.decisions.filter(current=True).select_related("task__comment").order_by("pk"))
        if member.facilitates:
            record_exposure(member, [decision.task.comment_id for decision in decisions])
            stage["outcomes"] = [(decision, taxonomy.describe(decision.choice)) for decision in decisions]
        return stage | {"decided": len(decisions)}
    comment = in_context([item.task.comment_id], member.project.scheme.span)
    if not comment:
        return stage | {"item": item}
    record_exposure(member, [item.task.comment_id])
    ballots = dict(item.ballots.filter(poll=item.poll).values_list("member", "choice"))
    votes = choices_in(item.task.pattern)
    decision = item.task.decisions.filter(current=True).first()
    return stage | {
        "item": item,
        "comment": comment[0],
        "votes": spread(taxonomy, votes),
        "in_play": [
            taxonomy.labels[key].translated(get_language())
            for key in sorted({key for vote in votes for key in split(vote)})
        ],
        "notes": sorted(item.task.votes.filter(standing="counted", unsure=True).values_list("note", flat=True)),
        "pad": label_pad(taxonomy),
        "cast": len(ballots),
        "mine": split(ballots.get(member.pk, "")),
        "ballots": spread(taxonomy, list(ballots.values())) if item.revealed else None,
        "decision": decision and (taxonomy.describe(decision.choice, get_language()) or _("No agreement")),
    }


@project_page(EVERYONE)
@after_consent
def session_page(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    session = _session(member, number)
    if request.GET.get("seen") == f"{session.version}.{session.activity}":
        return HttpResponse(status=204)
    sessions.join_session(session, member)
    template = "stage" if "seen" in request.GET else "session"
    return render(request, f"adjudication/{template}.html", _stage(session, member))


@require_POST
@project_page(EVERYONE)
@after_consent
def ballot(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    session, form = _session(member, number), request.POST
    sessions.cast_ballot(
        session, member, whole_number(form, "position"), whole_number(form, "poll"), form.getlist("labels")
    )
    return render(request, "adjudication/stage.html", _stage(session, member))


@require_POST
@project_page(FACILITATORS)
@after_consent
def command(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    session, form = _session(member, number), request.POST
    version = whole_number(form, "version")
    match form.get("command"):
        case "decide":
            sessions.decide(session, version, member, form.getlist("labels"), form.get("reason", ""))
        case "no-agreement":
            sessions.decide(session, version, member, None, form.get("reason", ""))
        case "next" | "back" as direction:
            sessions.move(session, version, 1 if direction == "next" else -1)
        case "reveal":
            sessions.reveal(session, version)
        case "again":
            sessions.vote_again(session, version)
        case "close":
            sessions.close(session, version)
        case _:
            raise Refused("That is not a session command.")
    return render(request, "adjudication/stage.html", _stage(session, member))


urlpatterns = [
    path("disputes/", disputes, name="disputes"),
    path("sessions/<int:number>/", session_page, name="session"),
    path("sessions/<int:number>/ballot/", ballot, name="session-ballot"),
    path("sessions/<int:number>/command/", command, name="session-command"),
]
