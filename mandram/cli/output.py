"""What every subcommand shares: starting up, `--json`, progress and tables."""

import json
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from mandram.cli.progress import showing_progress
lazy from corpus.jobs import finish_job
lazy from corpus.models import Job
lazy from mandram.startup import explaining_database, start_django


def with_database(function: Callable[..., None]) -> Callable[..., None]:
    @wraps(function)
    def run(**options: Any) -> None:
        with explaining_database():
            start_django()
            function(**options)

    return run


def prints(function: Callable[..., tuple[dict[str, Any], str]]) -> Callable[..., None]:
    """For a command that returns its result twice: as data for `--json`, and as text for people."""

    @click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
    @wraps(function)
    def run(as_json: bool, **options: Any) -> None:
        data, text = function(**options)
        click.echo(json.dumps(data, ensure_ascii=False) if as_json else text)

    return run


def reports(function: Callable[..., tuple[dict[str, Any], str]]) -> Callable[..., None]:
    """As `prints`, for a command that needs the database."""
    return with_database(prints(function))


def listed(text: str | None) -> list[str]:
    return [part.strip() for part in (text or "").split(",") if part.strip()]


def wait_for(job: Job) -> Job:
    with showing_progress() as show:
        return finish_job(job, lambda state: show(state.step or "Waiting for its turn", state.done, state.total))


def table(rows: Sequence[dict[str, Any]], columns: Sequence[str]) -> str:
    def cell(value: Any) -> str:
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [list(columns), *([cell(row[column]) for column in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)
