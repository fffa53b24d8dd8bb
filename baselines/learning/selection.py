"""Scores unlabelled comments by how likely they are to belong to the classes that are short."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baselines.learning.keywords import Keywords
from baselines.recommended import Encoded, Model, encode, fit

CHUNK = 5000
# Once the short classes have this many comments, the keywords count half as much as they did at first.
KEYWORDS_HALVED_AT = 5


@dataclass(frozen=True)
class Selector:
    model: Model | None  # None until a class is short and has a comment to learn from
    needs: NDArray[np.float64]  # for each class: 0 for the largest, up to 1 for the shortest that has comments
    keywords: Keywords
    keyword_weight: float

    @property
    def ready(self) -> bool:
        """Whether there is anything to order by. If not, every score is 0."""
        return bool(self.model or self.keywords)

    def scores(self, pool: Encoded) -> NDArray[np.float64]:
        """Never negative; the highest should be labelled first."""
        scores = self._keyword_scores(pool.texts)
        return scores + self.model.probabilities(pool) @ self.needs if self.model else scores

    def stream(self, texts: Iterable[str]) -> Iterator[float]:
        """A score for each text in turn, with only a chunk of them in memory."""
        remaining = iter(texts)
        while chunk := list(islice(remaining, CHUNK)):
            yield from (self.scores(encode(chunk)) if self.model else self._keyword_scores(chunk)).tolist()

    def _keyword_scores(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return self.keyword_weight * np.array([self.keywords.score(text) for text in texts], np.float64)


def train_selector(
    texts: Sequence[str],
    truth: NDArray[np.bool_],
    groups: NDArray[np.integer[Any]],
    multi_label: bool,
    keywords: Iterable[str] = (),
) -> Selector:
    """From the labelled comments, of which there may be none. `truth` is comments × classes."""
    counts = truth.sum(axis=0)
    # Comments with no label at all are a class too, and often the largest.
    largest = max(counts.max(initial=1), (~truth.any(axis=1)).sum())
    needs = (1 - counts / largest) * (counts > 0)
    if not needs.any():
        return Selector(None, needs, Keywords(keywords), 1)
    needs /= needs.max()
    model = fit(encode(texts), truth, groups, multi_label)
    # Only keywords can find a class that has no comment yet.
    faded = 1 / (1 + (counts @ needs / KEYWORDS_HALVED_AT) ** 2)
    return Selector(model, needs, Keywords(keywords), faded if counts.all() else 1)
