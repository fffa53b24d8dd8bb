"""Sorting comments into a project's languages."""

from collections.abc import Sequence

from corpus.language.codes import OTHER, UNDETERMINED, check_code, language_name
from corpus.words import Worded
lazy from corpus.language.sorting import sort

__all__ = ["OTHER", "UNDETERMINED", "check_code", "language_name", "sort_languages"]


def sort_languages(texts: Sequence[Worded], languages: tuple[str, ...]) -> list[str]:
    """For each scrubbed text, one of `languages` (codes from `check_code`), OTHER or UNDETERMINED."""
    if not languages:
        return [UNDETERMINED] * len(texts)
    return sort(texts, languages)
