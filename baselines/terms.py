"""Each class's most telling terms. They are counted when asked for and never stored, so none outlives an erasure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from math import log, sqrt
from typing import NamedTuple

from baselines.metrics import Labels
from baselines.tokens import tokenize
from corpus.privacy import MASKS

# A term of one comment tells of that comment, not of its class.
MIN_COMMENTS = 2
# As if each side also had this many comments of the whole corpus, which damps the rare terms.
PRIOR_COMMENTS = 20
LONGEST = 30


class Term(NamedTuple):
    text: str
    # The log-odds ratio between the class and the rest, in standard errors.
    strength: float
    comments: int
    share: float
    share_elsewhere: float


def telling_terms(comments: Iterable[tuple[str, Labels]], classes: Sequence[str], most: int) -> dict[str, list[Term]]:
    # Words recur, and finding their terms is the slow part.
    terms_in = cache(lambda word: list(filter(_is_term, tokenize(word))))
    counts: dict[Labels, Counter[str]] = defaultdict(Counter)
    sizes: Counter[str] = Counter()
    total = 0
    for text, labels in comments:
        counts[labels].update(set(chain.from_iterable(map(terms_in, text.split()))))
        sizes.update(labels)
        total += 1
    everywhere: Counter[str] = Counter()
    within: dict[str, Counter[str]] = {key: Counter() for key in classes}
    for labels, terms in counts.items():
        for counter in (everywhere, *map(within.__getitem__, labels)):
            counter.update(terms)

    def rate(term: str, count: int, size: int) -> Term:
        elsewhere, rest = everywhere[term] - count, total - size
        prior = PRIOR_COMMENTS * everywhere[term] / (total + 1)
        cells = count + prior, size - count + PRIOR_COMMENTS - prior
        others = elsewhere + prior, rest - elsewhere + PRIOR_COMMENTS - prior
        odds = log(cells[0] / cells[1]) - log(others[0] / others[1])
        return Term(term, odds / sqrt(sum(1 / each for each in cells + others)), count, count / size, elsewhere / rest)

    found = {}
    for key in (key for key in classes if sizes[key]):
        common = [(term, count) for term, count in within[key].items() if count >= MIN_COMMENTS]
        rated = [rate(term, count, sizes[key]) for term, count in common] if sizes[key] < total else []
        telling = [term for term in rated if term.share > term.share_elsewhere]
        found[key] = sorted(telling, key=lambda term: (-term.strength, term.text))[:most]
    return found


def _is_term(token: str) -> bool:
    """A word or an emoji."""
    punctuation = len(token) == 1 and not token.isalnum() and token < "\u2100"
    return token not in MASKS and len(token) <= LONGEST and not punctuation
