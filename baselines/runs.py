"""Runs a suite of baselines on a release's folds, a cell at a time."""

from dataclasses import asdict
from typing import Any

from annotation.schemes import parse
from annotation.taxonomy import Level, Taxonomy, split
from baselines.models import Result
from corpus import jobs
from corpus.errors import Refused
from corpus.language import language_name
from corpus.models import ALL, Job
from releases.files import readable_items
from releases.models import Release

SUITES = {"default": ("majority", "default")}
MODEL_NAMES = {"majority": "Commonest class", "default": "TF-IDF and linear SVM"}


def start_suite(release: Release, suite: str = "default") -> Job:
    if suite not in SUITES:
        raise Refused(f"There is no suite called {suite}; the suites are {', '.join(SUITES)}.")
    params = {"release": release.pk, "suite": suite}
    running = release.project.jobs.filter(kind="baseline", state__in=Job.OPEN, params=params).first()
    return running or jobs.start_job(release.project, "baseline", **params)  # type: ignore[arg-type]


def latest_run(release: Release) -> Job | None:
    return release.project.jobs.filter(kind="baseline", params__release=release.pk).order_by("pk").last()


def run_suite(job: Job) -> dict[str, Any]:
    jobs.report(job, "Loading the classifiers")
    from baselines.evaluation import evaluate
    from baselines.features import count_ngrams

    release = Release.objects.get(pk=job.params["release"])
    taxonomy, models = parse(release.taxonomy), SUITES[job.params["suite"]]
    languages = job.project.languages or [ALL]
    # A worker that died has left its finished cells behind.
    finished = set(job.results.values_list("language", "level", "model"))
    notes, released = [], [level["name"] for level in release.summary["levels"]]
    for number, language in enumerate(languages):
        items = readable_items(release).filter(language=language, fold__isnull=False)
        rows = list(items.values_list("comment__text", "choice", "fold"))
        if not rows:
            continue
        counts = count_ngrams(text for text, *_ in rows)
        levels = [each for each in taxonomy.usable_levels(choice for _, choice, _ in rows) if each.name in released]
        for step, level in enumerate(levels):
            cell = level.title if language == ALL else f"{language_name(language)}, {level.title}"
            done = (number * len(levels) + step) * 100 // (len(levels) * len(languages))
            jobs.report(job, f"Training on {cell}", done, 100)
            kept, labels, folds = _at_level(taxonomy, level, rows)
            if len(set(labels)) < 2 or len(set(folds)) < 2 or len(kept) < release.folds:
                notes.append(f"Nothing was trained on {cell}: it has one class, or too few comments.")
                continue
            for model in models:
                if (language, level.name, model) not in finished:
                    scores = evaluate(model, counts.take(kept), labels, folds, level.keys, level.multi_label)
                    job.results.create(
                        release=release, language=language, level=level.name, model=model,
                        items=len(kept), scores=asdict(scores),
                    )  # fmt: skip
    if not job.results.exists():
        raise Refused("There is nothing to train on: no language in this release has two classes in two folds.")
    return {"version": release.version, "notes": notes}


def _at_level(
    taxonomy: Taxonomy, level: Level, rows: list[tuple[str, str, Any]]
) -> tuple[list[int], list[tuple[str, ...]], list[int]]:
    """The rows that have a label on this level: their places, classes and folds."""
    classes = {choice: tuple(split(taxonomy.at(level, choice))) for choice in {choice for _, choice, _ in rows}}
    kept = [index for index, (_, choice, _) in enumerate(rows) if classes[choice]]
    return kept, [classes[rows[index][1]] for index in kept], [rows[index][2] for index in kept]


def result_rows(job: Job) -> list[dict[str, Any]]:
    return [
        {"language": each.language, "level": each.level, "model": each.model, "items": each.items, **each.scores}
        for each in Result.objects.filter(job=job).order_by("pk")
    ]
