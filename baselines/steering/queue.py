"""Rare classes first: retrains the recommended model as labels arrive, and reorders what is still waiting."""

import re
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import Max, Sum

from adjudication.estimating import Known, describe_classes, known_labels
from annotation import reordering
from annotation.models import Labeller, Task
from annotation.sampling import random_sample
from annotation.schemes import taxonomy_of
from annotation.taxonomy import Level
from baselines.steering.models import Steering
from corpus import jobs
from corpus.columns import Ints
from corpus.errors import Refused
from corpus.language import OTHER
from corpus.models import Batch, Comment, Job, Project
from corpus.parallel import submit
from corpus.projects import comment_languages
from corpus.sql import chunks, locked
lazy from baselines.steering.steps import Labelled, score_pool

# For each language and run: comments put ahead, others looked at for the first time, and labels learnt from.
AHEAD, LOOKED_AT, LEARNT_FROM = 10_000, 50_000, 20_000
# The model is retrained after this many votes, or a twentieth of all so far, but before the head runs out.
FEWEST_VOTES, MOST_VOTES = 50, 3000
MOST_KEYWORDS = 500
WARNING = (
    "This raises how much abuse annotators read, often to several times as much. Their daily limits, breaks and "
    "blurring stay as they are. Tell them first, and consider a lower daily limit."
)


def steering_of(project: Project) -> Steering:
    return Steering.objects.filter(project=project).first() or Steering(project=project)


def steer(project: Project, **changes: Any) -> Job:
    """Takes any of `on`, `keywords`, `random_percent` and `level`. The job brings the queue into line."""
    levels = [level.name for level in taxonomy_of(project).levels]
    if changes.get("level", "") not in ("", *levels):
        raise Refused(f"There is no such level; the levels are {', '.join(levels)}.")
    if not 5 <= changes.get("random_percent", Steering().random_percent) <= 100:
        raise Refused("From 5 to 100 percent of the queue must stay random, or prevalence could not be estimated.")
    if "keywords" in changes:
        words = [" ".join(each.split()) for each in re.split(r"[,;\r\n\0]", changes["keywords"])]
        if len(words := list(dict.fromkeys(filter(None, words)))) > MOST_KEYWORDS or any(len(x) > 100 for x in words):
            raise Refused(f"Give at most {MOST_KEYWORDS} keywords, each of at most 100 characters.")
        changes["keywords"] = "\n".join(words)
    with locked(project.pk):
        Steering.objects.update_or_create(changes, project=project)
        # One that has not begun will read these settings.
        return project.jobs.filter(kind="steer", state=Job.State.QUEUED).first() or jobs.start_job(project, "steer")


def _news(project: Project) -> dict[str, int]:
    votes = Labeller.objects.filter(member__project=project).aggregate(all=Sum("votes"))["all"]
    batch = Batch.objects.filter(job__project=project, job__state=Job.State.DONE).aggregate(last=Max("id"))["last"]
    return {"votes": votes or 0, "batch": batch or 0}


def steer_where_due() -> None:
    """A worker calls this every few seconds."""
    for steering in Steering.objects.filter(on=True).select_related("project"):
        now, enough = _news(steering.project), min(max(steering.votes // 20, FEWEST_VOTES), MOST_VOTES)
        if now["batch"] != steering.batch or now["votes"] - steering.votes >= enough:
            with locked(steering.project_id):
                if not steering.project.jobs.filter(kind="steer", state__in=Job.OPEN).exists():
                    # Noted now, so that a run which fails is not repeated at once.
                    Steering.objects.filter(pk=steering.pk).update(**now)
                    jobs.start_job(steering.project, "steer")


def latest_report(project: Project) -> dict[str, Any]:
    done = project.jobs.filter(kind="steer", state=Job.State.DONE).order_by("pk").last()
    return {"time": done.heartbeat, **done.result} if done else {}


def run_steering(job: Job) -> dict[str, Any]:
    project, steering, taxonomy = job.project, steering_of(job.project), taxonomy_of(job.project)
    Steering.objects.filter(project=project).update(**_news(project))
    level = next((each for each in taxonomy.levels if each.name == steering.level), taxonomy.levels[0])
    languages, sample = [each for each in comment_languages(project) if each != OTHER], random_sample(project)
    if not steering.on:
        reordering.restore_order(project)
    reports = []
    for done, language in enumerate(languages):
        jobs.report(job, "Learning from the labels so far" if steering.on else "Counting", done, len(languages))
        known = known_labels(project, language, level)
        queued, by = _reorder(steering, language, level, known) if steering.on else (0, "")
        if queued or len(known.comments):
            classes = describe_classes(known, sample, level.keys)
            reports.append({"language": language, "queued": queued, "by": by, "classes": classes})
    return {"queued": sum(each["queued"] for each in reports), "level": level.name, "languages": reports}


def _texts(comments: Ints) -> dict[int, tuple[str, int]]:
    rows = (Comment.objects.filter(pk__in=ids).values_list("id", "text", "group") for ids in chunks(comments.tolist()))
    return {pk: (text, group) for chunk in rows for pk, text, group in chunk}


def _reorder(steering: Steering, language: str, level: Level, known: Known) -> tuple[int, str]:
    waiting, ahead = reordering.waiting(steering.project, language)
    if not len(waiting):
        return 0, ""
    chance = np.random.default_rng()
    pool = _texts(np.union1d(ahead, chance.permutation(waiting)[:LOOKED_AT]))

    # A comment whose votes are evenly split teaches nothing yet. Past the limit, the rarest are kept.
    classes = known.shares > 0.5
    known = known.only(classes.any(axis=1)[known.codes])
    sizes = np.bincount(known.codes, minlength=len(classes)) @ classes
    rarity = np.where(classes, sizes, np.inf).min(axis=1, initial=np.inf)[known.codes] * chance.random(len(known.codes))
    kept = np.argsort(rarity)[:LEARNT_FROM]
    texts = _texts(known.comments[kept])
    rows = [texts[pk] for pk in known.comments[kept].tolist()]
    groups = np.array([group for _, group in rows], np.int64)
    labelled = Labelled([text for text, _ in rows], classes[known.codes[kept]], groups, level.multi_label)

    keywords = steering.keywords.splitlines()
    scores, by_model = submit(score_pool, labelled, keywords, [text for text, _ in pool.values()]).result()
    ranked = np.lexsort((chance.random(len(scores)), -scores))[: min((scores > 0).sum(), AHEAD)]
    best = np.array(list(pool))[ranked].tolist()
    by = (Task.Drawn.MODEL if by_model else Task.Drawn.KEYWORDS if best else Task.Drawn.RANDOM).value
    order = reordering.mixed(best, by, waiting[: 2 * AHEAD].tolist(), steering.random_percent)
    return reordering.put_ahead(steering.project, language, list(islice(order, AHEAD)), ahead), by
