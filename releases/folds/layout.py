"""Decides how many groups of each profile every fold holds.

The aim is the least sum, over every stratum and fold, of (held - target)² / (target * the stratum's size). So a rare
stratum counts for as much as a common one, and a small split for as much as a large one. All arithmetic is on
integers, so that ties fall the same way on every machine.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations, cycle, islice

import numpy as np
from numpy.typing import NDArray

from releases.folds.profiles import Numbers

# Targets are in these fractions of an item.
ITEM = 64
# This many of the bulkiest profiles, and of the commonest, are placed singly. Any others are dealt in batches.
_SINGLY = 250
# The most profiles of one fold that are compared in one search for an exchange.
_POOL = 48


class Layout:
    def __init__(self, profiles: NDArray[np.integer], pinned: Numbers, free: Numbers, targets: Numbers) -> None:
        """`profiles` is by stratum and profile, `pinned` by fold and profile, and `targets` by fold and stratum."""
        self.profiles, self.free = profiles, free
        self.held = np.zeros_like(pinned)
        self.groups = pinned.sum(axis=1)
        self.gaps = ITEM * np.einsum("fp,sp->fs", pinned, profiles) - targets
        sizes = np.einsum("p,sp->s", pinned.sum(axis=0) + free, profiles)
        # As fine as 64 bits allow.
        unit = 2**59 // int((ITEM * sizes // targets.min(axis=0) + 1).sum())
        self.weights = np.maximum(unit // (targets * sizes), 1)

        self.bulks, self.rarest = np.zeros_like(free), np.zeros_like(free)
        for stratum, (counts, weight) in enumerate(zip(profiles, self.weights[0], strict=True)):
            self.bulks += weight * counts.astype(np.int64) ** 2
            self.rarest[counts > 0] = stratum
        by_bulk = np.argsort(-self.bulks, kind="stable")
        by_bulk = by_bulk[free[by_bulk] > 0]
        singly = np.arange(len(by_bulk)) < _SINGLY
        singly[:: len(by_bulk) // _SINGLY + 1] = True
        singly[np.argsort(free[by_bulk], kind="stable")[-_SINGLY:]] = True
        self.singles, self.batched = by_bulk[singly], by_bulk[~singly]

    def deal(self) -> None:
        """Large groups and rare strata are the hardest to fit, so they go first and the rest fill the gaps."""
        rarest = self.rarest[self.batched]
        batches = [self.batched[rarest == stratum] for stratum in np.flatnonzero(np.bincount(rarest))]
        batches += list(self.singles[:, None])
        for batch in sorted(batches, key=lambda batch: -self.bulks[batch[len(batch) // 2]]):
            counts, numbers = self.profiles[:, batch], self.free[batch]
            total, number = np.einsum("sp,p->s", counts, numbers), int(numbers.sum())
            weighted = self.weights * total
            halves = (weighted @ total) * ITEM // number + 1
            firsts = 2 * (weighted * self.gaps).sum(axis=1) + halves
            dealt = _interleave(_apportion(number, firsts.tolist(), (2 * halves).tolist()), numbers)
            self.held[:, batch] = dealt
            self.groups += dealt.sum(axis=1)
            self.gaps += ITEM * np.einsum("fp,sp->fs", dealt, counts)

    def fill(self) -> None:
        """Gives each empty fold the least bulky group that another can spare."""
        for fold in np.flatnonzero(self.groups == 0).tolist():
            donors, spare = np.nonzero(self.held * (self.groups > 1)[:, None])
            least = self.bulks[spare].argmin()
            self._move(spare[least], donors[least], fold)

    def improve(self, searches: int) -> None:
        """Moves or swaps groups between folds for as long as that evens them out."""
        pairs = list(combinations(range(len(self.held)), 2))
        # A last row of zeros stands for no group, which makes a move a kind of swap.
        counts = np.vstack([self.profiles[:, self.singles].T, np.zeros(len(self.profiles), np.int64)])
        # Where a pool is a sample, one fruitless search proves little.
        patience = len(pairs) * (1 if len(self.singles) <= _POOL else 6)
        fruitless = 0
        for search, (here, there) in enumerate(islice(cycle(pairs), searches + 4 * len(pairs))):
            if fruitless == patience or np.abs(self.gaps).max() <= ITEM // 2:
                return
            turn = search // len(pairs)
            going, coming = self._pool(here, turn), self._pool(there, turn + turn // 2)
            changes = self._changes(here, there, counts[going], counts[coming])
            changes[:, -1] *= self.groups[here] > 1
            changes[-1, :] *= self.groups[there] > 1
            one, other = divmod(int(changes.argmin()), len(coming))
            fruitless += 1
            if changes[one, other] < 0:
                fruitless = 0
                for single, source, destination in (going[one], here, there), (coming[other], there, here):
                    if single < len(self.singles):
                        self._move(self.singles[single], source, destination)

    def _pool(self, fold: int, turn: int) -> Numbers:
        held = np.flatnonzero(self.held[fold, self.singles])
        stride = len(held) // (_POOL + 1) + 1
        return np.append(held[turn % stride :: stride], len(self.singles))

    def _changes(self, here: int, there: int, going: Numbers, coming: Numbers) -> Numbers:
        """What each swap of a group that is here for one that is there would add to the sum."""
        weights = ITEM * (self.weights[here] + self.weights[there])
        slope = 2 * (self.weights[there] * self.gaps[there] - self.weights[here] * self.gaps[here])
        alone = going**2 @ weights + going @ slope, coming**2 @ weights - coming @ slope
        changes: Numbers = np.add.outer(*alone) - 2 * ((going * weights) @ coming.T)
        return changes

    def _move(self, profile: int, source: int, destination: int) -> None:
        for fold, number in (source, -1), (destination, 1):
            self.held[fold, profile] += number
            self.groups[fold] += number
            self.gaps[fold] += ITEM * number * self.profiles[:, profile].astype(np.int64)


def _apportion(number: int, firsts: Sequence[int], steps: Sequence[int]) -> list[int]:
    """How many each fold gets if every group goes where it costs least, and a fold's cost rises by a step each time."""

    def within(cost: int) -> list[int]:
        return [(cost - first) // step + 1 if cost >= first else 0 for first, step in zip(firsts, steps, strict=True)]

    highest = min(first + (number - 1) * step for first, step in zip(firsts, steps, strict=True))
    costs = range(min(firsts), highest + 1)
    last = costs[bisect_left(costs, number, key=lambda cost: sum(within(cost)))]
    quotas = within(last - 1)
    for fold, most in enumerate(within(last)):
        quotas[fold] = min(most, quotas[fold] + number - sum(quotas))
    return quotas


def _interleave(quotas: list[int], numbers: Numbers) -> Numbers:
    """Spreads each fold's quota evenly along a row of profiles, so that it gets its share of large and small."""
    if len(numbers) == 1:
        return np.array(quotas)[:, None]
    places = np.concatenate([(2 * np.arange(quota) + 1) * 2**31 // max(quota, 1) for quota in quotas])
    folds = np.repeat(np.arange(len(quotas)), quotas)[np.argsort(places, kind="stable")]
    cells = folds * len(numbers) + np.repeat(np.arange(len(numbers)), numbers)
    return np.bincount(cells, minlength=len(quotas) * len(numbers)).reshape(len(quotas), -1)
