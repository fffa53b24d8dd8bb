"""Ranks a release's labels by how likely they are to be wrong, and takes the top ones to a session.

No label is changed here. Only a session's decision does that, and it reaches the next release.
"""

from collections.abc import Iterator
from typing import Any

import orjson
from django.db.models import QuerySet

from adjudication.disputes import current_decisions, on_open_agendas
from adjudication.models import Session
from adjudication.sessions import open_agenda
from annotation.progress import live_tasks
from annotation.schemes import parse
from annotation.taxonomy import Taxonomy, join, split
from annotation.votes import COUNTED
from baselines.steering.models import Suspect
from baselines.steering.studying import Part, parts_of, study_each
from corpus import jobs
from corpus.errors import Refused
from corpus.models import Comment, Job, Member
from corpus.sql import analyse, chunks, insert_rows, locked
from releases.models import Release
lazy from baselines.steering.steps import find_suspects

LONGEST_AGENDA = 500
COLUMNS = ("job_id", "comment_id", "score", "label", "likelier", "reasons")


def _backing(taxonomy: Taxonomy, part: Part) -> Iterator[float | None]:
    for row, label in zip(part.rows, part.labels, strict=True):
        cast = (choice for _, choice, _, standing, _ in orjson.loads(row.votes) if standing == COUNTED)
        votes = list(filter(None, (taxonomy.at(part.level, choice) for choice in cast)))
        # A session has already weighed a split vote.
        yield votes.count(label) / len(votes) if votes and row.rule != "decided" else None


def run_suspects(job: Job) -> dict[str, Any]:
    release = Release.objects.get(pk=job.params["release"])
    taxonomy, found = parse(release.taxonomy), dict[int, tuple[Any, ...]]()

    def calls() -> Iterator[tuple[Part, tuple[Any, ...]]]:
        """Each label is judged on the finest level that it reaches."""
        for parts in parts_of(release, job.params["level"]):
            judged: set[int] = set()
            for part in parts:
                if not judged.issuperset(comments := [row.comment for row in part.rows]):
                    judged.update(comments)
                    known = part.labelled([row.copies for row in part.rows])
                    names = [taxonomy.labels[key].name for key in part.level.keys]
                    yield part, (known, part.folds, names, list(_backing(taxonomy, part)))

    step = "Predicting each label from the other folds"
    jobs.report(job, step, 0, release.summary["items"])
    for part, suspects in study_each(release, find_suspects, calls()):
        for each in suspects:
            likelier = join(part.level.keys[at] for at in each.likelier or ())
            values = (each.score, part.labels[each.row], likelier, " ".join(each.reasons))
            found.setdefault(part.rows[each.row].comment, values)
        jobs.report(job, step, len(found), release.summary["items"])
    # Those of an attempt that died, or of another level.
    for earlier in job.project.jobs.filter(kind="suspects", params__release=release.pk, pk__lte=job.pk):
        earlier.suspects.all().delete()
    for chunk in chunks(sorted(found, key=lambda pk: (-found[pk][0], pk))):
        with locked(job.project_id):
            jobs.report(job, "Storing the ranking")
            insert_rows(Suspect, COLUMNS, [(job.pk, pk, *found[pk]) for pk in chunk])
    analyse(Suspect)
    return {"version": release.version, "ranked": len(found)}


def suspects_of(job: Job) -> QuerySet[Suspect]:
    return job.suspects.filter(comment__state=Comment.State.READY).order_by("pk")


def suspect_data(suspects: QuerySet[Suspect]) -> Iterator[dict[str, Any]]:
    fields = ("comment", "comment__origin_id", "score", "label", "likelier", "reasons")
    for pk, origin, score, label, likelier, reasons in suspects.values_list(*fields).iterator():
        yield {"id": str(pk), "source_id": origin or None, "score": score} | {
            "labels": split(label),
            "likelier": split(likelier),
            "reasons": reasons,
        }


def review_suspects(facilitator: Member, job: Job, size: int) -> Session:
    """Opens a session on the top ones that no session has dealt with."""
    if not 1 <= size <= LONGEST_AGENDA:
        raise Refused(f"A session takes 1 to {LONGEST_AGENDA} labels.")
    if job.state != Job.State.DONE:
        raise Refused("The labels have not been ranked yet.")
    project, agenda = facilitator.project, list[int]()
    with locked(project.pk):
        free = live_tasks(project).filter(finished=True).exclude(pk__in=current_decisions(project).values("task"))
        free = free.exclude(pk__in=on_open_agendas(project))
        ranked, after = suspects_of(job).values_list("pk", "comment"), 0
        while len(agenda) < size and (page := list(ranked.filter(pk__gt=after)[:LONGEST_AGENDA])):
            tasks = dict(free.filter(comment__in=[comment for _, comment in page]).values_list("comment", "id"))
            agenda += [tasks[comment] for _, comment in page if comment in tasks]
            after = page[-1][0]
        if not agenda:
            raise Refused("Every label has been decided, or is in a session that is open.")
        return open_agenda(project, agenda[:size])
