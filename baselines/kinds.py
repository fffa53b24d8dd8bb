"""The kinds of features, resampling and classifier that a suite may combine, and the settings of each."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Kind:
    title: str
    # Features give one form of input; a classifier takes any of several.
    forms: tuple[str, ...]
    # A suite's value must have the default's type.
    defaults: dict[str, Any] = field(default_factory=dict)
    modules: tuple[str, ...] = ()


TORCH, ENCODER = ("torch",), ("torch", "transformers")
# The extra that installs each optional module.
EXTRAS = dict.fromkeys([*ENCODER, "peft", "huggingface_hub"], "neural") | {"xgboost": "boost", "imblearn": "boost"}

_NGRAMS = {"sizes": [1, 1], "unit": "words", "weighting": "tfidf", "min_comments": 1, "best": 0}
_TOKENS = {"remove": [], "encoder": "", "max_tokens": 128}
FEATURES = {
    "none": Kind("nothing", ("none",)),
    "recommended": Kind("the recommended features", ("recommended",), {"encoders": []}),
    "ngrams": Kind("n-grams", ("sparse",), {"remove": [], **_NGRAMS}),
    "vectors": Kind("averaged word vectors", ("dense",), {"remove": [], "vectors": ""}),
    "embeddings": Kind("embeddings", ("dense",), {"remove": [], "encoder": "", "pooling": "mean"}, ENCODER),
    "states": Kind("frozen token features", ("states",), _TOKENS, ENCODER),
    "subwords": Kind("subwords", ("subwords",), _TOKENS, ENCODER),
    "words": Kind("words", ("words",), {"remove": [], "vocabulary": 20_000, "max_tokens": 128}),
}

MATRICES = ("sparse", "dense", "distances")
_TREE = {"balanced": False, "max_depth": 0, "min_samples_split": 2}
_XGBOOST = {"trees": 100, "max_depth": 6, "learning_rate": 0.3, "min_child_weight": 1.0}
_NETWORK = {"balanced": False, "epochs": 10, "batch_size": 32, "learning_rate": 1e-3, "patience": 0}
_NETWORK |= {"optimiser": "adamw", "schedule": "constant", "dropout": 0.1}  # type: ignore[dict-item]
_LSTM = {"layers": 1, "hidden": 128, "bidirectional": False, "flatten": False, "dense": 0}
CLASSIFIERS = {
    "majority": Kind("Commonest class", ("none",)),
    "recommended": Kind("Recommended model", ("recommended",)),
    "logistic-regression": Kind("Logistic regression", MATRICES, {"balanced": False, "C": 1.0, "max_iter": 100}),
    "naive-bayes": Kind("Naive Bayes", ("sparse", "distances"), {"alpha": 1.0}),
    "gaussian-naive-bayes": Kind("Gaussian naive Bayes", ("dense", "distances")),
    "decision-tree": Kind("Decision tree", MATRICES, _TREE),
    "random-forest": Kind("Random forest", MATRICES, {**_TREE, "trees": 100}),
    "svm": Kind("SVM", MATRICES, {"balanced": False, "C": 1.0, "kernel": "rbf"}),
    "knn": Kind("Nearest neighbours", MATRICES, {"neighbours": 5}),
    "xgboost": Kind("XGBoost", MATRICES, {**_XGBOOST, "reg_alpha": 0.0, "reg_lambda": 1.0}, ("xgboost",)),
    "cnn": Kind("CNN", ("words",), {**_NETWORK, "dimensions": 49, "filters": 128, "width": 3, "l2": 0.0}, TORCH),
    "lstm": Kind("LSTM", ("states",), _NETWORK | _LSTM, TORCH),
    "fine-tuning": Kind("Fine-tuning", ("subwords",), _NETWORK | {"learning_rate": 2e-5}, TORCH),
    "lora": Kind("LoRA", ("subwords",), _NETWORK | {"learning_rate": 3e-4, "rank": 16}, (*TORCH, "peft")),
}

RESAMPLING = {
    "none": Kind("", tuple(kind.forms[0] for kind in FEATURES.values()) + MATRICES),
    "oversampling": Kind("oversampled", (*MATRICES, "words", "states", "subwords")),
    "smote": Kind("with SMOTE", MATRICES, modules=("imblearn",)),
}

CHOICES = {
    "remove": ("masks", "brackets", "punctuation", "emoji", "numbers", "stop-words", "case"),
    "unit": ("words", "characters"),
    "weighting": ("count", "binary", "tfidf"),
    "pooling": ("mean", "cls"),
    "kernel": ("linear", "rbf"),
    "optimiser": ("adamw", "nadam"),
    "schedule": ("constant", "linear"),
}
# Other numbers must be above 0.
MAY_BE_ZERO = {"best", "max_depth", "patience", "dropout", "dense", "l2", "reg_alpha", "reg_lambda", "min_child_weight"}
# The settings that name something pretrained. Each may be a table by language.
PRETRAINED = ("encoder", "vectors")
# A matrix of this many training comments, squared, takes 800 MB.
MOST_SQUARED = 10_000
