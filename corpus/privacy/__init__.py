"""Mask personal data in comments, and say which comments a coordinator must check."""

from corpus.privacy.commenters import name_keys
from corpus.privacy.findings import MASKS
from corpus.privacy.scrubber import Scrubbed, doubtful_spans, mask_phrase, scrub, scrub_all

__all__ = ["MASKS", "Scrubbed", "doubtful_spans", "mask_phrase", "name_keys", "scrub", "scrub_all"]
