"""Whatever people write may quote a comment, so masking and erasure reach it too. This lists it all."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from adjudication.models import Decision, Remark
from annotation.models import Scheme, Vote
from annotation.withdrawn import Edit
from baselines.steering.models import Steering
from corpus.models import Project
from releases.models import Statement
from releases.prose import prose_edits


def edit_notes(project: Project, edit: Edit, comments: Sequence[int] | None = None) -> None:
    """Edits what was written about these comments, or with none given, everything written in the project."""
    about = Q() if comments is None else Q(task__comment__in=comments)
    _edit(Decision.objects.filter(about, session__project=project).exclude(reason=""), reason=edit)
    _edit(Vote.objects.filter(about, unsure=True, task__round__project=project).exclude(note=""), note=edit)
    on_agenda = Q() if comments is None else Q(item__task__comment__in=comments)
    _edit(Remark.objects.filter(on_agenda, item__session__project=project), text=edit)
    if comments is not None:
        _edit(project.examples.filter(comment__in=comments), explanation=edit)
        return

    in_release = prose_edits(edit)
    in_taxonomy = in_release["taxonomy"]

    def in_glossary(glossary: dict[str, str]) -> dict[str, str]:
        return {language: edit(lines) for language, lines in glossary.items()}

    _edit(project.examples.all(), text=edit, explanation=edit)
    _edit(project.guidelines.all(), text=edit, change=edit, glossary=in_glossary, definition=in_taxonomy)
    _edit(Scheme.objects.filter(project=project), definition=in_taxonomy)
    _edit(project.releases.all(), **in_release)
    _edit(project.sources.exclude(excluded=""), excluded=edit)
    _edit(Steering.objects.filter(project=project), keywords=edit)
    _edit(Statement.objects.filter(project=project), answers=in_release["statement"])


def _edit(rows: QuerySet[Any], **edits: Callable[[Any], Any]) -> None:
    for row in rows.values("pk", *edits):
        if changed := {name: new for name, edit in edits.items() if (new := edit(row[name])) != row[name]}:
            rows.model.objects.filter(pk=row["pk"]).update(**changed)
