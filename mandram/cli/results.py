from typing import Any

import click

from mandram.cli.output import reports, table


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
