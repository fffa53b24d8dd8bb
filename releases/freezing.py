"""Freezes a project's settled labels, votes and folds as a numbered release."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import orjson
from django.db.models import F, Max, Q
from django.utils import timezone

from adjudication.consensus import Outcome
from adjudication.dawid_skene import likeliest_labels
from adjudication.disputes import current_decisions, judge_of
from annotation.agreement.report import measure_project
from annotation.models import Task, Vote
from annotation.progress import study_rounds, tally_tasks
from annotation.queueing import copy_sets
from annotation.routing import routable
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Taxonomy, split
from annotation.votes import ASIDE, COUNTED
from corpus import jobs
from corpus.errors import Refused
from corpus.importing.batches import first_unfinished_id
from corpus.language import OTHER, language_name
from corpus.listing import count_states, own_comments
from corpus.models import ALL, Comment, Job, Project
from corpus.projects import hasher_for
from corpus.sql import chunks, insert_rows, locked, snapshot
from corpus.text import grouping_copies
from releases.models import Release, ReleaseItem

MOST_FOLDS = 20
COLUMNS = ("release_id", "comment_id", "language", "choice", "rule", "decision_id", "group", "fold", "copies", "votes")


@dataclass(slots=True)
class Item:
    comment: int
    language: str
    outcome: Outcome
    decision: int | None
    group: int
    copies: int
    fold: int | None = None
    votes: list[tuple[Any, ...]] = field(default_factory=list)


def start_freeze(project: Project, folds: int = 5, seed: int = 0, rewordings: bool = False) -> Job:
    if not 2 <= folds <= MOST_FOLDS:
        raise Refused(f"A release has 2 to {MOST_FOLDS} folds, not {folds}.")
    if not 0 <= seed < 2**32:
        raise Refused(f"The seed must be a whole number from 0 to {2**32 - 1}.")
    return jobs.start_job(project, "release", folds=folds, seed=seed, rewordings=rewordings)


def latest_release(project: Project) -> Release | None:
    return project.releases.filter(ready=True).order_by("version").last()


def run_freeze(job: Job) -> dict[str, Any]:
    release = Release.objects.filter(job=job, ready=True).first() or _freeze(job, **job.params)
    return {"version": release.version, "items": release.summary["items"], "warnings": release.summary["warnings"]}


def _freeze(job: Job, folds: int, seed: int, rewordings: bool) -> Release:
    from releases.folds import assign_folds

    project, taxonomy = job.project, taxonomy_of(job.project)
    project.releases.filter(ready=False).delete()
    version = (project.releases.aggregate(last=Max("version"))["last"] or 0) + 1
    if project.comments.filter(amended__isnull=False).exists():
        # Masking can turn two comments into copies.
        with grouping_copies(project):
            jobs.report(job, "Grouping copies")
    jobs.report(job, "Reading labels and votes")
    created = timezone.now()
    with snapshot():
        items = _read_items(project, version)
        tallies = tally_tasks(project)
        states = count_states(project)
        unread = own_comments(project).filter(state=Comment.State.READY, language=OTHER, labelled=False).count()
        agreement = measure_project(project, tallies)
    _estimate(items)
    gold = [item for item in items if item.outcome.choice]
    if not gold:
        raise Refused("No comment has a settled label yet, so there is nothing to release.")

    jobs.report(job, "Making folds")
    if rewordings:
        _group_rewordings(project, gold)
    strata = [(item.language, item.outcome.choice) for item in gold]
    for item, fold in zip(gold, assign_folds([item.group for item in gold], strata, folds, seed), strict=True):
        item.fold = fold
    unfinished = sum(each.tasks for each in tallies if routable(each.state, each.language) and not each.finished)
    summary = _summarise(taxonomy, gold, folds) | {
        "left_out": {"unresolved": len(items) - len(gold), "unfinished": unfinished, "other language": unread}
        | {state: states[state] for state in ("held", "excluded", "erased")},
        "rewordings": rewordings,
        "consensus": {"agreeing": project.scheme.agreeing or "all", "imported_votes": project.scheme.imported_rule},
        "exclusions": list(project.sources.exclude(excluded="").values_list("excluded", flat=True).distinct()),
        "agreement": agreement["results"],
        "agreement_with_votes_set_aside": agreement["with_set_aside"],
    }

    if not summary["levels"]:
        raise Refused("The labels are too coarse for every level of the taxonomy. Add a level that fits them.")
    release = project.releases.create(
        job=job, version=version, folds=folds, seed=seed, created=created,
        taxonomy=project.scheme.definition, summary=summary,
    )  # fmt: skip
    written = 0
    for chunk in chunks(items):
        rows = [
            (release.pk, each.comment, each.language, *each.outcome, each.decision, each.group, each.fold,
             each.copies, orjson.dumps(sorted(each.votes)).decode())
            for each in chunk
        ]  # fmt: skip
        with locked(project.pk):
            jobs.report(job, "Freezing", written := written + len(rows), len(items))
            insert_rows(ReleaseItem, COLUMNS, rows)
    release.ready = True
    release.save(update_fields=["ready"])
    return release


def _read_items(project: Project, version: int) -> list[Item]:
    judge = judge_of(project)
    decisions = {
        task: (pk, choice) for task, pk, choice in current_decisions(project).values_list("task", "id", "choice")
    }
    copies = {routed: size for _, routed, size in copy_sets(project) if size > 1}
    tasks = Task.objects.filter(round__in=study_rounds(project), state=Comment.State.READY)
    # A decision stands even if its comment has since been reopened for another vote.
    tasks = tasks.filter(Q(finished=True) | Q(pk__in=current_decisions(project).values("task")))
    rows = tasks.filter(comment__lt=first_unfinished_id(project)).order_by("round")
    by_comment: dict[int, Item] = {}
    by_task: dict[int, Item] = {}
    for pk, comment, language, pattern, given, required, group in rows.values_list(
        "id", "comment", "language", "pattern", "given", "required", "comment__group"
    ).iterator():
        decision, decided = decisions.get(pk, (None, ""))
        item = Item(
            comment, language, judge(pattern, given, decided, required), decision, group, copies.get(comment, 1)
        )
        # A comment keeps its earlier label until a later round has finished with it.
        by_comment[comment] = by_task[pk] = item

    hasher = hasher_for(project)
    votes = Vote.objects.filter(task__round__project=project, standing__in=[COUNTED, ASIDE])
    # Shuffled for each release, so that a pseudonym cannot be followed from one to the next.
    members = sorted(project.members.values_list("id", flat=True), key=lambda pk: hasher.number(f"{version} {pk}"))
    pseudonyms = {member: number for number, member in enumerate(members, 1)}
    for task, member, *vote in votes.values_list(
        "task", "member", "choice", "blind", "standing", "guideline"
    ).iterator():
        if task in by_task:
            by_task[task].votes.append((pseudonyms[member], *vote))
    return [by_comment[comment] for comment in sorted(by_comment)]


def _estimate(items: list[Item]) -> None:
    """Fills in the labels that are left to Dawid-Skene, which learns from every imported vote."""
    if any(item.outcome.rule == "dawid-skene" for item in items):
        # Only an imported vote has no guideline version.
        labels = likeliest_labels(
            [
                (item.comment, annotator, choice)
                for item in items
                for annotator, choice, _, standing, guideline in item.votes
                if standing == COUNTED and guideline is None
            ]
        )
        for item in items:
            if item.outcome.rule == "dawid-skene":
                item.outcome = item.outcome._replace(choice=labels[item.comment])


def _group_rewordings(project: Project, items: list[Item]) -> None:
    """Joins the groups of copies whose first comments share most of their words."""
    from corpus.duplicates import group

    firsts = dict(project.comments.filter(group=F("id")).order_by("id").values_list("id", "fingerprint"))
    ids = list(firsts)
    joined = dict(zip(ids, group(map(bytes, firsts.values()), rewordings=True).tolist(), strict=True))
    for item in items:
        item.group = ids[joined[item.group]] if item.group in joined else item.group


def _summarise(taxonomy: Taxonomy, gold: list[Item], folds: int) -> dict[str, Any]:
    """Class counts for each level, language and fold, and what a researcher should know about them."""
    cells = Counter((item.language, item.outcome.choice, item.fold or 0) for item in gold)
    levels, warnings = [], []
    usable = taxonomy.usable_levels(choice for _, choice, _ in cells)
    if withheld := [level.title for level in taxonomy.levels if level not in usable]:
        warnings.append(f"There is no column for {' or '.join(withheld)}: a whole branch has only coarser labels.")
    for level in usable:
        counts: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * folds)
        covered = 0
        for (language, choice, fold), size in cells.items():
            keys = split(taxonomy.at(level, choice))
            covered += size * bool(keys)
            for key in keys:
                counts[language, key][fold] += size
        classes = [
            {"language": language, "label": key, "folds": counts[language, key]}
            for language, key in sorted(counts, key=lambda pair: (pair[0], level.keys.index(pair[1])))
        ]
        levels.append({"name": level.name, "items": covered, "classes": classes})
        if covered < len(gold):
            warnings.append(f"Only {covered:,} of the {len(gold):,} comments have a label at {level.title}.")
        rare = [
            taxonomy.labels[key].name + ("" if language == ALL else f" in {language_name(language)}")
            for (language, key), sizes in sorted(counts.items())
            if not all(sizes)
        ]
        if rare:
            warnings.append(f"At {level.title}, too rare to be in every fold: {', '.join(rare)}.")
    return {
        "items": len(gold),
        "groups": len({item.group for item in gold}),
        "rules": dict(Counter(item.outcome.rule for item in gold)),
        "levels": levels,
        "warnings": warnings,
    }
