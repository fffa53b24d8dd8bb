"""The recommended model's macro-F1 and CPU time on grouped 5-fold: python -m benchmarks.recommended [FILE...]"""

import random
import resource
import time
from argparse import ArgumentParser
from hashlib import sha256
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score

from baselines.encoders import embed
from baselines.learning.curves import learning_curves
from baselines.recommended import ENCODERS, Encoded, encode, fit
from benchmarks.corpora import PUBLIC, Corpus, add_corpus_arguments, chosen_corpora

# The fold of comments that are only ever trained on, and of those that are not used at all.
TRAINING, UNUSED = -1, -2


def class_f1(corpus: Corpus, comments: Encoded, folds: NDArray[np.intp]) -> list[float]:
    """Of the pooled out-of-fold predictions."""
    predicted = np.zeros_like(corpus.truth)
    for fold in range(folds.max() + 1):
        train, test = np.flatnonzero((folds != fold) & (folds != UNUSED)), np.flatnonzero(folds == fold)
        model = fit(comments.take(train), corpus.truth[train], corpus.groups[train], corpus.multi_label)
        predicted[test] = model.predict(comments.take(test))
    return [f1_score(*pair) for pair in zip(corpus.truth[folds >= 0].T, predicted[folds >= 0].T, strict=True)]


def cached_embeddings(texts: list[str], name: str, folder: Path) -> NDArray[np.float32]:
    path = folder / f"{sha256(repr([name, texts]).encode()).hexdigest()}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(path, embed(texts, name))
    return np.asarray(np.load(path))


def measure_scores(corpus: Corpus, seeds: list[int], cache: Path | None) -> None:
    embeddings = [cached_embeddings(corpus.texts, name, cache) for name in ENCODERS] if cache else []
    for seed in seeds:
        start = time.process_time()
        scores = class_f1(corpus, encode(corpus.texts, embeddings), corpus.folds(seed=seed))
        each = ", ".join(f"{name} {score:.3f}" for name, score in zip(corpus.classes, scores, strict=True))
        print(f"{corpus.name}, seed {seed}: {fmean(scores):.3f} in {time.process_time() - start:.1f} s ({each})")


def check_forecast(corpus: Corpus, seed: int, size: int, more: int = 1000) -> None:
    """Forecasts from about `size` comments, then adds about `more` others to every training fold."""
    turn = np.random.default_rng(seed).permutation(len(corpus.texts))[corpus.groups]
    if len(turn) < size + more:
        print(f"{corpus.name} has fewer than {size + more:,} comments.")
        return
    last_known, last_added = np.sort(turn)[[size - 1, size + more - 1]]
    folds = np.select([turn <= last_known, turn <= last_added], [corpus.folds(seed=seed), TRAINING], UNUSED)
    comments, known = encode(corpus.texts), np.flatnonzero(folds >= 0)
    curves = learning_curves(
        comments.take(known), corpus.truth[known], corpus.groups[known], folds[known], corpus.multi_label, more
    )
    for name, curve, after in zip(corpus.classes, curves.classes, class_f1(corpus, comments, folds), strict=True):
        told = curve.forecast
        forecast = f"forecast {told.gain:+.3f} ({told.low:+.3f} to {told.high:+.3f})" if told else "no forecast"
        print(f"{corpus.name}, {name}: F1 {curve.f1[-1]:.3f}, {forecast}, found {after - curve.f1[-1]:+.3f}")


def measure_scale(corpus: Corpus, size: int) -> None:
    """On comments made of a real one's first half and the second half of another of its class."""
    draw = random.Random(0)
    rows, labels = draw.choices(range(len(corpus.texts)), k=size), corpus.labels
    alike = {label: [t for t, own in zip(corpus.texts, labels, strict=True) if own == label] for label in set(labels)}
    pairs = ((corpus.texts[row], draw.choice(alike[labels[row]])) for row in rows)
    texts = [one[: len(one) // 2] + other[len(other) // 2 :] for one, other in pairs]
    start = time.process_time()
    comments = encode(texts)
    encoded = time.process_time()
    model = fit(comments, corpus.truth[rows], np.arange(size), corpus.multi_label)
    fitted = time.process_time()
    model.probabilities(comments)
    print(
        f"{corpus.name}, {size:,} comments: encoded in {encoded - start:.1f} s, fitted in {fitted - encoded:.1f} s, "
        f"scored in {time.process_time() - fitted:.1f} s; "
        f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_corpus_arguments(parser, list(PUBLIC))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="of the folds")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--neural", type=Path, metavar="CACHE", help="blend in the encoders; keep embeddings here")
    instead.add_argument(
        "--forecast", type=int, metavar="N", help="check the learning curves' forecast from N comments"
    )
    instead.add_argument("--scale", type=int, metavar="N", help="time one fit on N spliced comments")
    options = parser.parse_args()
    for corpus in chosen_corpora(options):
        if options.forecast:
            for seed in options.seeds:
                check_forecast(corpus, seed, options.forecast)
        elif options.scale:
            measure_scale(corpus, options.scale)
        else:
            measure_scores(corpus, options.seeds, options.neural)


if __name__ == "__main__":
    main()
