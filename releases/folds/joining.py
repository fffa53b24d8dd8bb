"""Joins items that must stay together for any of several reasons."""

from collections.abc import Sequence

import numpy as np

from corpus.duplicates import link


def join_groups(*keys: Sequence[int]) -> list[int]:
    """Items that share a value in any one list, even through others, get the first list's lowest value among them."""
    values, groups = np.unique(np.asarray(keys[0], np.int64), return_inverse=True)
    leaders = np.arange(len(values))
    for key in keys[1:]:
        shared = np.asarray(key, np.int64)
        if len(shared) != len(groups):
            raise ValueError("Every list needs a value for each item.")
        order = np.argsort(shared)
        linked = np.diff(shared[order]) == 0
        link(leaders, groups[order[:-1][linked]], groups[order[1:][linked]])
    joined: list[int] = values[leaders[groups]].tolist()
    return joined
