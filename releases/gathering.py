"""Reads everything that a release freezes from one state of the database, as columns: a million items must fit."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.db.models import Max, Min

from adjudication.consensus import lacks_votes
from adjudication.dawid_skene import likeliest_labels
from adjudication.disputes import current_decisions, judge_of
from adjudication.estimating import describe_classes, known_labels
from annotation.agreement.report import measure_project
from annotation.models import Round, Task, Vote
from annotation.progress import Tally, study_rounds
from annotation.queueing import copy_sets
from annotation.sampling import random_sample
from annotation.schemes import taxonomy_of
from annotation.votes import ASIDE, COUNTED
from corpus.columns import Codes, Flags, Ints, read_columns, where
from corpus.context import preceding
from corpus.importing.batches import first_unfinished_id
from corpus.language import OTHER
from corpus.listing import own_comments
from corpus.models import ALL, Comment, Project
from corpus.sql import CHUNK, chunks
from releases.options import Options

READY = Comment.State.READY


class Kind(NamedTuple):
    """What many items have in common."""

    language: str
    # Empty for an unresolved dispute.
    choice: str
    rule: str
    drawn: str


@dataclass
class Items:
    """The comments whose votes are all in, in order of id."""

    comments: Ints
    kinds: list[Kind]
    decisions: dict[int, int]
    # Their groups of copies, threads and sources.
    groups: Ints
    threads: Ints
    sources: Ints
    copies: dict[int, int]
    sampled: Flags
    votes: Votes
    # The columns of `preceding`, if context is exported.
    context: Ints
    # What the card and the manifest say of the corpus as a whole.
    facts: dict[str, Any]


class Votes:
    def __init__(self, project: Project, tasks: Ints, comments: Ints, seed: int) -> None:
        """`tasks` has each item's task, and `comments` its comment."""
        votes = Vote.objects.filter(task__round__project=project, standing__in=[COUNTED, ASIDE])
        (of_task,), codes, kinds = read_columns(
            votes, ("task",), ("member", "choice", "blind", "standing", "guideline")
        )
        order = np.argsort(tasks)
        items = order[np.searchsorted(tasks, of_task, sorter=order).clip(max=len(tasks) - 1)]
        kept = tasks[items] == of_task
        items, codes = items[kept], codes[kept]

        pseudonyms = _pseudonyms(kinds, codes, items, f"{seed} {len(codes)} {len(comments)}")
        self.kinds: list[tuple[Any, ...]] = [(pseudonyms.get(member, 0), *rest) for member, *rest in kinds]
        order = np.lexsort((np.array([kind[0] for kind in self.kinds], np.int64)[codes], items))
        self.items, self.codes = items[order], codes[order]
        self.starts = np.searchsorted(self.items, np.arange(len(tasks) + 1))

    def stored(self) -> Iterator[str]:
        """Each item's votes as `ReleaseItem.votes` has them."""
        texts = [orjson.dumps(kind).decode() for kind in self.kinds]
        for first in range(0, len(self.starts) - 1, CHUNK):
            starts = self.starts[first : first + CHUNK + 1]
            pieces = [texts[code] for code in self.codes[starts[0] : starts[-1]].tolist()]
            yield from (f"[{','.join(pieces[start:end])}]" for start, end in pairwise((starts - starts[0]).tolist()))

    def imported(self) -> list[tuple[int, int, str]]:
        """The item, annotator and choice of each counted vote from a file, which has no guideline version."""
        votes = zip(self.items.tolist(), map(self.kinds.__getitem__, self.codes.tolist()), strict=True)
        return [(item, who, choice) for item, (who, choice, _, *rest) in votes if rest == [COUNTED, None]]

    def by_language(self, languages: Ints, names: list[str]) -> dict[str, list[int]]:
        """The number of annotators and of votes in each language, and in all."""
        people = np.array([kind[0] for kind in self.kinds], np.int64)[self.codes]
        parts = {name: people[languages[self.items] == code] for code, name in enumerate(names)} | {"all": people}
        return {name: [len(np.unique(part)), len(part)] for name, part in parts.items()}


