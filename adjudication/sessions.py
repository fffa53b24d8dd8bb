"""Live sessions. All their state is in the database, so a reload or a restart loses nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from adjudication.agenda import Choice, choose_tasks
from adjudication.decisions import record_decision, similar_decisions
from adjudication.models import AgendaItem, Ballot, Session
from annotation.models import Task
from annotation.schemes import taxonomy_of
from corpus.errors import Conflict, Refused
from corpus.forms import written_note
from corpus.models import Comment, Member, Project
from corpus.sql import locked


def start_session(facilitator: Member, wanted: Choice, **settings: Any) -> Session:
    """`settings` are the session's `call_url`, `show_names` and `deadline`."""
    project = facilitator.project
    with locked(project.pk):
        tasks = choose_tasks(project, wanted)
        if not tasks:
            raise Refused("No such dispute is waiting, apart from any in a session that is still open.")
        return open_agenda(project, tasks, **settings)


def open_agenda(project: Project, tasks: Sequence[int], **settings: Any) -> Session:
    """Call under the project's lock."""
    session = project.sessions.create(number=project.sessions.count() + 1, **settings)
    AgendaItem.objects.bulk_create(AgendaItem(session=session, task_id=pk, position=at) for at, pk in enumerate(tasks))
    return session


def item_at(session: Session, position: int) -> AgendaItem | None:
    return session.agenda.select_related("task__comment").filter(position=position).first()


def can_show(item: AgendaItem) -> bool:
    """Its comment may since have been withdrawn, or be waiting for more votes."""
    return item.task.state == Comment.State.READY and item.task.finished and not item.task.replaced


def uncover(item: AgendaItem) -> None:
    """Call before showing it to anyone. From then on its votes cannot be corrected."""
    if item.similar is None:
        item.similar = similar_decisions(item.session.project, item.task)
        with locked(item.session.project_id):
            Task.objects.filter(pk=item.task_id).update(revealed=True)
            AgendaItem.objects.filter(pk=item.pk).update(similar=item.similar)
        item.task.refresh_from_db()


def _stir(session: Session, counter: str) -> None:
    Session.objects.filter(pk=session.pk).update(**{counter: F(counter) + 1})
    session.refresh_from_db()


def join_session(session: Session, member: Member) -> None:
    if not session.closed and not session.participants.filter(pk=member.pk).exists():
        session.participants.add(member)
        _stir(session, "turnout")


def _item_open_to_all(session: Session, position: int) -> AgendaItem | None:
    """The one on everyone's screen or, until a deadline, any."""
    session.refresh_from_db()
    item = item_at(session, position) if session.at_own_pace or position == session.position else None
    return item if item and not session.closed and can_show(item) else None


def cast_ballot(session: Session, member: Member, position: int, poll: int, keys: Sequence[str]) -> None:
    choice = taxonomy_of(member.project).choose(keys, leaves_only=True)
    with locked(session.project_id):
        item = _item_open_to_all(session, position)
        if not item or item.poll != poll or not item.takes_ballots:
            raise Conflict(_("That re-vote had closed, so yours was not counted."))
        Ballot.objects.update_or_create(item=item, member=member, poll=poll, defaults={"choice": choice})
        _stir(session, "turnout")


def add_remark(session: Session, member: Member, position: int, text: str) -> None:
    """It stays with the comment that it was written about, even if the facilitator has just moved on."""
    text, item = written_note(text), item_at(session, position)
    if session.closed or not item or item.similar is None or not can_show(item):
        raise Conflict(_("That discussion has closed."))
    if text:
        item.remarks.create(member=member, text=text)
        _stir(session, "talk")


@contextmanager
def _command(session: Session, version: int) -> Iterator[None]:
    with locked(session.project_id):
        session.refresh_from_db()
        if session.closed or session.version != version:
            raise Conflict("Another facilitator has just changed the session. Look again before you act.")
        yield
        session.version += 1
        session.save(update_fields=["version", "position", "closed", "deadline"])


def _on_screen(session: Session) -> AgendaItem:
    item = item_at(session, session.position)
    if not item or not can_show(item):
        raise Conflict("There is no comment on screen to act on.")
    uncover(item)
    return item


def move(session: Session, version: int, step: int) -> None:
    """Going forward without deciding defers the dispute: it stays open for a later session."""
    with _command(session, version):
        if step > 0:
            session.agenda.filter(position=session.position).update(deferred=True)
        session.position = min(max(session.position + step, 0), session.agenda.count())


def reveal(session: Session, version: int) -> None:
    with _command(session, version):
        if session.at_own_pace:
            raise Refused("People are still voting. End the voting first.")
        session.agenda.filter(pk=_on_screen(session).pk).update(revealed=True)


def vote_again(session: Session, version: int) -> None:
    with _command(session, version):
        if (item := _on_screen(session)).revealed:
            session.agenda.filter(pk=item.pk).update(revealed=False, poll=F("poll") + 1)


def decide(
    session: Session, version: int, by: Member, keys: Sequence[str] | None, reason: str = "", mark: str = ""
) -> None:
    with _command(session, version):
        record_decision(_on_screen(session), by, keys, reason, mark)
        session.position += 1


def end_voting(session: Session, version: int) -> None:
    """Brings the deadline forward to now, so that every screen follows the facilitator's again."""
    with _command(session, version):
        session.deadline = timezone.now() if session.at_own_pace else session.deadline


def close(session: Session, version: int) -> None:
    with _command(session, version):
        session.closed = timezone.now()


_PLAIN: dict[str, Callable[[Session, int], None]] = {
    "next": partial(move, step=1),
    "back": partial(move, step=-1),
    "reveal": reveal,
    "again": vote_again,
    "end-voting": end_voting,
    "close": close,
}
COMMANDS = ["decide", "no-agreement", *_PLAIN]


def obey(session: Session, by: Member, command: str, version: int, labels: list[str], reason: str, mark: str) -> None:
    if command not in COMMANDS:
        raise Refused("That is not a session command.")
    if command in _PLAIN:
        _PLAIN[command](session, version)
    else:
        decide(session, version, by, labels if command == "decide" else None, reason, mark)
