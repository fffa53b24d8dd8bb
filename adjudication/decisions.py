"""Making, reopening and learning from decisions."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone

from adjudication.disputes import current_decisions
from adjudication.models import AgendaItem, Decision
from annotation.guidelines import current_guideline, publish
from annotation.models import Exposure, Task
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Taxonomy, split
from corpus.errors import Conflict, Refused
from corpus.forms import written_note
from corpus.models import Comment, Member, Project
from corpus.sql import locked
from corpus.words import split_words

# The latest decisions that are searched for similar comments, how many are shown, and the least overlap of words.
SEARCHED, SHOWN, ALIKE = 2000, 3, 0.15
LONGEST_EXAMPLE = 300


def record_decision(item: AgendaItem, by: Member, keys: Sequence[str] | None, reason: str, mark: str = "") -> Decision:
    """Decides on a label, which may be a coarser one, or with no keys at all on "no agreement"."""
    choice = "" if keys is None else taxonomy_of(by.project).choose(keys, leaves_only=False)
    _check_mark(mark, choice)
    item.task.decisions.filter(current=True).update(current=False)
    return item.task.decisions.create(
        session=item.session, by=by, choice=choice, reason=written_note(reason), mark=mark
    )


def _check_mark(mark: str, choice: str) -> None:
    if mark not in ("", *Decision.Mark.values) or (mark == Decision.Mark.PRECEDENT and not choice):
        raise Refused("A decision can be marked as a gap in the guidelines or, if it has a label, as a precedent.")


def mark_decision(decision: Decision, mark: str) -> None:
    _check_mark(mark, decision.choice)
    Decision.objects.filter(pk=decision.pk).update(mark=mark)


def reopen_decision(decision: Decision, by: Member) -> None:
    """Its comment is a dispute again, and the decision stays as history."""
    if not Decision.objects.filter(pk=decision.pk, current=True).update(
        current=False, reopened=timezone.now(), reopened_by=by
    ):
        raise Conflict("That decision has already been replaced or reopened.")


def readable(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    return decisions.filter(task__state=Comment.State.READY).select_related("task__comment", "session", "by")


def similar_decisions(project: Project, task: Task) -> list[int]:
    """Earlier decisions on the comments that share most words with this one; a precedent needs fewer."""
    own = set(split_words(task.comment.folded))
    earlier = readable(current_decisions(project)).exclude(task=task).order_by("-pk")
    scored = []
    for pk, mark, group, folded in earlier.values_list("id", "mark", "task__comment__group", "task__comment__folded")[
        :SEARCHED
    ]:
        words = set(split_words(folded))
        overlap = 1 if group == task.comment.group else len(own & words) / (len(own | words) or 1)
        scored.append((overlap * (2 if mark == Decision.Mark.PRECEDENT else 1), pk))
    return [pk for score, pk in sorted(scored, reverse=True)[:SHOWN] if score >= ALIKE]


def add_to_guidelines(decision: Decision) -> None:
    """Makes the comment an example of the label decided, in a new version of the guidelines."""
    project, comment = decision.session.project, decision.task.comment
    if not decision.choice or comment.state != Comment.State.READY or len(comment.text) > LONGEST_EXAMPLE:
        raise Refused(f"An example needs a decided label, and a comment of at most {LONGEST_EXAMPLE} characters.")
    with locked(project.pk):
        last = current_guideline(project)
        taxonomy = taxonomy_of(Project.objects.get(pk=project.pk))
        entries = [dict(entry) for entry in taxonomy.definition["labels"]]
        for entry in entries:
            if str(entry["key"]).strip() in split(decision.choice):
                # Readers of a translation get it too, in the words in which it was written.
                entry["translations"] = {code: dict(words) for code, words in entry.get("translations", {}).items()}
                for words in (entry, *(each for each in entry["translations"].values() if "examples" in each)):
                    words["examples"] = list(dict.fromkeys([*words.get("examples", []), comment.text]))
        change = f"A new example of {taxonomy.describe(decision.choice)}."
        publish(project, last.version, change, taxonomy=Taxonomy({**taxonomy.definition, "labels": entries}))
        Exposure.objects.get_or_create(member=None, comment=comment)
