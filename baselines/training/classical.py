"""The classifiers that learn from a matrix. With several labels per comment, each label gets its own."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances, linear_kernel, rbf_kernel
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
lazy from xgboost import XGBClassifier

from baselines.kinds import MOST_SQUARED
from baselines.recipes import Part, Recipe
from baselines.training.resampling import resample
from corpus.errors import Refused


def estimator(classifier: Part, rows: int) -> Any:
    settings = classifier.settings
    common = {"class_weight": "balanced" if settings.get("balanced") else None, "random_state": 0}
    match classifier.kind:
        case "logistic-regression":
            return LogisticRegression(C=settings["C"], max_iter=settings["max_iter"], **common)
        case "naive-bayes":
            return MultinomialNB(alpha=settings["alpha"])
        case "gaussian-naive-bayes":
            return GaussianNB()
        case "svm":
            return SVC(C=settings["C"], kernel=settings["kernel"], **common)
        case "knn":
            return KNeighborsClassifier(min(settings["neighbours"], rows))
        case "xgboost":
            named = {"n_estimators" if name == "trees" else name: value for name, value in settings.items()}
            return XGBClassifier(**named, n_jobs=1, random_state=0)
    tree = {"max_depth": settings["max_depth"] or None, "min_samples_split": settings["min_samples_split"], **common}
    if classifier.kind == "random-forest":
        return RandomForestClassifier(settings["trees"], **tree)
    return DecisionTreeClassifier(**tree)


def as_distances(train: Any, test: Any) -> tuple[Any, Any]:
    if train.shape[0] > MOST_SQUARED:
        raise Refused(
            f"Distances take memory by the square, so they are limited to {MOST_SQUARED:,} training comments; "
            f"this has {train.shape[0]:,}."
        )
    return euclidean_distances(train), euclidean_distances(test, train)


def classify(recipe: Recipe, train: Any, truth: NDArray[np.bool_], test: Any, multi_label: bool) -> NDArray[np.bool_]:
    if recipe.distances:
        train, test = as_distances(train, test)
    # Without resampling, all the labels' classifiers see the same matrix.
    shared = _prepared(recipe.classifier, train, test) if recipe.resampling == "none" else None

    def predict(target: NDArray[Any]) -> NDArray[Any]:
        values, classes = np.unique(target, return_inverse=True)
        if len(values) == 1:
            return np.repeat(values, test.shape[0])
        resampled, classes = resample(recipe.resampling, train, classes)
        model, known, unknown = shared or _prepared(recipe.classifier, resampled, test)
        # Gaussian naive Bayes divides by a variance, which is 0 if the features are all alike.
        with warnings.catch_warnings(), np.errstate(divide="ignore", invalid="ignore"):
            # The number of iterations is one of the model's settings.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return np.asarray(values[model.fit(known, classes).predict(unknown)])

    if multi_label:
        return np.column_stack([predict(column) for column in truth.T])
    return np.asarray(np.eye(truth.shape[1], dtype=np.bool_)[predict(truth.argmax(axis=1))])


def _prepared(classifier: Part, train: Any, test: Any) -> tuple[Any, Any, Any]:
    model = estimator(classifier, train.shape[0])
    if classifier.kind != "svm" or train.shape[0] > MOST_SQUARED:
        return model, train, test
    # One matrix product gives the kernel that libsvm would work out a pair at a time, many times more slowly.
    model.set_params(kernel="precomputed")
    train, test = train.astype(np.float64, copy=False), test.astype(np.float64, copy=False)
    if classifier["kernel"] == "linear":
        return model, linear_kernel(train), linear_kernel(test, train)
    variance = train.multiply(train).mean() - train.mean() ** 2 if sparse.issparse(train) else train.var()
    gamma = 1 / (train.shape[1] * variance) if variance else 1.0
    return model, rbf_kernel(train, gamma=gamma), rbf_kernel(test, train, gamma=gamma)
