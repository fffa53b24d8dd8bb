"""Run the rules over a comment."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from corpus.privacy import addresses, handles, identifiers, introductions, links, mentions, numbers
from corpus.privacy.commenters import find_commenters, find_phrase, phrase_key
from corpus.privacy.findings import DOUBTS, NAME, Finding, IsName
from corpus.privacy.folding import Folded
from corpus.privacy.gates import Gates

# Where two rules find the same span, the earlier one names the mask.
RULES = (
    *links.RULES,
    *identifiers.RULES,
    *addresses.RULES,
    *mentions.RULES,
    *numbers.RULES,
    *handles.RULES,
    *introductions.RULES,
)
_MOST_PASSES = 6


class Scrubbed(NamedTuple):
    text: str
    held: str = ""


@cache
def _gates() -> Gates:
    return Gates(RULES)


def _find(text: Folded, is_name: IsName | None) -> list[Finding]:
    findings: list[Finding] = []
    for find in _gates().finders(text.cased):
        findings += find(text, is_name)
    if is_name:
        findings += find_commenters(text, is_name)
    return findings


def scrub(text: str, is_name: IsName | None = None) -> Scrubbed:
    """`is_name(key)` says whether a key is among the `name_keys` of someone in the comment's thread."""
    # A mask changes what stands beside what, so the result is final only once a pass finds nothing to mask.
    for _ in range(_MOST_PASSES):
        folded = Folded(text)
        findings = _find(folded, is_name)
        if not findings:
            return Scrubbed(text)
        certain = [finding for finding in findings if finding.verdict not in DOUBTS]
        if not certain:
            return Scrubbed(text, min(findings).verdict)
        text = folded.masked(certain)
    return Scrubbed(text, "too tangled to scrub")


def scrub_all(texts: Sequence[str], is_names: Sequence[IsName | None]) -> list[Scrubbed]:
    return [scrub(text, is_name) for text, is_name in zip(texts, is_names, strict=True)]


def doubtful_spans(text: str) -> list[tuple[int, int]]:
    """Where the doubt lies in a scrubbed text."""
    folded = Folded(text)
    doubts = (finding for finding in _find(folded, None) if finding.verdict in DOUBTS)
    return [(start, end) for start, end, _ in folded.locate(doubts)]


def mask_phrase(text: str, phrase: str, mask: str = NAME) -> str:
    """Mask each whole-word occurrence of a phrase, whatever its case, accents, spacing or case ending."""
    key, size = phrase_key(phrase)
    return mask_matching(text, key.__eq__, size, mask)


def mask_matching(text: str, is_phrase: IsName, size: int, mask: str = NAME) -> str:
    """As `mask_phrase`, for a phrase that is known only by its size and a test of its `phrase_key`."""
    folded = Folded(text)
    return folded.masked(find_phrase(folded, is_phrase, size, mask))