def _pseudonyms(kinds: list[Any], codes: Ints, items: Ints, salt: str) -> dict[int, int]:
    """Orders people by a hash of their released votes. So the same votes give the same numbers on any machine, any
    change shuffles them, and a number says nothing that the release does not."""
    sizes, places = np.bincount(codes, minlength=len(kinds)), np.bincount(codes, items, len(kinds))
    work: dict[int, list[str]] = {}
    for (member, *vote), size, place in zip(kinds, sizes.tolist(), places.tolist(), strict=True):
        if size:
            work.setdefault(member, []).append(f"{vote} {size} {place}")
    order = sorted(work, key=lambda member: (sha256(f"{salt} {sorted(work[member])}".encode()).digest(), member))
    return {member: number for number, member in enumerate(order, 1)}


class _Comments:
    def __init__(self, project: Project) -> None:
        self.rows = own_comments(project).filter(pk__lt=first_unfinished_id(project))
        numbers = ("id", "group", "thread", "source", "tokens", "characters")
        columns, codes, self.kinds = read_columns(self.rows, numbers, ("state", "language"))
        order = np.argsort(columns[0])
        self.ids, self.groups, self.threads, self.sources, self.tokens, self.characters = columns[:, order]
        self.codes = codes[order]

    def sizes(self, chosen: Flags) -> dict[str, list[int]]:
        """Comments, tokens and characters in each language."""
        sizes = {}
        for language in sorted({language for _, language in self.kinds}):
            if (rows := chosen & where(self.codes, (each == language for _, each in self.kinds))).any():
                sizes[language] = [int(column.sum()) for column in (rows, self.tokens[rows], self.characters[rows])]
        return sizes

    def in_state(self, state: str) -> Flags:
        return where(self.codes, (each == state for each, _ in self.kinds))


class _TaskKind(NamedTuple):
    language: str
    pattern: str
    blind_pattern: str
    given: str
    required: int
    finished: bool
    drawn: str


def gather(project: Project, options: Options) -> Items | None:
    """Call inside a snapshot. None if no comment has all its votes."""
    comments, rounds = _Comments(project), study_rounds(project)
    rows = Task.objects.filter(round__in=rounds, state=READY, comment__lt=first_unfinished_id(project))
    columns, codes, found = read_columns(rows, ("id", "round", "comment"), _TaskKind._fields)
    order = np.lexsort(columns[1:])
    (tasks, _, of_comment), codes, kinds = columns[:, order], codes[order], [_TaskKind(*each) for each in found]
    decided = {
        task: (pk, choice) for task, pk, choice in current_decisions(project).values_list("task", "id", "choice")
    }

    # A decision stands even if its comment has since been reopened for another vote, and a comment keeps its
    # earlier label until a later round has finished with it.
    complete = np.flatnonzero(where(codes, (kind.finished for kind in kinds)) | np.isin(tasks, list(decided)))
    chosen = complete[np.diff(of_comment[complete], append=-1) != 0]
    if not len(chosen):
        return None
    ids = of_comment[chosen]
    earliest = np.flatnonzero(np.diff(of_comment, prepend=-1))
    origins = earliest[np.searchsorted(of_comment[earliest], ids)]

    judge, alike, decisions, item_kinds = judge_of(project), dict[Any, Kind](), {}, []
    for chunk in chunks(range(len(ids))):
        here = chosen[chunk]
        for at, task, code, origin in zip(
            chunk, tasks[here].tolist(), codes[here].tolist(), codes[origins[chunk]].tolist(), strict=True
        ):
            choice = ""
            if task in decided:
                decisions[at], choice = decided[task]
            if (key := (code, origin, choice)) not in alike:
                now, first = kinds[code], kinds[origin]
                drawn = first.drawn if first.required else Task.Drawn.IMPORTED.value
                alike[key] = Kind(now.language, *judge(now.pattern, now.given, choice, now.required), drawn)
            item_kinds.append(alike[key])
    votes = Votes(project, tasks[chosen], ids, options.seed)
    _estimate(item_kinds, votes)

    language_codes = Codes()
    languages = np.array([language_codes[kind.language] for kind in kinds], np.int64)[codes]
    examples = list(project.examples.exclude(comment=None).values_list("comment", flat=True))

    rows_of_items = np.searchsorted(comments.ids, ids)
    gold = np.array([bool(kind.choice) for kind in item_kinds])
    few = where(codes[chosen], (lacks_votes(kind.pattern) for kind in kinds))
    facts = _describe(project, comments, rows_of_items, gold, ids[few], of_comment, examples)
    facts |= _agreement(project, rounds[0], [kinds[code] for code in codes[chosen].tolist()], tasks[chosen])
    facts["annotators"] = votes.by_language(languages[chosen], list(language_codes))
    facts["prevalence"] = _prevalence(project, sample := random_sample(project))
    days = Task.objects.filter(round__in=rounds, day__gt="").aggregate(Min("day"), Max("day"))
    facts["labelled"] = list(filter(None, days.values()))
    return Items(
        ids, item_kinds, decisions,
        comments.groups[rows_of_items], comments.threads[rows_of_items], comments.sources[rows_of_items],
        {routed: size for _, routed, size in copy_sets(project) if size > 1}, np.isin(ids, sample),
        votes, _context(project, ids[gold].tolist() if options.context else []), facts,
    )  # fmt: skip


