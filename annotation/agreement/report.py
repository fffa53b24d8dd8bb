"""A project's agreement, for each language and level."""

from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from annotation.progress import Tally
from annotation.schemes import taxonomy_of
from annotation.votes import choices_in
from corpus.models import ALL, Comment, Project
from corpus.projects import comment_languages

# Votes on a held comment count. Erased and excluded comments are no longer part of the study.
IN_STUDY = (Comment.State.READY, Comment.State.HELD)


def measure_project(project: Project, tallies: list[Tally]) -> dict[str, list[dict[str, Any]]]:
    """`results` has a row for each language and level; `withheld` has those that the votes are too coarse for."""
    from annotation.agreement.alpha import masi, measure, nominal, reading

    taxonomy = taxonomy_of(project)
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    for tally in tallies:
        if tally.state in IN_STUDY and "|" in tally.blind_pattern:
            for scope in {tally.language, ALL}:
                by_language[scope][tally.blind_pattern] += tally.tasks

    results, withheld = [], []
    for language in dict.fromkeys([ALL, *comment_languages(project)]):
        patterns = by_language[language]
        if not patterns and language not in (ALL, *project.languages):
            continue
        usable = taxonomy.usable_levels(choice for pattern in patterns for choice in choices_in(pattern))
        for level in taxonomy.levels:
            if level not in usable:
                withheld.append({"language": language, "level": level.name})
                continue
            at_level: Counter[tuple[str, ...]] = Counter()
            for pattern, items in patterns.items():
                at_level[tuple(sorted(filter(None, (taxonomy.at(level, each) for each in choices_in(pattern)))))] += (
                    items
                )
            found = measure(at_level, masi if level.multi_label else nominal)
            results.append(
                {"language": language, "level": level.name, **asdict(found)}
                | {"metric": "masi" if level.multi_label else "nominal", "too_coarse": patterns.total() - found.items}
                | {"reading": found.undefined if found.alpha is None else reading(found.alpha)}
            )
    return {"results": results, "withheld": withheld}
