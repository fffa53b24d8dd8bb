"""The project's true random sample.

Every comment has a fixed place in one shuffled order, and random draws follow that order. The sample is the stretch
at its start where everything has been looked at, whoever or whatever chose it. Leaving out the comments that a model
reached first would make the rare classes look rarer than they are.
"""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def shuffled_places(comments: Ints) -> NDArray[np.uint64]:
    """SplitMix64 of each id: the same on every machine, and unrelated to what a comment says."""
    mixed = comments.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def in_random_order(comments: Ints) -> Ints:
    return comments[np.argsort(shuffled_places(comments))]


def in_sample(comments: Ints, languages: Ints, looked_at: Flags) -> Flags:
    """Takes every comment that is routed, with a number for its language."""
    places, inside = shuffled_places(comments), looked_at.copy()
    for language in np.unique(languages[~looked_at]):
        own = languages == language
        inside[own] = places[own] < places[own & ~looked_at].min()
    return inside
