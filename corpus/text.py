"""The columns that follow from a comment's text, kept in step whenever it is stored or changed."""

from collections.abc import Mapping
from typing import Any

from corpus.duplicates import fingerprint, group
from corpus.hashing import Hasher
from corpus.models import Comment, Project
from corpus.sql import chunks, locked, now, update_rows
from corpus.words import fold

TEXT_COLUMNS = ("text", "folded", "fingerprint", "text_hash", "tokens", "characters")


def text_columns(text: str, hasher: Hasher) -> tuple[Any, ...]:
    folded = fold(text)
    return text, folded, fingerprint(folded), hasher.number(text), len(text.split()), len(text)


def amend_texts(project: Project, texts: Mapping[int, str]) -> None:
    hasher, when = Hasher(project), now()
    rows = [(*text_columns(text, hasher), when, pk) for pk, text in texts.items()]
    update_rows(Comment, (*TEXT_COLUMNS, "amended"), rows)


def group_copies(project: Project) -> None:
    """Brings every comment's `group` up to date."""
    ids: list[int] = []
    groups: list[int] = []

    def fingerprints() -> Any:
        comments = project.comments.exclude(state=Comment.State.ERASED).order_by("id")
        for pk, current, stored in comments.values_list("id", "group", "fingerprint").iterator():
            ids.append(pk)
            groups.append(current)
            yield bytes(stored)

    firsts = group(fingerprints()).tolist()
    changes = (
        (ids[first], pk) for pk, first, current in zip(ids, firsts, groups, strict=True) if ids[first] != current
    )
    for chunk in chunks(changes):
        with locked(project.pk):
            update_rows(Comment, ["group"], chunk)
