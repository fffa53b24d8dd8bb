"""Makes the rare classes of a training fold as common as the commonest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from imblearn.over_sampling import SMOTE

SMOTE_NEIGHBOURS = 5


def oversampled_rows(classes: NDArray[Any]) -> NDArray[np.intp]:
    """Every row, and then repeats drawn at random."""
    random = np.random.default_rng(0)
    members = [np.flatnonzero(classes == each) for each in np.unique(classes)]
    most = max(map(len, members))
    return np.concatenate([np.arange(len(classes)), *(random.choice(rows, most - len(rows)) for rows in members)])


def resample(method: str, features: Any, classes: NDArray[Any]) -> tuple[Any, NDArray[Any]]:
    if method == "oversampling":
        rows = oversampled_rows(classes)
        return features[rows], classes[rows]
    if method == "smote":
        values, sizes = np.unique(classes, return_counts=True)
        # A class at a time, so that one with few members does not cost the others their neighbours.
        for value, size in zip(values, sizes, strict=True):
            if 1 < size < sizes.max():
                neighbours = min(SMOTE_NEIGHBOURS, int(size) - 1)
                smote = SMOTE(sampling_strategy={value: sizes.max()}, k_neighbors=neighbours, random_state=0)
                features, classes = smote.fit_resample(features, classes)
    return features, classes
