from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST

from adjudication import sessions
from adjudication.minutes import write_minutes
from adjudication.models import Session
from adjudication.stage import stage_for, state_of
from annotation.views.onboarding import after_consent
from corpus.access import EVERYONE, FACILITATORS, project_page
from corpus.forms import whole_number
from corpus.models import Member


def _session(member: Member, number: int) -> Session:
    # A closed session is a record of votes and decisions, which annotators who were not there have not seen.
    visible = Q() if member.facilitates else Q(closed=None) | Q(pk__in=member.sessions.all())
    return get_object_or_404(member.project.sessions.filter(visible), number=number)


def _stage(request: HttpRequest, session: Session, member: Member, position: int = 0) -> HttpResponse:
    return render(request, "adjudication/stage.html", stage_for(session, member, position))


@project_page(EVERYONE)
@after_consent
def session_page(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    session, position = _session(member, number), whole_number(request.GET, "position", 0)
    if request.GET.get("seen") == state_of(session, member):
        return HttpResponse(status=204)
    if "seen" in request.GET:
        return _stage(request, session, member, position)
    sessions.join_session(session, member)
    return render(request, "adjudication/session.html", stage_for(session, member, position))


@require_POST
@project_page(EVERYONE)
@after_consent
def contribute(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    session, form = _session(member, number), request.POST
    position = whole_number(form, "position")
    sessions.join_session(session, member)
    if "remark" in form:
        sessions.add_remark(session, member, position, form.get("remark", ""))
    else:
        sessions.cast_ballot(session, member, position, whole_number(form, "poll"), form.getlist("labels"))
    return _stage(request, session, member, position)


@require_POST
@project_page(FACILITATORS)
@after_consent
def command(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    session, form = _session(member, number), request.POST
    decision = form.getlist("labels"), form.get("reason", ""), form.get("mark", "")
    sessions.obey(session, member, form.get("command", ""), whole_number(form, "version"), *decision)
    return _stage(request, session, member)


def minutes_response(session: Session, member: Member) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{member.project.slug}-session-{session.number}.md"'}
    return HttpResponse(write_minutes(session, member), "text/markdown; charset=utf-8", headers=headers)


@project_page(FACILITATORS)
def minutes(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    return minutes_response(_session(member, number), member)


urlpatterns = [
    path("sessions/<int:number>/", session_page, name="session"),
    path("sessions/<int:number>/contribute/", contribute, name="session-contribute"),
    path("sessions/<int:number>/command/", command, name="session-command"),
    path("sessions/<int:number>/minutes.md", minutes, name="minutes"),
]
