"""A project's agreement, for each language and level."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from annotation.models import Vote
from annotation.progress import Tally, study_rounds
from annotation.schemes import taxonomy_of
from annotation.votes import choices_in, pattern_of
from corpus.models import ALL, Comment, Project
from corpus.projects import comment_languages

# Votes on a held comment count. Erased and excluded comments are no longer part of the study.
IN_STUDY = (Comment.State.READY, Comment.State.HELD)


Rows = list[dict[str, Any]]


def measure_project(project: Project, tallies: list[Tally]) -> dict[str, Rows]:
    """`results` has a row for each language and level, and `withheld` those that the votes are too coarse for.

    If any votes have been set aside, `with_set_aside` has the results as they would be with those votes too.
    """
    counts: Counter[tuple[str, str]] = Counter()
    for tally in tallies:
        if tally.state in IN_STUDY:
            counts[tally.language, tally.blind_pattern] += tally.tasks
    results, withheld = measure_patterns(project, counts)

    aside = defaultdict(list)
    members = project.members.filter(labeller__set_aside=True)
    votes = Vote.objects.filter(member__in=members, standing="aside", blind=True, task__replaced=False)
    votes = votes.filter(task__state__in=IN_STUDY, task__round__in=study_rounds(project))
    for task, language, pattern, choice in votes.values_list("task", "task__language", "task__blind_pattern", "choice"):
        aside[task, language, pattern].append(choice)
    for (_, language, pattern), choices in aside.items():
        counts[language, pattern] -= 1
        counts[language, pattern_of(choices_in(pattern) + choices)] += 1
    with_set_aside = measure_patterns(project, +counts)[0] if aside else []
    return {"results": results, "withheld": withheld, "with_set_aside": with_set_aside}


def measure_overall(project: Project, tallies: Iterable[Tally]) -> Rows:
    """Each level's figures over all languages together."""
    counts: Counter[tuple[str, str]] = Counter()
    for tally in tallies:
        counts[ALL, tally.blind_pattern] += tally.tasks * (tally.state in IN_STUDY)
    return [row for row in measure_patterns(project, +counts)[0] if row["language"] == ALL]


def measure_patterns(project: Project, counts: Counter[tuple[str, str]]) -> tuple[Rows, Rows]:
    """From the number of comments with each language and pattern of independent votes."""
    from annotation.agreement.alpha import masi, measure, nominal, reading

    taxonomy = taxonomy_of(project)
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    for (language, pattern), items in counts.items():
        if "|" in pattern:
            for scope in {language, ALL}:
                by_language[scope][pattern] += items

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
    return results, withheld
