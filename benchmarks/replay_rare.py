"""Replays the labelling of a corpus with rare classes first: python -m benchmarks.replay_rare [FILE...]

Labels are hidden until a comment is drawn, and the model is retrained after every batch. A comment counts as rare if
it has any class but the largest.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from baselines.learning.selection import train_selector
from baselines.recommended import Encoded, encode
from benchmarks.corpora import Corpus, add_corpus_arguments, chosen_corpora


def replay(
    corpus: Corpus, pool: Encoded, labels: int, batch: int, random_share: float, keywords: Sequence[str], seed: int
) -> NDArray[np.intp]:
    """The rows that get labelled, starting from none."""
    shuffled = np.random.default_rng(seed).permutation(len(pool))
    drawn = np.zeros(0, np.intp)
    while len(drawn) < labels:
        texts = [corpus.texts[row] for row in drawn]
        selector = train_selector(texts, corpus.truth[drawn], corpus.groups[drawn], corpus.multi_label, keywords)
        waiting = shuffled[~np.isin(shuffled, drawn)]
        size = min(batch, labels - len(drawn))
        at_random, rest = np.split(waiting, [round(size * random_share)])
        best = rest[np.argsort(-selector.scores(pool.take(rest)), kind="stable")[: size - len(at_random)]]
        drawn = np.concatenate([drawn, at_random, best])
    return drawn


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_corpus_arguments(parser, ["english", "tamil-english"])
    parser.add_argument("--labels", type=int, default=1000, help="how many comments get labelled")
    parser.add_argument("--batch", type=int, default=50, help="labels between retrainings")
    parser.add_argument("--random", type=float, default=0.2, help="the share of each batch that is drawn at random")
    parser.add_argument("--keywords", type=lambda value: value.split(","), default=[], help="word,word,a phrase")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    if options.labels < 1 or options.batch < 1 or not 0 <= options.random <= 1:
        parser.error("--labels and --batch must be at least 1, and --random between 0 and 1")

    for corpus in chosen_corpora(options):
        rare = np.delete(corpus.truth, corpus.truth.sum(axis=0).argmax(), axis=1).sum(axis=1) > 0
        if not rare.any():
            raise SystemExit(f"{corpus.name} has only one class.")
        pool, labels = encode(corpus.texts), min(options.labels, len(rare))
        runs = [
            replay(corpus, pool, labels, options.batch, options.random, options.keywords, seed)
            for seed in options.seeds
        ]
        found, by_chance = [int(rare[rows].sum()) for rows in runs], labels * rare.mean()
        print(
            f"{corpus.name}: {fmean(found) / by_chance:.2f}x ({min(found) / by_chance:.2f} to "
            f"{max(found) / by_chance:.2f}); {fmean(found):.0f} of {rare.sum()} rare comments in {labels} labels, "
            f"where random order finds {by_chance:.0f}"
        )
        for name, members in zip(corpus.classes, corpus.truth.T, strict=True):
            mean = fmean(members[rows].sum() for rows in runs)
            print(f"  {name}: {mean:.1f} against {labels * members.mean():.1f}", flush=True)


if __name__ == "__main__":
    main()
