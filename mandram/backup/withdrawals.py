"""Applies the ledger's other entries to a restored database, so that what was withdrawn from anyone stays so.

Only the last entry about each thing counts, and none gives back a comment, source, link or token.
"""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from annotation.labellers import change_member, leave_project
from annotation.queueing import update_comments
from corpus import audit_log, ledger
from corpus.accounts import revoke_tokens
from corpus.errors import Refused
from corpus.models import Comment, Event, Project, Token
from corpus.projects import hasher_for
from corpus.sql import chunks
from mandram import curation
from releases.models import Download, Share
from releases.sharing import revoke_share


def _latest(project: Project | None, kind: str) -> dict[Any, ledger.Entry]:
    return {each: entry for _, entry in ledger.entries(project, kind) for each in entry["about"]}


def withdraw_again() -> int:
    """Returns how many comments, sources, people, links and tokens it changed."""
    tokens = Token.objects.filter(digest__in=_latest(None, ledger.TOKEN)).values_list("user", "id")
    changed = sum(revoke_tokens(User.objects.get(pk=user), pk) for user, pk in list(tokens))
    for project in Project.objects.all():
        _list_downloads(project)
        changed += sum(step(project) for step in (_hold, _exclude, _change_members, _revoke_shares))
    return changed


def _hold(project: Project) -> int:
    held = {key for key, entry in _latest(project, ledger.HOLD).items() if entry["held"]}
    ready = project.comments.filter(state=Comment.State.READY)
    ids = [pk for pk, key in ready.values_list("id", "key").iterator() if key in held] if held else []
    values = {"state": Comment.State.HELD, "held_reason": "held after the backup was made"}
    return sum(update_comments(project, ready.filter(pk__in=chunk), **values) for chunk in chunks(ids))


def _exclude(project: Project) -> int:
    keys = [key for key, entry in _latest(project, ledger.SOURCE).items() if entry["excluded"]]
    sources = list(project.sources.filter(key__in=keys, excluded=""))
    for source in sources:
        curation.exclude_source(source, "the reason was lost when a backup was restored")
    return len(sources)


def _change_members(project: Project) -> int:
    latest, hasher, changed = _latest(project, ledger.MEMBER), hasher_for(project), 0
    # Coordinators last, so that whoever took over from one has the role by then.
    for member in sorted(project.members.filter(user__isnull=False), key=lambda each: each.coordinates):
        entry = latest.get(ledger.digest(hasher, member.alias))
        if entry and (entry["role"], entry["active"]) != (member.role, member.active):
            # The only coordinator that the backup has must stay.
            with suppress(Refused):
                change_member(member, entry["role"], member.languages, entry["active"])
                if not member.active:
                    leave_project(member)
                changed += 1
    return changed


def _revoke_shares(project: Project) -> int:
    shares = list(Share.objects.filter(digest__in=_latest(project, ledger.SHARE), revoked=False))
    for share in shares:
        revoke_share(share)
    return len(shares)


def _list_downloads(project: Project) -> None:
    """Whoever has a copy must still be told of an erasure."""
    for _, entry in ledger.entries(project, ledger.DOWNLOAD):
        person, link = entry["person"], entry["link"]
        if release := project.releases.filter(created=datetime.fromisoformat(entry["frozen"])).first():
            lost = {"note": link["note"], "ids_only": link["ids_only"], "expires": release.created, "revoked": True}
            share = release.shares.get_or_create(digest=link["digest"], defaults=lost)[0]
            Download.objects.get_or_create(person, share=share, created=datetime.fromisoformat(entry["created"]))
        else:
            detail = f"A release that the restored backup lacks, by the link for {link['note']}"
            audit_log.record(project.pk, Event.Action.DOWNLOAD, detail, by=person["email"])
