"""The `mandram` command. Subcommands import lazily, so `--help` is instant and Django starts before any model loads."""

import os
import sys

import click

from corpus.errors import Refused
from mandram import __version__
from mandram.cli import accounts, audit, backups, baselines, comments, projects, releases, results, servers, steering

MODULES = (servers, projects, accounts, comments, results, releases, audit, baselines, steering, backups)


# Not in a loop: a global variable that held a lazy import would load it.
@click.group(
    commands=[each for module in MODULES for each in vars(module).values() if isinstance(each, click.Command)],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="%(version)s")
def mandram() -> None:
    """Build an annotated corpus of social-media comments. State is kept in MANDRAM_HOME."""


def main() -> None:
    try:
        sys.exit(mandram(prog_name="mandram", standalone_mode=False))
    except click.ClickException as error:
        message, status = error.format_message(), error.exit_code
    except Refused as refusal:
        message, status = str(refusal), 1
    except click.Abort:
        message, status = "Interrupted.", 130
    except OSError as error:
        message, status = f"{error.strerror}: {os.fsdecode(error.filename or 'MANDRAM_HOME')}.", 1
    click.echo(message, err=True)
    sys.exit(status)
