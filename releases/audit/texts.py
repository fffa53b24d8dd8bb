"""Finds the copies and the personal data among a dataset's comments."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from corpus.duplicates import fingerprint, group
from corpus.parallel import spread, start_helpers
from corpus.privacy import MASKS, findings, scrub
from corpus.words import worded
from releases.audit.dataset import unguarded

KINDS = {
    findings.USER: "user name",
    findings.NAME: "person's name",
    findings.PHONE: "phone number",
    findings.EMAIL: "e-mail address",
    findings.URL: "link",
    findings.ADDRESS: "postal address",
    findings.PAYMENT: "payment details",
    findings.ID: "identity number",
    findings.IP: "IP address",
}
# How other datasets mask a mention.
_PLACEHOLDER = re.compile(r"@(?<![\w.]@)(?:user(?:name)?|usuario|mention)(?![\w@]|\.\w)", re.I)
_CHUNK = 2000
_WORTH_HELPERS = 50_000


class Examined(NamedTuple):
    # Numbered in an order that does not depend on the rows' order.
    groups: list[int]
    # The kinds of personal data in each comment, and the scrubber's doubt about it.
    kinds: list[tuple[str, ...]]


def examine_texts(texts: Sequence[str], rewordings: bool, progress: Callable[[int, int], None]) -> Examined:
    distinct = list(dict.fromkeys(texts))
    if len(distinct) >= _WORTH_HELPERS:
        start_helpers(_warm_up)
    found: list[tuple[bytes, tuple[str, ...]]] = []
    for _, chunk in spread(_examine, ((None, (distinct[at : at + _CHUNK],)) for at in range(0, len(distinct), _CHUNK))):
        found += chunk
        progress(len(found), len(distinct))
    # Chains of near copies are cut where their order has it. Sorted, the repaired files give the same groups again.
    prints = sorted({each for each, _ in found}, key=lambda each: (len(each), each))
    numbers: dict[int, int] = {}
    leaders = group(prints, rewordings).tolist()
    group_of = {each: numbers.setdefault(leader, len(numbers)) for each, leader in zip(prints, leaders, strict=True)}
    by_text = dict(zip(distinct, found, strict=True))
    return Examined([group_of[by_text[text][0]] for text in texts], [by_text[text][1] for text in texts])


def _warm_up() -> None:
    scrub("")


def _examine(texts: list[str]) -> list[tuple[bytes, tuple[str, ...]]]:
    """As in an import, copies are sought after masking: one reply sent to two people is one comment."""
    found = []
    for text in texts:
        given = _PLACEHOLDER.sub(findings.USER, unguarded(text))
        masked, doubt = scrub(given)
        kinds = [] if masked == given else [KINDS[mask] for mask in MASKS if masked.count(mask) > given.count(mask)]
        found.append((fingerprint(worded(masked)), (*kinds, doubt) if doubt else tuple(kinds)))
    return found