def _prevalence(project: Project, sample: Ints) -> list[dict[str, Any]]:
    """On the coarsest level. Disputed and unfinished comments count too, since they are often of the rare classes."""
    level = taxonomy_of(project).levels[0]
    return [
        {"language": language, **row}
        for language in (project.languages or [ALL] if len(sample) else ())
        for row in describe_classes(known_labels(project, language, level), sample, level.keys)
        if row["prevalence"] is not None
    ]


def _context(project: Project, comments: list[int]) -> Ints:
    values = array("q")
    for ids in chunks(comments):
        values.extend(chain.from_iterable(preceding(ids, max(project.scheme.span, 1))))
    return np.frombuffer(values, np.int64).reshape(-1, 3).T


def _estimate(kinds: list[Kind], votes: Votes) -> None:
    """Fills in the labels that are left to Dawid-Skene, which learns from every imported vote."""
    if any(kind.rule == "dawid-skene" for kind in set(kinds)):
        for at, choice in likeliest_labels(votes.imported()).items():
            if kinds[at].rule == "dawid-skene":
                kinds[at] = kinds[at]._replace(choice=choice)


def _agreement(project: Project, any_round: Round, kinds: list[_TaskKind], tasks: Ints) -> dict[str, Any]:
    """Of the released votes alone, so that a reader can work it out again."""
    tallies = [
        Tally(any_round, False, READY, kind.language, True, "", kind.pattern, kind.blind_pattern, size)
        for kind, size in Counter(kinds).items()
    ]
    report = measure_project(project, tallies, among=tasks)
    return {"agreement": report["results"], "agreement_with_votes_set_aside": report["with_set_aside"]}


def _describe(
    project: Project, comments: _Comments, items: Ints, gold: Flags, few: Ints, with_tasks: Ints, examples: list[int]
) -> dict[str, Any]:
    """Every stored comment is released, or is counted under the first reason that fits it."""
    released = np.zeros(len(comments.ids), np.bool_)
    released[items[gold]] = True
    reasons = {state: comments.in_state(state) for state in ("erased", "excluded", "held")} | {
        "few votes": np.isin(comments.ids, few),
        "unresolved": np.isin(comments.ids, comments.ids[items]),
        "other language": where(comments.codes, (language == OTHER for _, language in comments.kinds)),
        "examples": np.isin(comments.ids, examples),
        "unfinished": np.isin(comments.ids, with_tasks),
        "copies": ~released,
    }
    left, left_out = ~released, {}
    for why, fits in reasons.items():
        left_out[why] = int((left & fits).sum())
        left &= ~fits
    videos = project.sources.exclude(video_id="").values_list("id", flat=True)
    posted = comments.rows.filter(state=READY).aggregate(Min("posted"), Max("posted"))
    return {
        "left_out": left_out,
        "raw": comments.sizes(np.ones_like(released)),
        "released": comments.sizes(released),
        "videos": int(np.isin(list(videos), comments.sources[released]).sum()),
        "posted": [str(np.datetime64(int(each), "s"))[:7] for each in posted.values() if each is not None],
    }
