from collections.abc import Callable, Sequence

from django.db.models import QuerySet

from adjudication.models import AgendaItem, Decision
from annotation.schemes import taxonomy_of
from corpus.errors import Refused
from corpus.models import Member, Project
from corpus.privacy import scrub

LONGEST_REASON = 2000


def record_decision(item: AgendaItem, by: Member, keys: Sequence[str] | None, reason: str) -> Decision:
    """Decides on a label, which may be a coarser one, or with no keys at all on "no agreement"."""
    choice = "" if keys is None else taxonomy_of(by.project).choose(keys, leaves_only=False)
    if len(reason) > LONGEST_REASON:
        raise Refused(f"A reason can have at most {LONGEST_REASON:,} characters.")
    item.task.decisions.filter(current=True).update(current=False)
    return item.task.decisions.create(session=item.session, by=by, choice=choice, reason=scrub(reason.strip()).text)


def _notes(project: Project, comments: Sequence[int] | None) -> QuerySet[Decision]:
    notes = Decision.objects.filter(session__project=project).exclude(reason="")
    return notes if comments is None else notes.filter(task__comment__in=comments)


def edit_notes(project: Project, edit: Callable[[str], str], comments: Sequence[int] | None = None) -> None:
    """What people write about a comment may quote it, so masking and erasure reach it too."""
    for pk, reason in _notes(project, comments).values_list("id", "reason"):
        if (edited := edit(reason)) != reason:
            Decision.objects.filter(pk=pk).update(reason=edited)
