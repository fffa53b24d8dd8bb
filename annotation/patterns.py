"""A comment's votes as one short text. Few patterns exist however large a corpus is, so they can be counted."""

from collections.abc import Iterable


def pattern_of(choices: Iterable[str]) -> str:
    return "|".join(sorted(choices))


def choices_in(pattern: str) -> list[str]:
    return pattern.split("|") if pattern else []


def signed_pattern_of(votes: Iterable[tuple[int, str]]) -> str:
    return pattern_of(f"{member}:{choice}" for member, choice in votes)


def signed_votes_in(pattern: str) -> list[tuple[int, str]]:
    return sorted(
        (int(member), choice) for member, _colon, choice in (each.partition(":") for each in choices_in(pattern))
    )


def votes_needed(votes: int, agreeing: int) -> int:
    """As many as the project asks for, and more than half."""
    return max(agreeing, votes // 2 + 1)
