from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from corpus.errors import Refused
from mandram.cli.output import listed, prints, reports, table, wait_for
lazy from baselines.catalogue import find_suite, pretrained
lazy from baselines.estimates import in_words
lazy from baselines.metrics import METRICS
lazy from baselines.planning import Options, plan_suite, scope_title
lazy from baselines.runs import result_rows, resume_run, runs_of, start_suite
lazy from baselines.submissions import score_submission
lazy from baselines.suites import KEY, Suite, located, read_suite
lazy from baselines.tables import attach_tables, files_of, sections_of
lazy from baselines.training.extras import suite_lacks
lazy from corpus.jobs import cancel_job
lazy from corpus.models import Job
lazy from corpus.projects import find_project
lazy from releases.freezing import find_release
lazy from releases.models import Release

COLUMNS = ["language", "level", "model", "macro_f1", "spread", "weighted_f1", "accuracy", "items", "verdict"]


@click.command()
@click.argument("project")
@click.option("--suite", default="default", show_default=True, help="A suite's name, or a .toml file.")
@click.option("--release", "version", type=click.IntRange(1, 2**31 - 1), help="Not the latest, but this release.")
@click.option("--encoder", multiple=True, metavar="[KEY=]NAME", help="A hub id or folder, in place of the suite's.")
@click.option("--vectors", multiple=True, metavar="[KEY=]NAME", help="A hub id or file, in place of the suite's.")
@click.option("--extra", metavar="PROJECT[:VERSION]", help="Train each model again, with this release added.")
@click.option("--extra-labels", metavar="A,B", help="Add only the comments with these labels.")
@click.option("--with-default", is_flag=True, help="Add the recommended model, to compare with.")
@click.option("--random-only", is_flag=True, help="Score on the comments that were drawn at random alone.")
@click.option("--attach", is_flag=True, help="Add the tables to the release.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write the tables to this folder.")
@click.option("--estimate", is_flag=True, help="Only say how long it would take.")
@click.option("--resume", is_flag=True, help="Carry on with the release's latest run.")
@click.option("--cancel", is_flag=True, help="Stop the release's runs.")
@reports
def baseline(
    project: str, version: int | None, attach: bool, out: Path | None, **asked: Any
) -> tuple[dict[str, Any], str]:
    """Train baselines on the latest release's folds."""
    release = _find_release(project, version)
    if asked["cancel"]:
        running = [job for job in runs_of(release) if job.is_open]
        for job in running:
            cancel_job(job)
        return {"cancelled": len(running)}, "Cancelled; --resume carries on." if running else "Nothing is running."
    if out:
        out.mkdir(parents=True, exist_ok=True)
    if asked["resume"]:
        if not (latest := runs_of(release).last()):
            raise Refused(f"Release {release.version} has no run to resume.")
        job = resume_run(latest)
    else:
        suite = _find_suite(asked["suite"])
        options = Options(
            asked["random_only"], asked["with_default"], _overrides("encoder", asked), _overrides("vectors", asked),
            _find_extra(asked["extra"]), listed(asked["extra_labels"]),
        )  # fmt: skip
        plan = plan_suite(release, suite, options)
        expected = f"{len(plan.cells):,} results to train: {in_words(plan.seconds)} on this machine without a GPU."
        if reason := suite_lacks(suite):
            expected += f" Part of this suite cannot run here yet. {reason}"
        if asked["estimate"]:
            return {"cells": len(plan.cells), "seconds": round(plan.seconds)}, expected
        click.echo(expected, err=True)
        job = start_suite(release, suite, options)
    job = wait_for(job)
    data, lines = _report(job, release)
    if attach:
        data["attached"] = attach_tables(job, release)
        lines.append(f"Exports of release {release.version} now have {data['attached']}.")
    if out:
        for name, content in files_of(job, release).items():
            (out / name).write_bytes(content)
    return data, "\n".join(lines)


def _find_release(name: str, version: int | None) -> Release:
    return find_release(find_project(name), version or None)


def _find_extra(named: str | None) -> Release | None:
    if not named:
        return None
    project, _, version = named.partition(":")
    if version and not (version.isascii() and version.isdigit() and len(version) < 10):
        raise Refused("Give --extra as a project, or as a project and a release's number, such as tweets:2.")
    return _find_release(project, int(version or 0))


def _find_suite(name: str) -> Suite:
    return read_suite(Path(name)) if name.endswith(".toml") or "/" in name else find_suite(name)


def _overrides(setting: str, asked: dict[str, Any]) -> dict[str, str]:
    names = {}
    for given in asked[setting]:
        key, equals, name = given.partition("=")
        key, name = (key, name) if equals and KEY.fullmatch(key) else ("", given)
        if not name:
            raise Refused(f"Give --{setting} a hub id or a path.")
        names[key] = pretrained(setting).get(name) or located(name, Path.cwd())
        if names[key].startswith("/") and not Path(names[key]).exists():
            raise Refused(f"There is no file or folder {names[key]}, which --{setting} names.")
    return names


def _report(job: Job, release: Release) -> tuple[dict[str, Any], list[str]]:
    sections = sections_of(job, release)
    cells = [*section.rows for section in sections]
    rows = [
        row | {"spread": cell.spread["macro_f1"], "verdict": cell.verdict}
        | {"against_best": cell.against_best and asdict(cell.against_best)}
        for row, cell in zip(result_rows(job), (cell for cell in cells if cell.scores), strict=True)
    ]  # fmt: skip
    failed = [
        {name: getattr(cell.result, name) for name in ("language", "level", "model", "name", "reason")}
        for cell in cells
        if not cell.scores
    ]
    names = dict.fromkeys(f"{row['model']}: {row['name']}" for row in rows)
    reasons = dict.fromkeys(f"{row['model']} failed. {row['reason']}" for row in failed)
    weak = [
        f"{scope_title(each.language, each.level)}: {each.learnt_nothing}" for each in sections if each.learnt_nothing
    ]
    data = {"results": rows, "failed": failed, "suite": job.params["suite"], **job.result}
    return data, [table(rows, COLUMNS), "", *names, *reasons, *weak, *job.result["notes"]]


@click.command()
@click.argument("gold", type=click.Path(exists=True, path_type=Path))
@click.argument("submission", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--level", help="By default, the coarsest that has the submitted labels.")
@click.option("--split", type=click.Choice(["test", "dev", "train", "all"]), default="test", show_default=True)
@prints
def score(gold: Path, submission: Path, level: str | None, split: str) -> tuple[dict[str, Any], str]:
    """Score a table of id and label against a release's folder, or one of its labelled test files."""
    marks = score_submission(gold, submission, level, split)
    rows: list[dict[str, Any]] = [
        {"language": language, "level": marks.level.name, "items": items}
        | {name: value for name, value in asdict(scores).items() if name not in ("by_fold", "rare_classes")}
        for language, (scores, items) in marks.scores.items()
    ]
    overall = rows[-1]
    rows = rows[:1] if len(rows) == 2 else rows
    classes = [each | {"class": marks.names[each["key"]]} for each in overall["per_class"]]
    tables = [
        table(rows, ["language", "level", "items", *METRICS]),
        table(classes, ["class", "precision", "recall", "f1", "support"]),
    ]
    return {**overall, "results": rows}, "\n\n".join(tables)
