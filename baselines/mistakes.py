"""The comments that a model got wrong. Only their ids are stored: the text is read as it now stands."""

from bisect import bisect
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from annotation.schemes import parse
from annotation.taxonomy import join
from annotation.votes import COUNTED, record_exposure, spread
from baselines.models import Result
from corpus.context import in_context
from corpus.models import Member
from releases.files import withdrawn_items

SPAN = 1


class Mistake(NamedTuple):
    comment: int
    truth: list[str]
    predicted: list[str]


def find_mistakes(
    result: Result, after: int, most: int, missed: str = "", invented: str = ""
) -> tuple[list[Mistake], int]:
    """The first few beyond an id, and how many there are in all.

    Only those where the class `missed` is true but was not predicted, and `invented` was predicted but is not true.
    """
    gone = set(withdrawn_items(result.release).values_list("comment", flat=True))
    kinds = [
        (truth, predicted, sorted(set(ids) - gone if gone else ids))
        for answers in result.folds.values_list("answers", flat=True)
        for truth, predicted, _, ids in answers
        if missed in {"", *truth} - {*predicted} and invented in {"", *predicted} - {*truth}
    ]
    following = (
        Mistake(pk, truth, predicted) for truth, predicted, ids in kinds for pk in ids[bisect(ids, after) :][:most]
    )
    return sorted(following)[:most], sum(len(ids) for *_, ids in kinds)


def show_mistakes(member: Member, result: Result, mistakes: Sequence[Mistake]) -> list[dict[str, Any]]:
    """Each in its thread, with the votes that it had when the release was frozen."""
    taxonomy, ids = parse(result.release.taxonomy), [each.comment for each in mistakes]
    record_exposure(member, ids)
    comments = {int(comment["id"]): comment for comment in in_context(ids, SPAN)}
    votes = dict(result.release.items.filter(comment__in=ids).values_list("comment", "votes"))
    return [
        {
            "comment": comments[pk],
            "truth": taxonomy.describe(join(truth)),
            "predicted": taxonomy.describe(join(predicted)) or "No label",
            "votes": spread(taxonomy, [vote[1] for vote in orjson.loads(votes[pk]) if vote[3] == COUNTED]),
        }
        for pk, truth, predicted in mistakes
        if pk in comments
    ]
