"""Mask personal data in comments, and say which comments a coordinator must check."""

from corpus.privacy.commenters import Names, phrase_key, spell_names
from corpus.privacy.findings import MASKS
from corpus.privacy.scrubber import Scrubbed, doubtful_spans, mask_matching, mask_phrase, scrub, scrub_all

__all__ = [
    "MASKS",
    "Names",
    "Scrubbed",
    "doubtful_spans",
    "mask_matching",
    "mask_phrase",
    "phrase_key",
    "scrub",
    "scrub_all",
    "spell_names",
]
