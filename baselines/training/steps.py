"""The two steps of every model: extract what needs no labels once, then fit everything else inside a fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baselines import encoders, recommended
from baselines.evaluation import Fold, Indicators
from baselines.recipes import Part, Recipe, short_name
from baselines.tokens import tokenize
from baselines.training import classical, ngrams, sequences, vectors
from baselines.training.cleaning import clean
lazy from baselines.training import neural

Say = Callable[[str], object]


@dataclass(frozen=True)
class Extracted:
    """A row for each text. Nothing in it is fitted, so any fold, level and classifier may use it."""

    rows: Any

    def take(self, index: NDArray[np.intp]) -> Any:
        if isinstance(self.rows, list):
            return [self.rows[row] for row in index]
        return self.rows.take(index) if isinstance(self.rows, recommended.Encoded) else self.rows[index]


def extract(features: Part, texts: Sequence[str], say: Say) -> Extracted:
    if features.settings.get("remove"):
        texts = clean(texts, features["remove"], features.settings.get("language", ""))

    def progress(name: str) -> encoders.Progress:
        say(f"loading {short_name(name)}")
        return lambda done, total: say(f"encoding the comments, {100 * done // total}%")

    def embed(name: str) -> Any:
        return encoders.embed(texts, name, features.settings.get("pooling", "mean"), progress(name))

    match features.kind:
        case "none":
            return Extracted(np.empty((len(texts), 0)))
        case "recommended":
            return Extracted(recommended.encode(texts, [embed(name) for name in features["encoders"]]))
        case "ngrams":
            return Extracted(ngrams.count(texts, features))
        case "vectors":
            say(f"loading {short_name(features['vectors'])}")
            return Extracted(vectors.average(texts, features["vectors"]))
        case "embeddings":
            return Extracted(embed(features["encoder"]))
        case "words":
            return Extracted([tokenize(text)[: features["max_tokens"]] for text in texts])
    return Extracted(sequences.encode(texts, features, progress(features["encoder"])))


def predict(recipe: Recipe, extracted: Extracted, fold: Fold, say: Say) -> Indicators:
    """Labels the fold's test comments. Their true labels are not within its reach."""
    train, test = extracted.take(fold.train), extracted.take(fold.test)
    if recipe.form == "none":
        return np.tile(_commonest(fold.truth, fold.multi_label), (len(fold.test), 1))
    if recipe.form == "recommended":
        return recommended.fit(train, fold.truth, fold.groups, fold.multi_label).predict(test)
    if recipe.features.kind == "ngrams":
        train, test = ngrams.weigh(train, test, fold.truth, recipe.features)
    elif recipe.features.kind == "words":
        train, test = sequences.number_words(train, test, recipe.features)
    if not isinstance(train, list):
        return classical.classify(recipe, train, fold.truth, test, fold.multi_label)
    return neural.classify(recipe, train, fold.truth, fold.groups, test, fold.multi_label, say)


def _commonest(truth: Indicators, multi_label: bool) -> Indicators:
    """Ties go to the earlier class. No label at all is an answer only if some training comment has none."""
    shares = truth.mean(axis=0)
    chosen = (shares > 0.5) & multi_label
    chosen[shares.argmax()] |= truth.any(axis=1).all()
    return np.asarray(chosen)
