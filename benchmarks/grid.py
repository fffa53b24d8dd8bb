"""Times the papers' n-gram models against a plain scikit-learn loop over the same cells: python -m benchmarks.grid."""

import os
import time
from argparse import ArgumentParser
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.metrics import euclidean_distances, f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from baselines.crew import cross_validate
from baselines.estimates import count_trainers
from baselines.evaluation import Data
from baselines.recipes import Recipe
from baselines.suites import presets
from baselines.tokens import tokenize
from baselines.training.classical import estimator
from baselines.training.cleaning import clean
from benchmarks.corpora import add_corpus_arguments, chosen_corpora
from benchmarks.suite import data_of, language_of

SUITES = ("chakravarthi-2021", "labtl-2024")


class Distances(TransformerMixin, BaseEstimator):
    def fit(self, train: Any, _: Any = None) -> Distances:
        self.train_ = train
        return self

    def transform(self, rows: Any) -> Any:
        return euclidean_distances(rows, self.train_)


def plain(recipe: Recipe, data: Data) -> float:
    """A pipeline and `cross_val_predict`, as a notebook would have them, on text that is cleaned once."""
    features = recipe.features
    words = {"tokenizer": tokenize, "token_pattern": None, "lowercase": False, "ngram_range": tuple(features["sizes"])}
    binary = features["weighting"] == "binary"
    steps = [CountVectorizer(min_df=features["min_comments"], binary=binary, dtype=np.float64, **words)]
    # The order of a sum sets its last bit, and the last bit settles ties between nearest neighbours.
    steps += [FunctionTransformer(lambda counts: counts.sorted_indices()), TfidfTransformer()] * (
        features["weighting"] == "tfidf"
    )
    steps += [SelectKBest(chi2, k=features["best"])] * bool(features["best"]) + [Distances()] * recipe.distances
    model = make_pipeline(*steps, estimator(recipe.classifier, len(data.texts)))
    labels, folds = [each.labels[0] for each in data.examples], PredefinedSplit([each.fold for each in data.examples])
    texts = clean(data.texts, features["remove"], features["language"])
    return f1_score(labels, cross_val_predict(model, texts, labels, cv=folds), average="macro")


def core_seconds() -> float:
    """Of this process and the trainers that it has ended. Unlike the clock, a busy machine hardly moves them."""
    return sum(os.times()[:4])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_corpus_arguments(parser, ["homo-mex-1"])
    parser.add_argument("--rows", type=int, default=2000, help="use only this many comments; 0 for all")
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--each", action="store_true", help="print every cell")
    options = parser.parse_args()
    for corpus in chosen_corpora(options):
        if corpus.multi_label:
            raise SystemExit("The plain loop needs one label for each comment.")
        data = data_of(corpus, options.rows)
        models = {
            f"{name} {key}": recipe
            for name in options.suite
            for key, recipe in presets()[name].models(language_of(corpus)).items()
            if recipe.features.kind == "ngrams"
        }
        start, before = time.perf_counter(), core_seconds()
        ours = cross_validate(models, data, trainers := count_trainers(5))
        our_seconds, their_seconds, gaps = time.perf_counter() - start, 0.0, []
        between = core_seconds()
        for key, recipe in models.items():
            start = time.perf_counter()
            theirs = plain(recipe, data)
            their_seconds += (seconds := time.perf_counter() - start)
            gaps.append(abs(theirs - ours[key].macro_f1))
            if options.each or gaps[-1] > 1e-9:
                print(f"  {key}: {ours[key].macro_f1:.4f}; plain {theirs:.4f} in {seconds:.1f} s", flush=True)
        print(
            f"{corpus.name}, {len(data.texts):,} comments, {len(models)} models, 5 folds: {our_seconds:.1f} s with "
            f"{trainers} trainers, against {their_seconds:.1f} s: {their_seconds / our_seconds:.2f} times as fast. "
            f"Core-seconds: {between - before:.0f} against {core_seconds() - between:.0f}. "
            f"{sum(gap < 1e-9 for gap in gaps)} scores are equal, and the largest gap in macro-F1 is {max(gaps):.4f}."
        )


if __name__ == "__main__":
    main()
