"""A session's minutes, written afresh each time so that masking and erasure reach them."""

from collections.abc import Iterator

from adjudication.models import AgendaItem, Session
from annotation.patterns import choices_in
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Taxonomy
from annotation.votes import record_exposure, spread
from annotation.withdrawn import Edit, without_withdrawn
from corpus.models import Comment, Member
from corpus.tables import as_plain_markdown as plain


def write_minutes(session: Session, reader: Member) -> str:
    project, taxonomy = session.project, taxonomy_of(session.project)
    heard = session.agenda.filter(similar__isnull=False).select_related("task__comment").order_by("position")
    items = list(heard.prefetch_related("ballots", "remarks__member", "task__decisions__by"))
    record_exposure(reader, [item.task.comment_id for item in items])
    people = ", ".join(plain(each.alias) for each in session.participants.order_by("alias"))
    closed = f"closed {session.closed:%Y-%m-%d %H:%M} UTC" if session.closed else "still open"
    lines = [
        f"# {plain(project.name)}: session {session.number}",
        f"Opened {session.created:%Y-%m-%d %H:%M} UTC; {closed}.",
    ]
    lines += [f"Taking part: {people or 'nobody'}.", f"{len(items)} of {session.agenda.count()} disputes were opened."]
    lines += ["The comments are model-written and the votes are simulated."] * project.simulated
    hide = without_withdrawn(project)
    return "\n\n".join([*lines, *(*_entry(item, taxonomy, hide) for item in items)]) + "\n"


def _entry(item: AgendaItem, taxonomy: Taxonomy, hide: Edit) -> Iterator[str]:
    def counted(choices: list[str]) -> str:
        return "; ".join(f"{plain(name)}, {votes}" for name, votes in spread(taxonomy, choices)) or "none"

    task = item.task
    yield f"## {item.position + 1}. Comment {task.comment_id}"
    if task.state != Comment.State.READY:
        yield "It has since been withdrawn."
        return
    yield f"> {plain(task.comment.text)}"
    yield f"First votes: {counted(choices_in(task.pattern))}."
    for poll in range(1, item.poll + item.revealed):
        yield f"Re-vote {poll}: {counted([each.choice for each in item.ballots.all() if each.poll == poll])}."
    yield from (f"{plain(each.member.alias)} wrote: {plain(hide(each.text))}" for each in item.remarks.all())
    decisions = sorted(
        (each for each in task.decisions.all() if each.session_id == item.session_id), key=lambda each: each.pk
    )
    for each in decisions:
        notes = [f"recorded by {plain(each.by.alias)}", each.get_mark_display().lower()]
        notes += [] if each.current else ["since reopened or replaced"]
        outcome = plain(taxonomy.describe(each.choice)) or "No agreement"
        yield f"**{outcome}** ({'; '.join(filter(None, notes))}). {plain(hide(each.reason))}".strip()
    if not decisions:
        yield "**Deferred.**" if item.deferred else "**Not decided.**"
