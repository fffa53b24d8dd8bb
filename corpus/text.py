"""Keeps what follows from comments' texts in step with them."""

from array import array
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from corpus.duplicates import group_packed, pack
from corpus.importing.cleaning import TEXT_COLUMNS, text_columns
from corpus.models import Comment, Project
from corpus.parallel import submit
from corpus.projects import hasher_for
from corpus.sql import locked, now, turns, update_rows
from corpus.words import worded


def amend_texts(project: Project, texts: Mapping[int, str]) -> None:
    hasher, when = hasher_for(project), now()
    rows = [(*text_columns(worded(text), hasher), when, pk) for pk, text in texts.items()]
    update_rows(Comment, (*TEXT_COLUMNS, "amended"), rows)


@contextmanager
def grouping_copies(project: Project, turn: int) -> Iterator[None]:
    """Brings every comment's `group` up to date, working the groups out while the block runs."""
    ids, groups = array("q"), array("q")

    def fingerprints() -> Iterator[bytes]:
        comments = project.comments.exclude(state=Comment.State.ERASED).order_by("id")
        for pk, current, stored in comments.values_list("id", "group", "fingerprint").iterator():
            ids.append(pk)
            groups.append(current)
            yield bytes(stored)

    firsts = submit(group_packed, pack(fingerprints()))
    yield
    found = zip(ids, groups, firsts.result().tolist(), strict=True)
    changes = ((ids[first], pk) for pk, current, first in found if ids[first] != current)
    for chunk in turns(changes, turn):
        with locked(project.pk):
            update_rows(Comment, ["group"], chunk)
