from pathlib import Path
from typing import Any

import click

from corpus.errors import Refused
from mandram.cli.output import reports, table, wait_for


@click.command()
@click.argument("project")
@click.option("--metric", default="nominal", show_default=True, help="Or tree, ordinal or interval.")
@reports
def agreement(project: str, metric: str) -> tuple[dict[str, Any], str]:
    """Krippendorff's alpha for each language and level."""
    from annotation.agreement.report import measure_project
    from annotation.progress import tally_tasks
    from corpus.projects import find_project

    found = find_project(project)
    report = measure_project(found, tally_tasks(found), metric)
    notes = [
        f"Level {row['level']} ({row['language']}) is withheld: the votes are too coarse." for row in report["withheld"]
    ]
    if report["with_set_aside"]:
        notes += [
            "Including the votes that were set aside:",
            table(report["with_set_aside"], ["language", "level", "alpha"]),
        ]
    columns = ["language", "level", "alpha", "low", "high", "items", "reading"]
    return report, "\n".join([table(report["results"], columns), *notes])


@click.command()
@click.argument("project")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder for the files.")
@click.option("--folds", default=5, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--rewordings", is_flag=True, help="Also keep comments that share most of their words in one fold.")
@click.option("--version", type=int, help="Write this earlier release again, in place of freezing a new one.")
@reports
def release(project: str, out: Path, version: int | None, **folding: Any) -> tuple[dict[str, Any], str]:
    """Freeze a release and write its files."""
    from corpus.projects import find_project
    from releases.files import check_folder, write_folder
    from releases.freezing import start_freeze

    found = find_project(project)
    check_folder(out)
    if version is None:
        version = wait_for(start_freeze(found, **folding)).result["version"]
    frozen = found.releases.filter(version=version, ready=True).first()
    if not frozen:
        raise Refused(f"{found.slug} has no release {version}.")
    items, summary = write_folder(frozen, out), frozen.summary
    left_out = [f"Left out, {why}: {count:,}." for why, count in summary["left_out"].items() if count]
    data = {"version": version, "items": items, "left_out": summary["left_out"], "warnings": summary["warnings"]}
    return data, "\n".join(
        [f"Release {version}: {items:,} comments, written to {out}.", *left_out, *summary["warnings"]]
    )
