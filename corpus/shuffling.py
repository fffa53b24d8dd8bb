"""A shuffle that is the same on every machine."""

import numpy as np
from numpy.typing import NDArray


def scramble(numbers: NDArray[np.integer], seed: int) -> NDArray[np.uint64]:
    """SplitMix64. Unlike numpy's generators, it cannot change with the version that is installed."""
    mixed = (numbers.astype(np.uint64) + np.uint64((seed * 0xD1342543DE82EF95 + 1) % 2**64)) * 0x9E3779B97F4A7C15
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed ^= mixed >> shift
        mixed *= factor
    mixed ^= mixed >> 31
    return mixed
