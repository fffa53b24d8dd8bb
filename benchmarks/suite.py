"""Scores a suite on a labelled corpus, with no project: python -m benchmarks.suite --help."""

import re
import time
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from baselines.crew import cross_validate
from baselines.estimates import count_trainers
from baselines.evaluation import Data, Example
from baselines.recipes import Part, Recipe
from baselines.suites import located, presets, read_suite
from benchmarks.corpora import Corpus, add_corpus_arguments, chosen_corpora
from corpus.errors import Refused
from releases.folds import assign_folds

LANGUAGES = {"english": "en", "tamil": "ta", "tamil-english": "ta-en"}


def language_of(corpus: Corpus) -> str:
    return LANGUAGES.get(corpus.name, "es")


def data_of(corpus: Corpus, rows: int = 0, folds: int = 5, scored: int = 0, grouped: bool = True) -> Data:
    """A random `rows` of the corpus, of which only the first `scored` folds are tested; 0 means all."""
    chosen = sorted(np.random.default_rng(0).permutation(len(corpus.texts))[: rows or None].tolist())
    every = corpus.labels
    labels, groups = [every[row] for row in chosen], corpus.groups[chosen].tolist() if grouped else chosen
    examples = [
        Example(row, corpus.texts[row], keys, fold, group, fold < (scored or folds))
        for row, keys, fold, group in zip(chosen, labels, assign_folds(groups, labels, folds, 0), groups, strict=True)
    ]
    return Data(examples, corpus.classes, corpus.multi_label)


def _changed(recipe: Recipe, changes: dict[str, float]) -> Recipe:
    def part(old: Part) -> Part:
        new = {name: type(old[name])(value) for name, value in changes.items() if name in old.settings}
        return Part(old.kind, old.settings | new)

    return replace(recipe, features=part(recipe.features), classifier=part(recipe.classifier))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_corpus_arguments(parser, ["spanish-hope"])
    parser.add_argument("--suite", default="default", help="a built-in suite, or a file")
    parser.add_argument("--models", default="", help="a regular expression that the models' keys must match")
    parser.add_argument("--language", help="for stop words and vectors; by default, the public corpus's")
    parser.add_argument("--encoder")
    parser.add_argument("--vectors")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=NUMBER", help="such as epochs=3 balanced=1")
    parser.add_argument("--rows", type=int, default=0, help="use only this many comments")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--scored", type=int, default=0, help="test only this many of the folds")
    parser.add_argument("--ungrouped", action="store_true", help="let copies cross folds, as the papers did")
    options = parser.parse_args()
    suite = presets().get(options.suite) or read_suite(Path(options.suite))
    for setting in ("encoder", "vectors"):
        if name := getattr(options, setting):
            suite = suite.overridden(setting, {"": located(name, Path.cwd())})
    changes = {name: float(value) for name, _, value in (each.partition("=") for each in options.set)}
    for corpus in chosen_corpora(options):
        data = data_of(corpus, options.rows, options.folds, options.scored, not options.ungrouped)
        models = suite.models(options.language or language_of(corpus)).items()
        chosen = {key: _changed(each, changes) for key, each in models if re.search(f"majority|{options.models}", key)}
        start = time.perf_counter()
        scores = cross_validate(chosen, data, count_trainers(options.folds))
        print(
            f"{corpus.name}: {len(data.texts):,} comments, {time.perf_counter() - start:.0f} s. Macro and weighted F1:"
        )
        for key, each in scores.items():
            print(f"  {each.macro_f1:.3f}  {each.weighted_f1:.3f}  {chosen[key].name}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except Refused as refusal:
        raise SystemExit(str(refusal)) from None
