from pathlib import Path
from typing import Any

import click
lazy from django.contrib.auth.models import User

from corpus.errors import Refused
from mandram.cli.output import listed, reports
lazy from annotation.schemes import create_project
lazy from annotation.taxonomy import from_file, from_names, presets
lazy from corpus.accounts import add_member
lazy from corpus.models import Role


@click.command()
@click.argument("project")
@click.option("--taxonomy", metavar="PRESET_OR_FILE", help="A preset's name, or a taxonomy file.")
@click.option("--labels", metavar="A,B", help="A plain list of labels, in place of a taxonomy.")
@click.option("--languages", metavar="en,ta,ta-en", help="Sort comments into these languages.")
@click.option("--annotators", default=3, show_default=True, help="People who label each comment.")
@click.option("--daily-limit", default=500, show_default=True, type=click.IntRange(1, 10**9), help="Votes a person.")
@reports
def create(project: str, taxonomy: str, labels: str, languages: str, **limits: int) -> tuple[dict[str, Any], str]:
    """Make a project."""
    if bool(taxonomy) == bool(labels):
        raise Refused(f"Give either --taxonomy ({', '.join(presets())} or a file) or --labels.")
    if labels:
        chosen = from_names(listed(labels))
    elif taxonomy in presets():
        chosen = presets()[taxonomy]
    elif Path(taxonomy).is_file():
        chosen = from_file(Path(taxonomy).read_bytes())
    else:
        raise Refused(f"{taxonomy} is neither a file nor a preset ({', '.join(presets())}).")
    made = create_project(project, chosen, listed(languages), **limits)
    for owner in User.objects.filter(is_staff=True):
        add_member(made, owner.username, Role.COORDINATOR)
    return {"project": made.slug, "levels": [level.name for level in chosen.levels]}, f"Made the project {made.slug}."
