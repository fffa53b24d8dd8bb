"""How often the 95% interval for alpha covers the true value: python -m benchmarks.intervals"""

from collections import Counter

import numpy as np

from annotation.agreement.alpha import measure


def coverage(shares: list[float], items: int, trials: int, care: float = 0.85) -> float:
    """Each of three annotators gives the true label with probability `care`, and otherwise draws one by the shares.

    Two votes then agree beyond chance only if both were careful, so the true alpha is `care` squared.
    """
    chance, covered = np.random.default_rng(1), 0
    for _ in range(trials):
        truth, guesses = (chance.choice(len(shares), (items, votes), p=shares) for votes in (1, 3))
        votes = np.sort(np.where(chance.random((items, 3)) < care, truth, guesses)).astype(str)
        found = measure(Counter(map(tuple, votes.tolist())))
        covered += found.alpha is not None and found.low <= care**2 <= found.high
    return covered / trials


if __name__ == "__main__":
    for name, shares in {"even": [1 / 3] * 3, "skewed": [0.8, 0.15, 0.05], "rare": [0.94, 0.055, 0.005]}.items():
        print(name, *(f"{items}: {coverage(shares, items, 1000):.1%}" for items in (50, 200, 1000)), sep="  ")
