"""How long training will take without a GPU. The rates are rough, and come from the runs in docs/papers.md."""

import os
from dataclasses import dataclass

from baselines.recipes import Recipe
from corpus.errors import Refused

MOST_TRAINERS = 4
# Core-seconds for a thousand subwords to pass once through an encoder the size of BERT-base.
ENCODING = 2.5
SUBWORDS_PER_WORD = 1.7
# Core-seconds per thousand training comments: a part that grows in step with them, and one that grows by the square.
FITTING: dict[str, dict[str, tuple[float, float]]] = {
    "sparse": {"random-forest": (0.3, 0.3), "decision-tree": (0.2, 0.3), "svm": (0.02, 0.04), "xgboost": (0.5, 0)},
    "dense": {"random-forest": (2, 0.2), "decision-tree": (0.8, 0.1), "svm": (0.02, 0.05), "xgboost": (5, 0)},
    "distances": {"random-forest": (2, 1), "decision-tree": (1, 2), "svm": (0, 0.3), "xgboost": (5, 10)},
}
OTHER_FITTING = {"sparse": (0.03, 0.003), "dense": (0.1, 0.005), "distances": (0.02, 0.07)}
# Core-seconds for a step however short its comments are, and what learning from them costs against encoding them.
NETWORKS = {"cnn": (0.005, 0.0007), "lstm": (0.01, 0.04), "lora": (0.1, 2.2), "fine-tuning": (0.2, 2.9)}


@dataclass(frozen=True)
class Size:
    """One language on one level."""

    comments: int
    words: int
    folds: int
    classes: int
    multi_label: bool
    # How many times larger the training data is once every class is as common as the commonest.
    balanced: float


def count_trainers(folds: int) -> int:
    """No more than a cell has folds, so that what a killed worker loses is never more than one cell."""
    asked = os.environ.get("MANDRAM_TRAINERS", "")
    if asked and not (asked.isascii() and asked.isdigit()):
        raise Refused("MANDRAM_TRAINERS must be a whole number.")
    return min(int(asked) if asked else min(os.cpu_count() or 1, MOST_TRAINERS), folds)


def takes_every_core(recipe: Recipe) -> bool:
    """A network over an encoder trains one fold at a time, for want of memory."""
    return recipe.form in ("states", "subwords")


def extracting_seconds(recipe: Recipe, size: Size) -> float:
    if recipe.form == "none":
        return 0
    if recipe.encoders and recipe.form != "subwords":
        return 10 + _passes(recipe, size) / _cores()
    return 30 * (recipe.features.kind == "vectors") + 5 * bool(recipe.modules) + size.words / 1e5


def fitting_seconds(recipe: Recipe, size: Size) -> float:
    """For all the folds."""
    share = (size.folds - 1) / size.folds * (1 if recipe.resampling == "none" else size.balanced)
    thousands, settings = size.comments * share / 1000, recipe.classifier.settings
    if recipe.form == "none":
        return 0
    if recipe.form == "recommended":
        seconds = (
            0.02 * size.classes + size.classes * size.words * share / 65_000 + 3 * thousands * len(recipe.encoders)
        )
    elif "epochs" in settings:
        step, passes = NETWORKS[recipe.classifier.kind]
        steps = thousands * 1000 / settings["batch_size"]
        seconds = settings["epochs"] * (steps * step + passes * share * _passes(recipe, size))
    else:
        linear, square = FITTING[recipe.form].get(recipe.classifier.kind, OTHER_FITTING[recipe.form])
        seconds = (0.1 if "trees" in settings else 0.01) + linear * thousands + square * thousands**2
        seconds *= settings.get("trees", 100) / 100 * (size.classes / 2 if size.multi_label else 1)
    return float(seconds * size.folds / (_cores() if takes_every_core(recipe) else count_trainers(size.folds) or 1))


def _passes(recipe: Recipe, size: Size) -> float:
    each = min(size.words / size.comments * SUBWORDS_PER_WORD + 2, recipe.features.settings.get("max_tokens", 256))
    bases = sum(0.3 if "minilm" in name.lower() else 1 for name in recipe.encoders) or 1
    return float(ENCODING * bases * each * size.comments / 1000)


def _cores() -> float:
    """A second core is worth less than the first."""
    return float((os.cpu_count() or 1) ** 0.8)


def in_words(seconds: float) -> str:
    """Rounded so as not to seem exact."""
    if seconds < 50:
        return "under a minute"
    units = (("day", 86_400, 2), ("hour", 3600, 1.5), ("minute", 60, 0))
    unit, length = next((unit, length) for unit, length, least in units if seconds >= least * length)
    amount = round(seconds / length)
    amount = 5 * round(amount / 5) if amount > 12 else amount
    return f"about {amount:,} {unit}{'s' * (amount != 1)}"
