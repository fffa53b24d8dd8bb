from typing import Any

import click

from corpus.errors import Refused
from mandram.cli.output import reports, table, wait_for


@click.command()
@click.argument("project")
@click.option("--suite", default="default", show_default=True)
@reports
def baseline(project: str, suite: str) -> tuple[dict[str, Any], str]:
    """Train baselines on the latest release's folds."""
    from baselines.runs import result_rows, start_suite
    from corpus.projects import find_project
    from releases.freezing import latest_release

    frozen = latest_release(find_project(project))
    if not frozen:
        raise Refused(f"{project} has no release to train on. Make one with `mandram release`.")
    job = wait_for(start_suite(frozen, suite))
    rows = result_rows(job)
    text = table(rows, ["language", "level", "model", "macro_f1", "weighted_f1", "accuracy", "items"])
    return {"results": rows, **job.result}, "\n".join([text, *job.result["notes"]])
