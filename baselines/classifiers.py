"""The baseline models. Each scores every class for every test comment; above 0 means that the class applies."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from baselines.features import Counts, tfidf

# Comments × classes: whether the comment has the class.
Indicators = NDArray[np.bool_]
Margins = NDArray[np.float64]
Model = Callable[[Counts, Indicators, Counts], Margins]


def majority(train: Counts, truth: Indicators, test: Counts) -> Margins:
    """Ignore the text, and score each class by how common it is in training."""
    shares = truth.sum(axis=0) / max(len(train), 1)
    return np.tile(shares - 0.5, (len(test), 1))


def linear_svm(train: Counts, truth: Indicators, test: Counts) -> Margins:
    """Character and word TF-IDF, with a class-balanced SVM for each class against the rest."""
    train_features, test_features = tfidf(train, test)
    if not train_features.shape[1]:
        return majority(train, truth, test)
    margins = np.empty((len(test), truth.shape[1]))
    for column, members in enumerate(truth.T):
        if members.all() or not members.any():
            margins[:, column] = np.inf if members.any() else -np.inf
            continue
        svm = LinearSVC(C=0.3, class_weight="balanced", dual=True, tol=0.01, random_state=0)
        with warnings.catch_warnings():
            # Copies with conflicting labels keep the solver short of its tolerance; the model is usable all the same.
            warnings.simplefilter("ignore", ConvergenceWarning)
            svm.fit(train_features, members)
        margins[:, column] = svm.decision_function(test_features)
    return margins


MODELS: dict[str, Model] = {"majority": majority, "default": linear_svm}


def predict(model: str, train: Counts, truth: Indicators, test: Counts, multi_label: bool) -> Indicators:
    """Train the named model and label the test comments. Ties go to the earlier class."""
    margins = MODELS[model](train, truth, test)
    chosen = margins > 0 if multi_label else np.zeros(margins.shape, dtype=np.bool_)
    # No label at all is an answer only if some training comment has none.
    if truth.any(axis=1).all():
        chosen[np.arange(len(test)), margins.argmax(axis=1)] = True
    return chosen
