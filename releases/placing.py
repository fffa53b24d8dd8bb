"""Puts a release's items in groups, folds and splits, leaving those of earlier versions where they were."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from django.db.models import F

from annotation.taxonomy import Taxonomy, split
from corpus.columns import Ints
from corpus.duplicates import group
from corpus.errors import Refused
from corpus.models import Project
from corpus.sql import CHUNK, chunks
from releases.folds import assign_folds, assign_splits, join_groups
from releases.gathering import Items
from releases.models import Release
from releases.options import SPLITS, Options

NOWHERE = -1


@dataclass
class Places:
    groups: Ints
    # NOWHERE for an unresolved dispute.
    folds: Ints
    splits: Ints
    moves: list[list[Any]]
    # Which of "fold" and "split" were dealt afresh although there is an earlier version.
    afresh: list[str]


def place(project: Project, taxonomy: Taxonomy, items: Items, options: Options) -> Places:
    gold = np.flatnonzero([bool(kind.choice) for kind in items.kinds])
    groups = _group(project, items, options)
    available = len(np.unique(groups[gold]))
    if available < options.folds and options.together != "copies":
        raise Refused(
            f"{options.folds} folds need as many groups, but keeping whole {options.together} together leaves "
            f"{available}. A comment that is copied from one to another joins them"
            f"{', and a file that names no video counts as one' * (options.together == 'videos')}."
        )

    @cache
    def parts(stratum: Any) -> list[tuple[str, str]]:
        """The finest labels, and those above them, so that the folds are even on every level."""
        language, choice = stratum
        return sorted({(language, above) for key in split(choice) for above in taxonomy.lineage[key]})

    alike = {kind: kind[:2] for kind in set(items.kinds)}
    strata, numbers = [alike[kind] for kind in items.kinds if kind.choice], groups[gold].tolist()
    places = Places(groups, np.full(len(groups), NOWHERE), np.full(len(groups), NOWHERE), [], [])
    for field, assign, size, names, result in (
        ("fold", assign_folds, options.folds, range(options.folds), places.folds),
        ("split", assign_splits, options.shares, SPLITS, places.splits),
    ):
        earlier = _predecessors(project, options, field)
        if not earlier and project.releases.filter(ready=True).exists():
            places.afresh.append(field)
        before = _earlier(earlier, items.comments[gold], field, list(names))
        pins = [None if each == NOWHERE else each for each in before.tolist()] if (before != NOWHERE).any() else []
        result[gold] = assign(numbers, strata, size, options.seed, earlier=pins, parts=parts)  # type: ignore[arg-type]
        for at in np.flatnonzero((before != NOWHERE) & (before != result[gold])):
            places.moves.append([int(items.comments[gold[at]]), field, names[before[at]], names[result[gold[at]]]])
    return places


def _group(project: Project, items: Items, options: Options) -> Ints:
    """A comment shown as context counts as a member of its item's thread, so that its copies are kept with it."""
    of_item = np.concatenate([np.arange(len(items.groups)), np.searchsorted(items.comments, items.context[0])])
    groups = np.concatenate([items.groups, items.context[2]])
    if options.rewordings:
        # Joins the groups of copies whose first comments share most of their words.
        firsts = dict(project.comments.filter(group=F("id")).order_by("id").values_list("id", "fingerprint"))
        ids = list(firsts)
        joined = dict(zip(ids, group(map(bytes, firsts.values()), rewordings=True).tolist(), strict=True))
        groups = np.array([ids[joined[each]] if each in joined else each for each in groups.tolist()])
    keys = {"copies": [], "threads": [items.threads], "videos": [items.threads, items.sources]}[options.together]
    if keys:
        groups = np.array(join_groups(groups.tolist(), *(each[of_item].tolist() for each in keys)))
    return groups[: len(items.groups)]


def _predecessors(project: Project, options: Options, field: str) -> list[Release]:
    """The earlier versions that were cut the same way, latest first."""
    size, by_video = "folds" if field == "fold" else "split", options.together == "videos"
    return [
        each
        for each in project.releases.filter(ready=True, seed=options.seed).defer("moves").order_by("-version")
        # Places dealt comment by comment would put whole videos in folds by chance, and very unevenly.
        if each.summary["options"][size] == getattr(options, size)
        and (each.summary["options"]["together"] == "videos") == by_video
    ]


def _earlier(releases: list[Release], comments: Ints, field: str, names: list[Any]) -> Ints:
    """Where each comment last was. One may have missed a version, while it was held or disputed."""
    places = np.full(len(comments), NOWHERE)
    for release in releases:
        gold = release.items.filter(fold__isnull=False).values_list("comment", field)
        missing = comments[places == NOWHERE]
        few = len(missing) < len(comments) / 10
        for rows in (gold.filter(comment__in=ids) for ids in chunks(missing.tolist())) if few else [gold]:
            for chunk in chunks(rows.iterator(CHUNK * 5), CHUNK * 5):
                ids, was = np.array([(pk, names.index(name)) for pk, name in chunk]).T
                at = np.searchsorted(comments, ids).clip(max=len(comments) - 1)
                new = (comments[at] == ids) & (places[at] == NOWHERE)
                places[at[new]] = was[new]
    return places
