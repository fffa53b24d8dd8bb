from collections import Counter

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from annotation.schemes import parse
from annotation.votes import record_exposure
from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.models import Comment, Member
from corpus.spreadsheets import csv_lines
from releases import tables
from releases.comparing import KINDS, Comparison
from releases.export.packing import Export, stream_zip
from releases.files import amendments, check_variant, count_splits, record_download
from releases.freezing import ready_releases
from releases.models import Release
from releases.options import SPLITS, TOGETHER
from releases.statement import unanswered

SHOWN_CHANGES = 100


def release_of(member: Member, version: int) -> Release:
    return get_object_or_404(ready_releases(member.project), version=version)


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or ""}


def zip_response(release: Release, ids_only: bool, member: Member | None = None) -> StreamingHttpResponse:
    check_variant(release, ids_only)
    if member:
        record_download(member, release)
    name = f"{release.project.slug}-v{release.version}{'-ids' * ids_only}.zip"
    return StreamingHttpResponse(stream_zip(Export(release, ids_only)), "application/zip", headers=_attachment(name))


@project_page(COORDINATORS)
def release_page(request: HttpRequest, member: Member, version: int) -> HttpResponse:
    release = release_of(member, version)
    splits = count_splits(release)
    context = {
        "release": release,
        "together": TOGETHER[release.summary["options"]["together"]],
        "amendments": sorted(Counter(each["change"] for each in amendments(release)).items()),
        "counts": [("Comments", splits.total()), *((part.title(), splits[part]) for part in SPLITS)],
        "unanswered": len(unanswered(release.statement)),
        "steered": tables.is_steered(release),
        "tables": [
            *(table(release) for table in (tables.prevalence_table, tables.loss_table, tables.agreement_table)),
            *tables.corpus_tables(release),
        ],
        "fold_tables": tables.fold_tables(release),
    }
    return render(request, "releases/release.html", context)


@project_page(COORDINATORS)
def download(request: HttpRequest, member: Member, version: int) -> StreamingHttpResponse:
    return zip_response(release_of(member, version), "ids" in request.GET, member)


@project_page(COORDINATORS)
def comparison(request: HttpRequest, member: Member) -> HttpResponseBase:
    old, new = (release_of(member, whole_number(request.GET, name)) for name in ("old", "new"))
    found = Comparison(old, new)
    if "download" in request.GET:
        lines = csv_lines(["id", "change", "before", "after"], found.changes())
        name = f"{member.project.slug}-v{old.version}-to-v{new.version}.csv"
        return StreamingHttpResponse(lines, "text/csv; charset=utf-8", headers=_attachment(name))
    changed = list(found.changes(most=SHOWN_CHANGES, added=False))[:SHOWN_CHANGES]
    counts = found.counts
    comments = Comment.objects.in_bulk([each.comment for each in changed])
    record_exposure(member, list(comments))
    rows = []
    for pk, change, *values in changed:
        if change in ("label", "removed"):
            values = [
                parse(each.taxonomy).describe(value or "") for each, value in zip((old, new), values, strict=True)
            ]
        rows.append((comments[pk], KINDS[change], *values))
    context = {
        "old": old,
        "new": new,
        "counts": [(KINDS[kind], size) for kind, size in counts.items()],
        "tables": found.tables(),
        "rows": rows,
        "more": sum(counts.values()) - counts["added"] - len(rows),
    }
    return render(request, "releases/compare.html", context)
