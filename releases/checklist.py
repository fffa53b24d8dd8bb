"""What a coordinator should look at before freezing. None of it stops a freeze."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain

from adjudication.consensus import lacks_votes
from adjudication.disputes import count_disputes, current_decisions, judge_of
from annotation.agreement.report import count_patterns, measure_levels
from annotation.progress import Tally, study_rounds, tally_tasks
from annotation.routing import routable
from annotation.schemes import taxonomy_of
from annotation.taxonomy import split
from corpus.listing import held_comments, id_range
from corpus.models import ALL, Comment, Project
from corpus.sql import fetch, listed, marks
from releases import concerns
from releases.concerns import FEW_VOTES
from releases.statement import answers_of, unanswered

READY = Comment.State.READY
JUDGED_FROM = ("pattern", "given", "required")


@dataclass
class Check:
    name: str
    # What is wrong; empty if nothing is.
    findings: list[str]
    # What to say when nothing is.
    fine: str
    groups: list[int] = field(default_factory=list)


def _count(number: int, consequence: str) -> list[str]:
    return [f"{number:,} comment{' is' if number == 1 else 's are'} {consequence}."] if number else []


def checklist(project: Project, folds: int) -> tuple[int, list[Check]]:
    """How many comments have all their votes, and the checks."""
    taxonomy, tallies = taxonomy_of(project), tally_tasks(project)
    ready = [each for each in tallies if each.state == READY]
    unfinished = sum(each.tasks for each in ready if not each.finished and routable(each.state, each.language))
    agreement = [
        row | {"language": language}
        for language in project.languages or [ALL]
        for row in measure_levels(taxonomy, count_patterns(ready, language), interval=False)
    ]
    choices, copies = _choices(project, ready), _labelled_copies(project)
    conflicts = concerns.conflicting_groups(taxonomy, [(choice, groups) for (_, choice), groups in copies.items()])

    rare = []
    for level in taxonomy.usable_levels(choice for _, choice in choices) if choices else ():
        classes = {choice: split(taxonomy.at(level, choice)) for _, choice in choices}
        sizes: Counter[tuple[str, str]] = Counter()
        for (language, choice), size in choices.items():
            sizes.update({(language, key): size for key in classes[choice]})
        # Copies share a fold, so they count once.
        copied: dict[tuple[str, str], list[list[int]]] = defaultdict(list)
        for (language, choice), groups in copies.items():
            for key in classes.get(choice, ()):
                copied[language, key].append(groups)
                sizes[language, key] -= len(groups)
        sizes.update({pair: len({*chain(*groups)}) for pair, groups in copied.items() if sizes[pair] < folds})
        rare += concerns.rare_classes(taxonomy, level, (pair for pair, size in sizes.items() if size < folds))
        rare += concerns.unused_classes(taxonomy, level, {key for _, key in sizes})

    unsettled, blank = count_disputes(project, tallies), len(unanswered(answers_of(project)))
    few = sum(size for kind, size in unsettled.items() if lacks_votes(kind.pattern))
    disputes = _count(unsettled.total() - few, "in dispute, and will be left out of any level where the votes differ")
    measured = any(row["alpha"] is not None for row in agreement)
    return sum(each.tasks for each in ready if each.finished), [
        Check("disputes", disputes, "No dispute is open."),
        *(
            [Check("few votes", [*_count(few, "short of three votes, and will be left out"), FEW_VOTES], "")]
            * bool(few)
        ),
        Check("unfinished", _count(unfinished, "unfinished, and will be left out"), "Nothing is unfinished."),
        Check(
            "held",
            _count(held_comments(project).count(), "held for review, and will be left out"),
            "No comment is held for review.",
        ),
        Check(
            "alpha",
            concerns.low_alphas(taxonomy, agreement),
            "Alpha is high enough on every level." if measured else "There are no votes to measure agreement on.",
        ),
        Check("conflicts", concerns.conflict_warning(len(conflicts)), "No copies have conflicting labels.", conflicts),
        Check("rare", rare, f"Every class is large enough for {folds} folds."),
        Check(
            "statement",
            [f"The data statement has {blank} unanswered question{'s' * (blank != 1)}."] * bool(blank),
            "The data statement is complete.",
        ),
    ]


def _choices(project: Project, tallies: list[Tally]) -> Counter[tuple[str, str]]:
    """How many comments in each language have each settled label."""
    judge, choices = judge_of(project), Counter[tuple[str, str]]()
    for each in tallies:
        if each.finished:
            choices[each.language, judge(each.pattern, each.given, "", each.round.required).choice] += each.tasks
    decisions = current_decisions(project).filter(task__state=READY, task__replaced=False).exclude(choice="")
    for language, finished, choice, pattern, given, required in decisions.values_list(
        "task__language", "task__finished", "choice", *(f"task__{name}" for name in JUDGED_FROM)
    ):
        choices[language, judge(pattern, given, "", required).choice] -= finished
        choices[language, choice] += 1
    return Counter({pair: size for pair, size in choices.items() if pair[1] and size})


def _labelled_copies(project: Project) -> dict[tuple[str, str], list[int]]:
    """For each language and settled label, the group of every comment that has a copy."""
    judge, rounds = judge_of(project), [each.pk for each in study_rounds(project)]
    kind = "t.language, t.pattern, t.given, t.required, d.choice"
    copies = 'FROM corpus_comment WHERE "group" < id AND "group" BETWEEN %s AND %s'
    # Copies and their groups' first comments, from the index of copies alone; for a plain UNION, SQLite would scan the
    # table. Grouping puts them in the tasks' order, and CROSS keeps SQLite to it.
    rows = fetch(
        f"""
        SELECT {kind}, {listed('c."group"')}
        FROM (
            SELECT id, "group" FROM (SELECT id, "group" {copies} UNION ALL SELECT "group", "group" {copies}) AS either
            GROUP BY id, "group"
        ) AS c CROSS JOIN annotation_task t LEFT JOIN adjudication_decision d ON d.task_id = t.id AND d.current
        WHERE t.comment_id = c.id AND t.round_id IN ({marks(rounds)}) AND NOT t.replaced AND t.state = 'ready'
            AND (t.finished OR d.id IS NOT NULL)
        GROUP BY {kind}
        """,
        *id_range(project) * 2,
        *rounds,
    )
    labelled: dict[tuple[str, str], list[int]] = defaultdict(list)
    for language, pattern, given, required, decided, groups in rows:
        if choice := judge(pattern, given, decided or "", required).choice:
            labelled[language, choice] += map(int, groups.split(","))
    return labelled
