"""The costly steps, as pure functions for helper processes, which run at a lower priority than labelling.

Each keeps to one thread, since there is a helper for each core already.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from baselines.learning.curves import learning_curves
from baselines.learning.selection import train_selector
from baselines.learning.suspects import Suspect, out_of_fold, rank_suspects
from baselines.recommended import encode


class Labelled(NamedTuple):
    texts: list[str]
    truth: NDArray[np.bool_]
    groups: NDArray[np.int64]
    multi_label: bool


@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]
def score_pool(known: Labelled, keywords: Sequence[str], pool: list[str]) -> tuple[NDArray[np.float64], bool]:
    """Each text's score, and whether a model gave them."""
    selector = train_selector(*known, keywords)
    return np.fromiter(selector.stream(pool), np.float64, len(pool)), bool(selector.model)


@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]
def find_suspects(known: Labelled, folds: Any, names: list[str], backing: list[float | None]) -> list[Suspect]:
    chances = out_of_fold(encode(known.texts), known.truth, known.groups, folds, known.multi_label)
    return rank_suspects(chances, known.truth, known.groups, names, known.multi_label, backing)


@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]
def draw_curves(known: Labelled, folds: Any) -> dict[str, Any]:
    return asdict(learning_curves(encode(known.texts), known.truth, known.groups, folds, known.multi_label))
