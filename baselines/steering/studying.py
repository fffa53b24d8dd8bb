"""What the jobs that study a release share."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from annotation.schemes import parse
from annotation.taxonomy import Level, split
from baselines.datasets import gold_items
from corpus import jobs
from corpus.errors import Refused
from corpus.models import Job
from corpus.parallel import Calls, spread, spread_apart
from corpus.sql import locked
from releases.models import Release
lazy from baselines.steering.steps import Labelled

# Comments. A smaller release is done before new processes would have started.
WORTH_HELPERS = 300


def latest_study(release: Release, kind: str) -> Job | None:
    return release.project.jobs.filter(kind=kind, params__release=release.pk).order_by("pk").last()


def start_study(release: Release, kind: str, level: str = "") -> Job:
    """A release does not change, so a job that has answered the same question, or is at it, is returned."""
    if level and level not in (levels := [each["name"] for each in release.summary["levels"]]):
        raise Refused(f"Release {release.version} has no such level; its levels are {', '.join(levels)}.")
    with locked(release.project_id):
        last = latest_study(release, kind)
        if last and last.state != Job.State.FAILED and last.params["level"] == level:
            return last
        return jobs.start_job(release.project, kind, release=release.pk, level=level)


class Row(NamedTuple):
    comment: int
    text: str
    copies: int
    group: int
    fold: int
    choice: str
    rule: str
    votes: str


class Part(NamedTuple):
    """A language's comments that have a label on one level."""

    language: str
    level: Level
    rows: list[Row]
    labels: list[str]

    def labelled(self, groups: list[int]) -> Labelled:
        classes = {label: [key in split(label) for key in self.level.keys] for label in set(self.labels)}
        truth = np.array([classes[label] for label in self.labels])
        return Labelled([row.text for row in self.rows], truth, np.array(groups), self.level.multi_label)

    @property
    def folds(self) -> Any:
        return np.array([row.fold for row in self.rows])


def parts_of(release: Release, level_name: str = "") -> Iterator[list[Part]]:
    """For each language, its parts from the finest level to the coarsest, or only that of the level named."""
    taxonomy, fields = parse(release.taxonomy), ("comment", "comment__text", "comment__group", *Row._fields[3:])
    for language in release.summary["released"]:
        rows = list(map(Row._make, gold_items(release).filter(language=language).values_list(*fields)))
        parts = []
        for level in reversed(taxonomy.usable_levels(row.choice for row in rows)):
            released = any(each["name"] == level.name for each in release.summary["levels"])
            labels = {choice: taxonomy.at(level, choice) for choice in {row.choice for row in rows}}
            if released and level_name in ("", level.name) and (kept := [row for row in rows if labels[row.choice]]):
                parts.append(Part(language, level, kept, [labels[row.choice] for row in kept]))
        yield parts


def study_each[Result](
    release: Release, step: Callable[..., Result], calls: Calls[Part]
) -> Iterator[tuple[Part, Result]]:
    return (spread_apart if release.summary["items"] > WORTH_HELPERS else spread)(step, calls)
