"""The project's true random sample.

Every comment has a fixed place in one shuffled order, and random draws follow that order. The sample is the stretch
at its start where everything has been looked at, whoever or whatever chose it. Leaving out the comments that a model
reached first would make the rare classes look rarer than they are.
"""

import numpy as np
from numpy.typing import NDArray

from corpus.shuffling import scramble

# Beyond any release's seed, so that the sample has nothing to do with the folds.
SEED = 2**32
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def in_random_order(comments: Ints) -> Ints:
    return comments[np.argsort(scramble(comments, SEED))]


def in_sample(comments: Ints, languages: Ints, looked_at: Flags) -> Flags:
    """Takes every comment that is routed, with a number for its language."""
    places, inside = scramble(comments, SEED), looked_at.copy()
    for language in np.unique(languages[~looked_at]):
        own = languages == language
        inside[own] = places[own] < places[own & ~looked_at].min()
    return inside
