"""Stratified folds that keep groups whole.

The aim is the least sum of squared shares, over every stratum and fold. Shares make a rare stratum count for as
much as a common one. All arithmetic is on integers, so that ties fall the same way on every machine.
"""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice, product

from corpus.errors import Refused

# What a group holds, as (stratum, count) pairs. Groups with the same profile are interchangeable.
Profile = tuple[tuple[int, int], ...]

NO_GROUP: Profile = ()
# Every item also counts in this lightly weighted stratum, so fold sizes settle whatever the real strata leave open.
EVERYTHING = -1
# Exchanges matter when groups are few and large. With many, dealing is already close, and trying all would be slow.
MAX_EXCHANGES_TRIED = 200_000


def assign_folds(groups: Sequence[int], strata: Sequence[Hashable], k: int, seed: int) -> list[int]:
    """Each item's fold, from 0 to k - 1. Items of one group share a fold, and no fold is empty."""
    if k < 2:
        raise Refused("At least 2 folds are needed.")
    codes: dict[Hashable, int] = {}
    coded = [codes.setdefault(stratum, len(codes)) for stratum in strata]
    alike = _groups_by_profile(groups, coded, seed)
    available = sum(map(len, alike.values()))
    if available < k:
        raise Refused(f"{k} folds need at least {k} comments that are not copies of each other; found {available}.")

    weights = {stratum: len(coded) ** 4 // size**2 for stratum, size in Counter(coded).items()}
    layout = _Layout(k, weights | {EVERYTHING: 1})
    # Large groups and rare strata are the hardest to fit, so they go first and the rest fill the gaps.
    for profile in sorted(alike, key=layout.bulk, reverse=True):
        layout.deal(profile, len(alike[profile]))
    layout.improve()

    fold_of: dict[int, int] = {}
    for fold, held in enumerate(layout.held):
        for profile, number in held.items():
            for _ in range(number):
                fold_of[alike[profile].pop()] = fold
    return [fold_of[group] for group in groups]


def _groups_by_profile(groups: Sequence[int], strata: Sequence[int], seed: int) -> dict[Profile, list[int]]:
    members: dict[int, list[int]] = defaultdict(list)
    for group, stratum in zip(groups, strata, strict=True):
        members[group].append(stratum)
    alike: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for group, held in members.items():
        alike[tuple(sorted(held))].append(group)

    # Python promises a stable sequence for random(), but not for shuffle().
    draw = random.Random(seed).random
    return {
        (*Counter(held).items(), (EVERYTHING, len(held))): sorted(alike[held], key=lambda _: draw())
        for held in sorted(alike, key=lambda _: draw())
    }


class _Layout:
    """How many groups of each profile, and so how many items of each stratum, every fold holds."""

    def __init__(self, k: int, weights: dict[int, int]) -> None:
        self.weights = weights
        self.held: list[Counter[Profile]] = [Counter() for _ in range(k)]
        self.counts = [dict.fromkeys(weights, 0) for _ in range(k)]

    def bulk(self, profile: Profile) -> int:
        return sum(self.weights[stratum] * count**2 for stratum, count in profile)

    def deal(self, profile: Profile, number: int) -> None:
        """Give each of these groups to the fold that has least of what it holds. An empty fold always has least."""
        step = self.bulk(profile)
        queue = [
            (sum(self.weights[stratum] * count * counts[stratum] for stratum, count in profile), fold)
            for fold, counts in enumerate(self.counts)
        ]
        heapq.heapify(queue)
        dealt = [0] * len(queue)
        for _ in range(number):
            crowding, fold = queue[0]
            heapq.heapreplace(queue, (crowding + step, fold))
            dealt[fold] += 1
        for fold, share in enumerate(dealt):
            self._add(profile, fold, share)

    def improve(self) -> None:
        """Move or swap groups between folds for as long as that evens them out. Emptying a fold never does."""
        budget = MAX_EXCHANGES_TRIED
        improved = True
        while improved and not self._is_even():
            improved = False
            for here, there, going, coming in islice(self._exchanges(), budget):
                budget -= 1
                if self._helps(here, there, going, coming):
                    for profile, number in (going, 1), (coming, -1):
                        self._add(profile, here, -number)
                        self._add(profile, there, number)
                    improved = True

    def _is_even(self) -> bool:
        by_stratum = zip(*(counts.values() for counts in self.counts), strict=True)
        return all(max(counts) - min(counts) <= 1 for counts in by_stratum)

    def _exchanges(self) -> Iterator[tuple[int, int, Profile, Profile]]:
        for here, there in combinations(range(len(self.held)), 2):
            for going, coming in product([NO_GROUP, *self.held[here]], [NO_GROUP, *self.held[there]]):
                # An exchange made since the lists were taken may have used the last such group.
                if (not going or self.held[here][going]) and (not coming or self.held[there][coming]):
                    yield here, there, going, coming

    def _helps(self, here: int, there: int, going: Profile, coming: Profile) -> bool:
        moved = dict(going)
        for stratum, count in coming:
            moved[stratum] = moved.get(stratum, 0) - count
        change = sum(
            self.weights[stratum] * count * (count + self.counts[there][stratum] - self.counts[here][stratum])
            for stratum, count in moved.items()
        )
        return change < 0

    def _add(self, profile: Profile, fold: int, number: int) -> None:
        if not profile or not number:
            return
        self.held[fold][profile] += number
        if not self.held[fold][profile]:
            del self.held[fold][profile]
        for stratum, count in profile:
            self.counts[fold][stratum] += count * number
