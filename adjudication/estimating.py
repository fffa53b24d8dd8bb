"""What is known so far of each comment's class, from its decision, its imported label or any votes."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from adjudication.disputes import current_decisions, judge_of
from annotation.models import Task
from annotation.patterns import choices_in
from annotation.prevalence import estimate_prevalence
from annotation.progress import study_rounds
from annotation.sampling import SMALLEST_SAMPLE
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Level, split
from corpus.columns import Codes, Flags, Ints, read_columns
from corpus.models import Comment, Project


class Known(NamedTuple):
    comments: Ints
    # A row of `shares` for each comment.
    codes: Ints
    # For each class, 1 or 0 if the label is settled, and otherwise its share of the votes so far.
    shares: Any

    def only(self, chosen: Flags) -> Known:
        return Known(self.comments[chosen], self.codes[chosen], self.shares)


def known_labels(project: Project, language: str, level: Level) -> Known:
    taxonomy, judge = taxonomy_of(project), judge_of(project)
    tasks = Task.objects.filter(round__in=study_rounds(project), state=Comment.State.READY, language=language)
    fields = ("pattern", "given", "required")
    columns, codes, kinds = read_columns(tasks.exclude(pattern="", given=""), ("id", "round", "comment"), fields)
    # A comment that is being labelled again keeps its earlier votes until it has a new one.
    order = np.lexsort(columns[1:])
    latest = order[np.diff(columns[2][order], append=-1) != 0]
    (ids, _, comments), codes = columns[:, latest], codes[latest]
    cases = Codes({(*kind, ""): at for at, kind in enumerate(kinds)})
    decided = dict(current_decisions(project).values_list("task", "choice"))
    for at in np.flatnonzero(np.isin(ids, list(decided))):
        codes[at] = cases[*kinds[codes[at]], decided[ids[at]]]
    shares = np.zeros((len(cases), len(level.keys)))
    for (pattern, given, required, decision), row in cases.items():
        settled = taxonomy.at(level, judge(pattern, given, decision, required).choice)
        votes = [settled] if settled else list(filter(None, (taxonomy.at(level, each) for each in choices_in(pattern))))
        for key, size in Counter(key for vote in votes for key in split(vote)).items():
            shares[row, level.keys.index(key)] = size / len(votes)
    return Known(comments, codes, shares).only(np.any(shares[codes], axis=1))


def describe_classes(known: Known, sample: Ints, names: Iterable[str]) -> list[dict[str, Any]]:
    """How much of each class has been found, and how common the random sample says that it is."""
    sampled = known.only(np.isin(known.comments, sample))
    found, by_chance = (np.bincount(each.codes, minlength=len(each.shares)) @ each.shares for each in (known, sampled))
    rows, size = [], len(sampled.comments)
    for name, total, count in zip(names, found.tolist(), by_chance.tolist(), strict=True):
        estimate = estimate_prevalence(min(count, size), size) if size >= SMALLEST_SAMPLE else None
        rows.append(
            {"label": name, "found": round(total), "share": total / len(known.comments) if total else 0.0}
            | {"prevalence": estimate and estimate.share, "low": estimate and estimate.low}
            | {"high": estimate and estimate.high, "sample": size}
        )
    return rows
