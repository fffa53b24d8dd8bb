"""Gives each item its fold or split, keeping those of an earlier release."""

from collections.abc import Hashable, Sequence
from itertools import repeat

import numpy as np

from corpus.errors import Refused
from corpus.shuffling import scramble
from releases.folds.layout import ITEM, Layout
from releases.folds.profiles import Numbers, Parts, find_profiles

_FREE = -1


def assign_folds(
    groups: Sequence[int],
    strata: Sequence[Hashable],
    k: int,
    seed: int,
    earlier: Sequence[int | None] = (),
    parts: Parts | None = None,
) -> list[int]:
    """Each item's fold, from 0 to k - 1. Items of one group share a fold, and no fold is empty.

    `earlier` has each item's fold in the previous release, or None. A group stays where most of its items were.
    `parts` gives every stratum that one of `strata` counts in, such as its several labels and their coarser classes.
    """
    if k < 2:
        raise Refused("At least 2 folds are needed.")
    ids, numbered = np.unique(np.asarray(groups, np.int64), return_inverse=True)
    if len(ids) < k:
        raise Refused(f"{k} folds need at least {k} comments that are not copies of each other; found {len(ids)}.")
    return _assign(numbered, strata, dict.fromkeys(range(k), 1), seed, earlier, parts, in_order=False)


def assign_splits(
    groups: Sequence[int],
    strata: Sequence[Hashable],
    shares: Sequence[int],
    seed: int,
    earlier: Sequence[int | None] = (),
    parts: Parts | None = None,
) -> list[int]:
    """As `assign_folds`, but each item gets a position in `shares`, such as (80, 10, 10) for train, dev and test.

    Where groups are too few to reach every split, in all or in one stratum, train comes first, then test.
    """
    if not any(shares) or min(shares) < 0:
        raise Refused("No split's share can be negative, and at least one must be above 0.")
    ids, numbered = np.unique(np.asarray(groups, np.int64), return_inverse=True)
    splits = [split for split in (0, *range(len(shares) - 1, 0, -1)) if shares[split]][: len(ids)]
    if len(splits) < 2:
        return splits * len(groups)
    # Test items that were all of fold 0, say, would be no use as a second opinion on the folds.
    return _assign(numbered, strata, {split: shares[split] for split in splits}, ~seed, earlier, parts, in_order=True)


def _assign(
    groups: Numbers,
    strata: Sequence[Hashable],
    shares: dict[int, int],
    seed: int,
    earlier: Sequence[int | None],
    parts: Parts | None,
    in_order: bool,
) -> list[int]:
    if len(strata) != len(groups) or len(earlier) not in (0, len(groups)):
        raise ValueError("Every list needs a value for each item.")
    k = len(shares)
    profile_of, profiles = find_profiles(groups, strata, parts, seed)
    places: dict[int | None, int] = {fold: place for place, fold in enumerate(shares)}
    before = np.fromiter(map(places.get, earlier, repeat(_FREE)), np.int64, len(earlier))
    folds = _pin(groups, before, k, len(profile_of))

    width = profiles.shape[1]
    census = np.bincount((folds + 1) * width + profile_of, minlength=(k + 1) * width).reshape(k + 1, width)
    numbers = census.sum(axis=0)
    sizes = ITEM * np.einsum("sp,p->s", profiles, numbers)
    targets = np.array(
        [[size * share // sum(shares.values()) + 1 for size in sizes.tolist()] for share in shares.values()]
    )
    if in_order:
        # A tenth of three comments would round to none, so each split aims at no less than an average group.
        holders = np.array([numbers[counts > 0].sum() for counts in profiles])
        targets = np.maximum(targets, sizes // holders * (np.arange(k)[:, None] < holders))

    layout = Layout(profiles, census[1:], census[0], targets)
    layout.deal()
    layout.fill()
    layout.improve(searches=400 + len(groups) // 500)

    free = np.flatnonzero(folds == _FREE)
    free = free[np.argsort(scramble(free, seed))]
    free = free[np.argsort(profile_of[free], kind="stable")]
    folds[free] = np.repeat(np.tile(np.arange(k), width), layout.held.T.ravel())
    assigned: list[int] = np.array(list(shares))[folds][groups].tolist()
    return assigned


def _pin(groups: Numbers, before: Numbers, k: int, number: int) -> Numbers:
    """The fold that each group must stay in, leaving enough groups free to fill the folds that have none."""
    folds, staying = np.full(number, _FREE), np.zeros(number, np.int64)
    if not len(before):
        return folds
    for fold in range(k):
        items = np.bincount(groups[before == fold], minlength=number)
        folds[items > staying] = fold
        np.maximum(staying, items, out=staying)
    free, *held = np.bincount(folds + 1, minlength=k + 1).tolist()
    for _ in range(held.count(0) - free):
        spare = np.flatnonzero((folds != _FREE) & (np.array(held)[folds] > 1))
        least = spare[staying[spare].argmin()]
        held[folds[least]] -= 1
        folds[least] = _FREE
    return folds
