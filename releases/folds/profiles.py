"""Sorts groups by profile: how many items of each stratum they hold. Groups of one profile are interchangeable."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from corpus.shuffling import scramble

Numbers = NDArray[np.int64]
Parts = Callable[[Hashable], Iterable[Hashable]]

# Beyond either limit the smallest strata are left to chance.
MOST_STRATA = 1000
_MOST_BYTES = 2**26


def find_profiles(
    groups: Numbers, strata: Sequence[Hashable], parts: Parts | None, seed: int
) -> tuple[Numbers, NDArray[np.integer]]:
    """Each group's profile, and the counts by stratum and profile. Groups are numbered from 0, with no gaps.

    Strata come largest first. The first is every item, so that the folds' sizes are evened like any class.
    """
    known: dict[Hashable, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(known.__getitem__, strata), np.int64, len(strata))
    group_sizes = np.bincount(groups)
    sums = np.zeros(len(group_sizes), np.uint64)
    np.add.at(sums, groups, scramble(np.arange(len(known)), seed)[codes])
    _, examples, profiles = np.unique(sums, return_index=True, return_inverse=True)

    # Only one example of each profile needs counting.
    chosen = (examples[profiles] == np.arange(len(profiles)))[groups]
    items = np.sort(codes[chosen] * len(examples) + profiles[groups[chosen]]) % len(examples)
    by_code = np.split(items, np.cumsum(np.bincount(codes[chosen], minlength=len(known)))[:-1])
    smallest_type = np.min_scalar_type(-int(group_sizes.max()) - 1)
    room = min(MOST_STRATA, _MOST_BYTES // (len(examples) * smallest_type.itemsize))
    members = _members(known, np.bincount(codes).tolist(), parts)[:room]
    counts = np.empty((len(members), len(examples)), smallest_type)
    for row, among in zip(counts, members, strict=True):
        row[:] = np.bincount(np.concatenate([by_code[code] for code in among]), minlength=len(examples))
    return profiles, counts


def _members(known: dict[Hashable, int], sizes: list[int], parts: Parts | None) -> list[tuple[int, ...]]:
    """For each stratum to be evened, the codes that count in it. The order in which `parts` answers plays no part."""
    members = defaultdict(list)
    for stratum, code in known.items():
        for part in set(parts(stratum)) if parts else [stratum]:
            members[part].append(code)
    distinct = {tuple(known.values()), *map(tuple, members.values())}
    return sorted(distinct, key=lambda codes: (-sum(sizes[code] for code in codes), codes))
