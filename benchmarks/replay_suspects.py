"""Flips some labels at random, and sees how many are suspected: python -m benchmarks.replay_suspects [FILE...]

A flipped comment gets any other class; with several labels, one class is added or removed. No votes are used.
"""

from argparse import ArgumentParser
from dataclasses import replace
from statistics import fmean

import numpy as np

from baselines.learning.suspects import out_of_fold, rank_suspects
from baselines.recommended import Encoded, encode
from benchmarks.corpora import Corpus, add_corpus_arguments, chosen_corpora


def replay(corpus: Corpus, comments: Encoded, share: float, seed: int) -> tuple[float, float]:
    """The share of the flips among as many top suspects, and the share of those whose old label is proposed."""
    random = np.random.default_rng(seed)
    size, classes = corpus.truth.shape
    flipped = random.choice(size, max(round(share * size), 1), replace=False)
    truth = corpus.truth.copy()
    for row in flipped:
        if corpus.multi_label:
            truth[row, random.integers(classes)] ^= True
        else:
            truth[row] = np.roll(truth[row], random.integers(1, classes))
    # The folds too are made from the flipped labels, as a release's would be.
    folds = replace(corpus, truth=truth).folds(seed=seed)
    probabilities = out_of_fold(comments, truth, corpus.groups, folds, corpus.multi_label)
    top = rank_suspects(probabilities, truth, corpus.groups, corpus.classes, corpus.multi_label, limit=len(flipped))
    caught = [suspect for suspect in top if (truth[suspect.row] != corpus.truth[suspect.row]).any()]
    restored = sum(suspect.likelier == tuple(np.flatnonzero(corpus.truth[suspect.row]).tolist()) for suspect in caught)
    return len(caught) / len(flipped), restored / max(len(caught), 1)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_corpus_arguments(parser, ["homo-mex-1"])
    parser.add_argument("--share", type=float, default=0.05, help="the share of labels flipped, and of suspects read")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    if not 0 < options.share < 1:
        parser.error("--share must lie between 0 and 1")

    for corpus in chosen_corpora(options):
        if len(corpus.classes) < 2:
            raise SystemExit(f"{corpus.name} has only one class.")
        comments = encode(corpus.texts)
        caught, restored = zip(*(replay(corpus, comments, options.share, seed) for seed in options.seeds), strict=True)
        print(
            f"{corpus.name}: {fmean(caught):.1%} of the flips ({min(caught):.1%} to {max(caught):.1%}) are in the top "
            f"{options.share:.0%} of suspects; the old label is proposed for {fmean(restored):.0%} of those"
        )


if __name__ == "__main__":
    main()
