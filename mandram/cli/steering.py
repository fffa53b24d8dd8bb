from typing import Any

import click

from mandram.cli.output import reports, table, wait_for
lazy from baselines.steering.queue import WARNING, steer
lazy from baselines.steering.studying import start_study
lazy from baselines.steering.suspects import suspect_data, suspects_of
lazy from corpus.projects import find_project
lazy from releases.concerns import in_language
lazy from releases.freezing import find_release

Report = tuple[dict[str, Any], str]
SHOWN = 20


@click.command()
@click.argument("project")
@click.option("--keywords", metavar="WORD,WORD", help="Words that rare comments are likely to have.")
@click.option("--random", "random_percent", type=int, help="The percent that stays a random sample.  [default: 20]")
@click.option("--level", help="Whose classes to balance.  [default: the coarsest]")
@click.option("--off", is_flag=True, help="Stop, and go back to the order of the files.")
@reports
def prioritise(project: str, off: bool, **changes: Any) -> Report:
    """Put comments that are likely to be of a rare class first, now and as labels arrive."""
    given = {name: value for name, value in changes.items() if value is not None}
    result = wait_for(steer(find_project(project), on=not off, **given)).result
    rows = [row | {"language": part["language"]} for part in result["languages"] for row in part["classes"]]
    ways = {"model": "by the model", "keywords": "with any that have a keyword first"}
    ways["random"] = f"at random, since no class on level {result['level']} is known to be rare yet"
    lines = [
        f"{part['queued']:,} comments{in_language(part['language'])} are lined up {ways[part['by']]}."
        for part in result["languages"]
        if part["queued"]
    ] or ["The queue is in the order of the files." if off else "Nothing is waiting to be labelled."]
    lines += [table(rows, ["language", "label", "found", "prevalence", "low", "high", "sample"])] * bool(rows)
    if not off:
        click.echo(WARNING, err=True)
    return result, "\n".join(lines)


@click.command()
@click.argument("project")
@click.option("--release", "version", type=int, help="Not the latest, but this release.")
@click.option("--level", default="", help="Judge every label on this level, and not each on its finest.")
@click.option("--top", type=click.IntRange(1, 10**9), help=f"How many.  [default: {SHOWN}, or with --json all]")
@reports
def suspects(project: str, version: int | None, level: str, top: int | None) -> Report:
    """Rank a release's labels by how likely they are to be wrong."""
    job = wait_for(start_study(find_release(find_project(project), version), "suspects", level))
    rows = list(suspect_data(suspects_of(job)[:top]))
    shown = [row | {name: ",".join(row[name]) for name in ("labels", "likelier")} for row in rows[: top or SHOWN]]
    text = table(shown, ["id", "source_id", "score", "labels", "likelier", "reasons"])
    return {"version": job.result["version"], "results": rows}, text


@click.command()
@click.argument("project")
@click.option("--release", "version", type=int, help="Not the latest, but this release.")
@click.option("--level", default="", help="Not the coarsest, but this level.")
@reports
def curves(project: str, version: int | None, level: str) -> Report:
    """Each class's learning curve, and what 1,000 more labels are likely to bring."""
    result = wait_for(start_study(find_release(find_project(project), version), "curves", level)).result
    nothing = dict.fromkeys(("gain", "low", "high"))
    rows = [curve | {"f1": curve["f1"][-1]} | (curve["forecast"] or nothing) for curve in result["results"]]
    return result, table(rows, ["language", "label", "members", "f1", "gain", "low", "high", "advice"])
