"""Mask personal data in comments, and say which comments a coordinator must check."""

from corpus.privacy.commenters import name_keys, phrase_key
from corpus.privacy.findings import MASKS
from corpus.privacy.scrubber import Scrubbed, doubtful_spans, mask_matching, mask_phrase, scrub, scrub_all

__all__ = [
    "MASKS",
    "Scrubbed",
    "doubtful_spans",
    "mask_matching",
    "mask_phrase",
    "name_keys",
    "phrase_key",
    "scrub",
    "scrub_all",
]
