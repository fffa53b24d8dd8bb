from typing import Any

import click

from mandram.cli.output import listed, reports, table
lazy from corpus.accounts import add_member, issue_link, issue_token, known_user, revoke_tokens
lazy from corpus.models import Event
lazy from corpus.projects import find_project
lazy from mandram.serving import public_url

Report = tuple[dict[str, Any], str]


@click.command()
@click.argument("project")
@click.argument("user")
@click.option("--role", required=True, type=click.Choice(["annotator", "adjudicator", "coordinator"]))
@click.option("--languages", metavar="en,ta", help="The languages they read. The default is all of the project's.")
@reports
def invite(project: str, user: str, role: str, languages: str) -> Report:
    """Add a person to a project, and print a link that sets their password."""
    member = add_member(find_project(project), user, role, listed(languages))
    if member.user and member.user.has_usable_password():
        click.echo(f"{member.alias} already has an account, and needs no link. This one would take it over.", err=True)
    url = public_url() + issue_link(member.user)
    return {"url": url, "user": member.alias}, url


@click.command()
@click.argument("user")
@reports
def recover(user: str) -> Report:
    """Print a link that gives a person their account back."""
    url = public_url() + issue_link(known_user(user))
    return {"url": url}, url


@click.command()
@click.argument("user")
@click.option("--name", default="Made by command", help="What it is for.")
@click.option("--revoke", is_flag=True, help="End all their tokens, in place of making one.")
@reports
def token(user: str, name: str, revoke: bool) -> Report:
    """Print a new API token for a person."""
    if revoke:
        revoked = revoke_tokens(known_user(user))
        return {"revoked": revoked}, f"Tokens revoked: {revoked}."
    secret = issue_token(known_user(user), name)
    return {"token": secret}, secret


@click.command()
@click.argument("project", required=False)
@reports
def log(project: str | None) -> Report:
    """The audit log of a project, or of the whole installation."""
    events = find_project(project).events.all() if project else Event.objects.all()
    rows = [
        {"time": f"{time:%Y-%m-%dT%H:%M:%SZ}", "project": slug, "actor": actor, "action": action, "detail": detail}
        for time, slug, actor, action, detail in events.order_by("pk").values_list(
            "created", "project__slug", "actor", "action", "detail"
        )
    ]
    return {"results": rows}, table(rows, ["time", "project", "actor", "action", "detail"])
