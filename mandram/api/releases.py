from typing import Any

from django.shortcuts import get_object_or_404

from corpus.access import public_address
from mandram.api import shapes
from mandram.api.routes import Call, route
from mandram.api.shapes import Choice, Count, Flag, Id, Object, Text, Time, fields_in, fields_of, many, shape, texts
from releases import sharing
from releases.checklist import checklist
from releases.comparing import Comparison
from releases.freezing import ready_releases, start_freeze
from releases.options import TOGETHER, Options
from releases.statement import StatementForm, answers_of, save_statement
from releases.views.reading import release_of, zip_response

Check = shape("Check", name=Text(), findings=texts(), groups=many(Id(), help_text="Of copies whose labels conflict."))
Statement = shape("Statement", **fields_of(StatementForm))
Release = shape("Release", version=Count(), created=Time(), summary=Object(), statement=Statement())
Change = shape("Change", id=Id(), change=Text(), before=shapes.Anything(), after=shapes.Anything())
Share = shape("Share", id=Count(), note=Text(), ids_only=Flag(), expires=Time(), revoked=Flag())
Download = shape("Download", share=Count(), name=Text(), email=Text(), affiliation=Text(), created=Time())


@route("GET", "checklist/", {"folds": Count(default=Options.folds)}, lists=Check)
def list_checks(call: Call) -> Any:
    """What to look at before freezing."""
    checks = checklist(call.project, call.data["folds"])[1]
    return call.page([fields_in(each, Check, groups=list(map(str, each.groups))) for each in checks])


@route("GET", "statement/", answers=Statement)
def get_statement(call: Call) -> Any:
    return answers_of(call.project)


@route("PATCH", "statement/", fields_of(StatementForm), answers=Statement)
def answer_statement(call: Call) -> Any:
    """The next release carries these answers."""
    return save_statement(call.project, answers_of(call.project) | call.data)


@route("GET", "releases/", lists=Release)
def list_releases(call: Call) -> Any:
    return call.page(ready_releases(call.project), lambda rows: (fields_in(each, Release) for each in rows))


@route(
    "POST",
    "releases/",
    {
        **{name: Count(default=getattr(Options, name)) for name in ("folds", "seed")},
        "split": Text(default=Options.split),
        "together": Choice(list(TOGETHER), default=Options.together),
        **{name: Flag(default=False) for name in ("rewordings", "context")},
    },
    answers=shapes.Job,
    status=202,
)
def freeze(call: Call) -> Any:
    """The job's result has the `version`."""
    return fields_in(start_freeze(call.project, Options(**call.data)), shapes.Job)


@route("GET", "releases/<int:version>/", answers=Release)
def get_release(call: Call, version: int) -> Any:
    return fields_in(release_of(call.member, version), Release)


@route("GET", "releases/<int:version>/files/", {"ids_only": Flag(default=False)}, answers="application/zip")
def get_files(call: Call, version: int) -> Any:
    return zip_response(release_of(call.member, version), call.data["ids_only"], call.member)


@route("GET", "releases/<int:version>/changes/", {"since": Count(help_text="Another version.")}, lists=Change)
def list_changes(call: Call, version: int) -> Any:
    """A page has all the changes to `limit` comments."""
    old, new, limit = release_of(call.member, call.data["since"]), release_of(call.member, version), call.data["limit"]
    changes = list(Comparison(old, new).changes(call.data["after"], limit))
    full = len({each.comment for each in changes}) == limit
    return call.paged(call.shown(each.as_data() for each in changes), changes[-1].comment if full else None)


@route("GET", "releases/<int:version>/shares/", lists=Share)
def list_shares(call: Call, version: int) -> Any:
    return call.page(release_of(call.member, version).shares.all(), lambda rows: (fields_in(x, Share) for x in rows))


@route(
    "POST",
    "releases/<int:version>/shares/",
    {"note": Text(help_text="Whom it is for."), "days": Count(default=14), "ids_only": Flag(default=False)},
    answers=shape("NewShare", id=Count(), url=Text()),
    status=201,
)
def share_release(call: Call, version: int) -> Any:
    share, path = sharing.issue_share(release_of(call.member, version), **call.data)
    return {"id": share.pk, "url": public_address(call.request, path)["link"]}


@route("DELETE", "releases/<int:version>/shares/<int:share>/")
def revoke_share(call: Call, version: int, share: int) -> None:
    sharing.revoke_share(get_object_or_404(release_of(call.member, version).shares, pk=share))


@route("GET", "releases/<int:version>/downloads/", lists=Download)
def list_downloads(call: Call, version: int) -> Any:
    """Who accepted the terms."""
    found = sharing.downloads_of(call.project, [release_of(call.member, version).version])
    return call.page(found, lambda rows: (fields_in(each, Download, share=each.share_id) for each in rows))
