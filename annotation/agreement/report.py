"""A project's agreement, for each language and level."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from annotation.agreement.alpha import measure, reading
from annotation.agreement.metrics import metric_for
from annotation.models import Round, Vote
from annotation.patterns import choices_in, pattern_of
from annotation.progress import Tally, study_rounds, tally_tasks
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Level, Taxonomy
from corpus.columns import Ints
from corpus.models import ALL, Comment, Project
from corpus.projects import comment_languages

# Votes on a held comment count. Erased and excluded comments are no longer part of the study.
IN_STUDY = (Comment.State.READY, Comment.State.HELD)

Rows = list[dict[str, Any]]


def count_patterns(tallies: Iterable[Tally], language: str = ALL) -> Counter[str]:
    """How many comments have each pattern of independent votes."""
    patterns: Counter[str] = Counter()
    for tally in tallies:
        if tally.state in IN_STUDY and language in (ALL, tally.language) and "|" in tally.blind_pattern:
            patterns[tally.blind_pattern] += tally.tasks
    return +patterns


def at_level(taxonomy: Taxonomy, level: Level, patterns: Mapping[str, int]) -> Counter[tuple[str, ...]]:
    """The patterns in this level's classes, without the votes that are too coarse for it."""
    classes = cache(lambda choice: taxonomy.at(level, choice))
    counts: Counter[tuple[str, ...]] = Counter()
    for pattern, items in patterns.items():
        counts[tuple(sorted(filter(None, map(classes, choices_in(pattern)))))] += items
    return counts


def usable_levels(taxonomy: Taxonomy, patterns: Iterable[str]) -> list[Level]:
    return taxonomy.usable_levels(choice for pattern in patterns for choice in choices_in(pattern))


def measure_levels(taxonomy: Taxonomy, patterns: Counter[str], metric: str = "nominal", interval: bool = True) -> Rows:
    rows = []
    for level in usable_levels(taxonomy, patterns):
        chosen = metric_for(taxonomy, level, metric)
        found = measure(at_level(taxonomy, level, patterns), chosen, interval)
        plainly = found.undefined if found.alpha is None else reading(found.alpha)
        notes = {"metric": chosen.name, "too_coarse": patterns.total() - found.items, "reading": plainly}
        rows.append({"level": level.name, **asdict(found), **notes})
    return rows


def measure_overall(project: Project, tallies: Iterable[Tally]) -> Rows:
    """Each level's alpha over all languages together, without intervals."""
    return measure_levels(taxonomy_of(project), count_patterns(tallies), interval=False)


def measure_project(
    project: Project, tallies: list[Tally], metric: str = "nominal", among: Ints | None = None
) -> dict[str, Rows]:
    """`results` has a row for each language and level, and `withheld` those that the votes are too coarse for.

    If any votes have been set aside, `with_set_aside` has the results as they would be with those votes too.
    `among` has the ids of the tasks that were tallied, if not all were.
    """
    taxonomy, changes = taxonomy_of(project), _set_aside(project, among)
    report: dict[str, Rows] = {"results": [], "withheld": [], "with_set_aside": []}
    for language in dict.fromkeys([ALL, *comment_languages(project)]):
        patterns = count_patterns(tallies, language)
        if not patterns and language not in (ALL, *project.languages):
            continue
        rows = measure_levels(taxonomy, patterns, metric)
        names = [row["level"] for row in rows]
        found = {
            "results": rows,
            "withheld": [{"level": each.name} for each in taxonomy.levels if each.name not in names],
        }
        if changes:
            found["with_set_aside"] = measure_levels(taxonomy, count_patterns([*tallies, *changes], language), metric)
        for part, part_rows in found.items():
            report[part] += [{"language": language, **row} for row in part_rows]
    return report


def _set_aside(project: Project, among: Ints | None) -> list[Tally]:
    """What to add to the tallies so that they have the votes that were set aside."""
    rounds, members = study_rounds(project), list(project.members.filter(labeller__set_aside=True))
    votes = Vote.objects.filter(member__in=members, standing="aside", blind=True)
    votes = votes.filter(task__state__in=IN_STUDY, task__round__in=rounds)
    votes = votes.filter(task__replaced=False) if among is None else votes
    aside: dict[tuple[int, str, str], list[str]] = defaultdict(list)
    for task, language, pattern, choice in votes.values_list("task", "task__language", "task__blind_pattern", "choice"):
        aside[task, language, pattern].append(choice)
    if among is not None and aside:
        tallied = set(among.tolist())
        aside = {key: choices for key, choices in aside.items() if key[0] in tallied}
    return [
        Tally(rounds[0], False, IN_STUDY[0], language, True, "", "", each, change)
        for (_, language, pattern), choices in aside.items()
        for each, change in ((pattern, -1), (pattern_of(choices_in(pattern) + choices), 1))
    ]


def round_progress(project: Project) -> Rows:
    """Each round with its size, how much of it is finished, and its alphas."""
    tallies, rows = tally_tasks(project, with_replaced=True), []
    for round_ in study_rounds(project):
        own = [each for each in tallies if each.round == round_]
        kept = [each for each in own if each.state == Comment.State.READY and (each.finished or not each.replaced)]
        if own or round_.kind == Round.Kind.MAIN:
            size, finished = sum(each.tasks for each in kept), sum(each.tasks for each in kept if each.finished)
            rows.append({"round": round_, "size": size, "finished": finished, "alphas": measure_overall(project, own)})
    return rows
