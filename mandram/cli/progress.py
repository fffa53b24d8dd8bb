"""Progress on standard error: one changing line on a terminal, and a line for each step elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


@contextmanager
def showing_progress() -> Iterator[Callable[..., None]]:
    last = ""

    def show(step: str, done: int = 0, total: int = 0) -> None:
        nonlocal last
        if sys.stderr.isatty():
            amount = f" {done * 100 // total}%" if total else f" {done:,}" * bool(done)
            click.echo(f"\r\033[K{step}{amount}", err=True, nl=False)
        elif step != last:
            click.echo(step, err=True)
        last = step

    try:
        yield show
    finally:
        if sys.stderr.isatty():
            click.echo("\r\033[K", err=True, nl=False)
