"""Links that let a researcher download a release, and the record of who did."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from corpus import ledger
from corpus.accounts import digest
from corpus.audit_log import record
from corpus.errors import Refused
from corpus.models import Event, Project
from releases.files import check_variant
from releases.models import Download, Release, Share

LONGEST_DAYS = 365
TERMS = [
    "I will use it only for research, or to protect people from abuse.",
    "I will not try to identify, locate, contact or profile anyone who wrote, is named in or labelled a comment.",
    "I will not use it to harass people, to infer anyone's sexuality or gender, or to generate abuse.",
    "I will keep it secure, and will not publish it or pass it on without the makers' permission.",
    "When I am told that a comment has been erased, I will delete my copies, cached ones too, and download it again.",
]


def issue_share(release: Release, note: str, days: int, ids_only: bool = False) -> tuple[Share, str]:
    """The share, and its link's path. Only a digest is stored, so it cannot be shown again."""
    note = " ".join(note.replace("\0", "").split())
    if not 0 < len(note) <= 200:
        raise Refused("Say whom the link is for, in up to 200 characters.")
    if not 1 <= days <= LONGEST_DAYS:
        raise Refused(f"A link works for 1 to {LONGEST_DAYS} days.")
    check_variant(release, ids_only)
    secret, expires = secrets.token_urlsafe(24), timezone.now() + timedelta(days=days)
    share = release.shares.create(digest=digest(secret), note=note, ids_only=ids_only, expires=expires)
    record(release.project_id, Event.Action.SHARE, f"Made a link to release {release.version} for {note}")
    return share, reverse("shared", args=[secret])


def revoke_share(share: Share) -> None:
    ledger.record(share.release.project, ledger.SHARE, about=[share.digest])
    share.revoked = True
    share.save(update_fields=["revoked"])
    detail = f"Revoked the link to release {share.release.version} for {share.note}"
    record(share.release.project_id, Event.Action.SHARE, detail)


def accept_terms(share: Share, name: str, email: str, affiliation: str) -> None:
    """Call before the download, so that an erasure made during it finds them."""
    person, now = {"name": name, "email": email, "affiliation": affiliation}, timezone.now()
    ledger.record(
        share.release.project, ledger.DOWNLOAD, person=person, created=now.isoformat(),
        frozen=share.release.created.isoformat(),
        link={"digest": share.digest, "note": share.note, "ids_only": share.ids_only},
    )  # fmt: skip
    share.downloads.create(**person, created=now)
    detail = f"Release {share.release.version}{', ids only' * share.ids_only}, by the link for {share.note}"
    record(share.release.project_id, Event.Action.DOWNLOAD, detail, by=email)


def live_share(secret: str) -> Share | None:
    share = Share.objects.select_related("release__project").filter(digest=digest(secret)).first()
    return share if share and share.works else None


def downloads_of(project: Project, versions: Iterable[int]) -> QuerySet[Download]:
    found = Download.objects.filter(share__release__project=project, share__release__version__in=list(versions))
    return found.select_related("share").order_by("created")


def people_to_tell(project: Project, versions: Iterable[int]) -> list[dict[str, str]]:
    """Everyone who has downloaded one of these versions through a link, once each."""
    people = downloads_of(project, versions).values("name", "email", "affiliation")
    return list({person["email"].casefold(): dict(person) for person in people}.values())  # type: ignore[arg-type]
