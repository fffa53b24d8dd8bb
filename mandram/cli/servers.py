import os
from collections.abc import Callable
from typing import Any

import click
lazy from django.conf import settings

from corpus.errors import Refused
from mandram.cli.output import listed, with_database
lazy from corpus.accounts import issue_link, needs_first_account
lazy from corpus.jobs import worker_running
lazy from mandram import peers, serving
lazy from mandram.demo import use_demo_home
lazy from mandram.demo.study import build_study, entrance
lazy from mandram.peers import check_hash_key
lazy from mandram.serving import WORKER_ENVIRONMENT, worker_command


def address_options(function: Callable[..., None]) -> Callable[..., None]:
    host = click.option("--host", default="127.0.0.1", show_default=True)
    return host(click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))(function))


@click.command()
@address_options
@click.option("--processes", default=2, show_default=True, type=click.IntRange(1, 64), help="Web processes.")
@click.option("--no-worker", is_flag=True, help="Workers run elsewhere.")
@with_database
def serve(host: str, port: int, processes: int, no_worker: bool) -> None:
    """Start the web server and a worker. Ctrl-C stops both."""
    peers.check_hash_key()

    def announce(url: str) -> None:
        first = needs_first_account() and f"{url}{issue_link(None)}"
        invitation = f"\nMake the first coordinator account with this one-time link:\n\n    {first}\n" if first else ""
        click.echo(f"Mandram is running at {url} (Ctrl-C stops it).{invitation}")

    serving.serve(host, port, processes, not no_worker, announce)


@click.command()
@click.option("--jobs", default=3, show_default=True, type=click.IntRange(1, 64), help="Jobs run at once.")
@click.option("--queues", metavar="KIND,KIND", help="Take only these kinds of job, such as import,release.")
@click.option("--check", is_flag=True, help="Only say whether a worker is running, for each of --queues if given.")
@with_database
def worker(jobs: int, queues: str | None, check: bool) -> None:
    """Run a Celery worker alone, for a server started with --no-worker."""
    kinds = listed(queues)
    if unknown := set(kinds) - set(settings.JOBS):
        raise Refused(f"There is no queue called {min(unknown)}; the queues are {', '.join(settings.JOBS)}.")
    if check:
        for kind in kinds or [""]:
            if not worker_running(kind):
                raise Refused(f"No worker is running{f' for {kind} jobs' if kind else ''}.")
        click.echo("A worker is running.")
        return
    check_hash_key()
    command = worker_command(jobs, kinds)
    os.execve(command[0], command, WORKER_ENVIRONMENT | dict(os.environ))


@click.command()
@address_options
@click.option("--reset", is_flag=True, help="Start the demo's study afresh.")
def demo(reset: bool, **address: Any) -> None:
    """Open a made-up project in mid-study, in a home of its own."""
    use_demo_home(reset)
    _serve_demo(**address)


@with_database
def _serve_demo(host: str, port: int) -> None:
    serving.check_port(host, port)
    build_study(lambda step: click.echo(step, err=True))

    def announce(url: str) -> None:
        click.echo(
            f"The demo is running (Ctrl-C stops it). Open this link to try every role:\n\n    {url}{entrance()}\n"
        )

    serving.serve(host, port, 1, True, announce)
