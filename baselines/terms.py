"""Each class's most telling terms. They are counted when asked for and never stored, so none outlives an erasure."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from baselines.metrics import Labels
from baselines.tokens import tokenize
from corpus.columns import Codes, Ints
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


def telling_terms(comments: Sequence[tuple[str, Labels]], classes: Sequence[str], most: int) -> dict[str, list[Term]]:
    tokens, users, used = _uses([text for text, _ in comments])
    everywhere, total, found = np.bincount(used, minlength=len(tokens)), len(comments), {}
    for key in classes:
        member = np.array([key in labels for _, labels in comments], np.bool_)
        if not (size := int(member.sum())):
            continue
        within, rest = np.bincount(used[member[users]], minlength=len(tokens)), total - size
        common = np.flatnonzero((within >= MIN_COMMENTS) & (within * rest > (everywhere - within) * size))
        count, elsewhere = within[common], (everywhere - within)[common]
        prior = PRIOR_COMMENTS * everywhere[common] / (total + 1)
        cells = count + prior, size - count + PRIOR_COMMENTS - prior
        others = elsewhere + prior, rest - elsewhere + PRIOR_COMMENTS - prior
        odds = np.log(cells[0] / cells[1]) - np.log(others[0] / others[1])
        strength = odds / np.sqrt(sum(1 / each for each in cells + others))
        texts = [tokens[at] for at in common.tolist()]
        ranked = sorted(zip((-strength).tolist(), texts, count.tolist(), elsewhere.tolist(), strict=True))
        terms = (Term(text, -low, own, own / size, other / rest) for low, text, own, other in ranked if _is_term(text))
        found[key] = list(islice(terms, most))
    return found


def _uses(texts: list[str]) -> tuple[list[str], Ints, Ints]:
    """The distinct tokens; and each text's position paired, once, with the position of each token that it has."""
    spaced, words, tokens = [text.split() for text in texts], Codes(), Codes({"\0": 0})
    said = np.fromiter(map(words.__getitem__, chain.from_iterable(spaced)), np.int64)
    # Each distinct word is tokenized once, and all in one call. No stored text has a NUL, and it joins with nothing.
    parts = np.fromiter(map(tokens.__getitem__, tokenize("\0".join([*words, ""]))), np.int64)
    ends = np.flatnonzero(parts == 0)
    sizes = (np.diff(ends, prepend=-1) - 1)[said]
    places = np.repeat(ends[said] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
    users = np.repeat(np.repeat(np.arange(len(texts)), list(map(len, spaced))), sizes)
    pairs = np.sort(users * len(tokens) + parts[places])
    users, used = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(tokens))
    return list(tokens), users, used


def _is_term(token: str) -> bool:
    """A word or an emoji."""
    punctuation = len(token) == 1 and not token.isalnum() and token < "\u2100"
    return token not in MASKS and len(token) <= LONGEST and not punctuation
