from collections.abc import Sequence

from adjudication.models import AgendaItem, Decision
from annotation.schemes import taxonomy_of
from corpus.forms import written_note
from corpus.models import Member


def record_decision(item: AgendaItem, by: Member, keys: Sequence[str] | None, reason: str) -> Decision:
    """Decides on a label, which may be a coarser one, or with no keys at all on "no agreement"."""
    choice = "" if keys is None else taxonomy_of(by.project).choose(keys, leaves_only=False)
    item.task.decisions.filter(current=True).update(current=False)
    return item.task.decisions.create(session=item.session, by=by, choice=choice, reason=written_note(reason))
