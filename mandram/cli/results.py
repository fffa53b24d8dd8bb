from typing import Any

import click

from mandram.cli.output import reports, table
lazy from annotation.agreement.report import measure_project
lazy from annotation.progress import tally_tasks
lazy from corpus.projects import find_project
lazy from mandram.configuring import change_settings


@click.command()
@click.argument("project")
@click.option("--metric", default="nominal", show_default=True, help="Or tree, ordinal or interval.")
@reports
def agreement(project: str, metric: str) -> tuple[dict[str, Any], str]:
    """Krippendorff's alpha for each language and level."""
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
@click.option("--agreeing", type=click.IntRange(0, 100), help="Agreeing votes that settle a label; 0 for all.")
@click.option("--imported", type=click.Choice(["unanimous", "majority", "dawid-skene"]), help="For imported votes.")
@reports
def consensus(project: str, agreeing: int | None, imported: str | None) -> tuple[dict[str, Any], str]:
    """Show or change how votes settle a label."""
    given = {"agreeing": agreeing, "imported_rule": imported}
    change_settings(find_project(project), {name: value for name, value in given.items() if value is not None})
    scheme = find_project(project).scheme
    text = f"A label stands when {scheme.agreeing or 'all'} votes agree. Imported votes: {scheme.imported_rule}."
    return {"agreeing": scheme.agreeing, "imported": scheme.imported_rule}, text
