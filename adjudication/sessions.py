"""Live sessions. All their state is in the database, so a reload or a restart loses nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from adjudication.decisions import record_decision
from adjudication.disputes import count_disputes, labels_in_play, open_disputes
from adjudication.models import AgendaItem, Ballot, Session
from annotation.models import Task
from annotation.progress import tally_tasks
from annotation.schemes import taxonomy_of
from corpus.errors import Conflict, Refused
from corpus.models import Comment, Member
from corpus.sql import locked


def start_session(facilitator: Member, size: int, language: str = "", call_url: str = "") -> Session:
    """A session on up to `size` open disputes, with those between the same labels together."""
    project = facilitator.project
    kinds = [kind for kind in count_disputes(project, tally_tasks(project)) if language in ("", kind[0])]
    with locked(project.pk):
        elsewhere = AgendaItem.objects.filter(session__project=project, session__closed=None).values("task")
        tasks: list[int] = []
        for kind in sorted(kinds, key=lambda kind: (kind[0], labels_in_play(kind[1]), kind[1])):
            if len(tasks) < size:
                free = open_disputes(project, *kind).exclude(pk__in=elsewhere)
                tasks += free.values_list("id", flat=True)[: size - len(tasks)]
        if not tasks:
            raise Refused("No dispute is waiting, apart from those in a session that is still open.")
        session = project.sessions.create(number=project.sessions.count() + 1, call_url=call_url)
        AgendaItem.objects.bulk_create(
            AgendaItem(session=session, task_id=pk, position=at) for at, pk in enumerate(tasks)
        )
        _show(session, 0)
    return session


def current_item(session: Session) -> AgendaItem | None:
    return session.agenda.select_related("task").filter(position=session.position).first()


def _show(session: Session, position: int) -> None:
    session.position = position
    Task.objects.filter(agenda_items__session=session, agenda_items__position=position).update(revealed=True)


def _stir(session: Session) -> None:
    Session.objects.filter(pk=session.pk).update(activity=F("activity") + 1)
    session.refresh_from_db()


def join_session(session: Session, member: Member) -> None:
    if not session.closed and not session.participants.filter(pk=member.pk).exists():
        session.participants.add(member)
        _stir(session)


def cast_ballot(session: Session, member: Member, position: int, poll: int, keys: Sequence[str]) -> None:
    choice = taxonomy_of(member.project).choose(keys, leaves_only=True)
    with locked(session.project_id):
        session.refresh_from_db()
        item = current_item(session)
        if session.closed or not item or (item.position, item.poll) != (position, poll) or item.revealed:
            raise Conflict(_("That re-vote had closed, so yours was not counted."))
        Ballot.objects.update_or_create(item=item, member=member, poll=poll, defaults={"choice": choice})
        _stir(session)


@contextmanager
def _command(session: Session, version: int) -> Iterator[None]:
    with locked(session.project_id):
        session.refresh_from_db()
        if session.closed or session.version != version:
            raise Conflict("Another facilitator has just changed the session. Look again before you act.")
        yield
        session.version += 1
        session.save(update_fields=["version", "position", "closed"])


def _readable_item(session: Session) -> AgendaItem:
    item = current_item(session)
    if not item or item.task.state != Comment.State.READY:
        raise Conflict("There is no comment on screen to act on.")
    return item


def move(session: Session, version: int, step: int) -> None:
    """Going forward without deciding defers the dispute: it stays open for a later session."""
    with _command(session, version):
        _show(session, min(max(session.position + step, 0), session.agenda.count()))


def reveal(session: Session, version: int) -> None:
    with _command(session, version):
        session.agenda.filter(pk=_readable_item(session).pk).update(revealed=True)


def vote_again(session: Session, version: int) -> None:
    with _command(session, version):
        session.agenda.filter(pk=_readable_item(session).pk).update(revealed=False, poll=F("poll") + 1)


def decide(session: Session, version: int, by: Member, keys: Sequence[str] | None, reason: str = "") -> None:
    with _command(session, version):
        record_decision(_readable_item(session), by, keys, reason)
        _show(session, session.position + 1)


def close(session: Session, version: int) -> None:
    with _command(session, version):
        session.closed = timezone.now()
