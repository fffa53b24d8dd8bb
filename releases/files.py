"""What may still be shown of a release: erasure and later masking outrank it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, Max, Min, QuerySet

from corpus.errors import Refused
from corpus.listing import own_comments
from corpus.models import Comment, Member
from corpus.sql import chunks, execute, locked
from releases.models import Release, ReleaseItem

EXPOSED_AT_ONCE = 5000


class Stratum(NamedTuple):
    language: str
    choice: str
    fold: int
    sampled: bool


def readable_items(release: Release) -> QuerySet[ReleaseItem]:
    return release.items.filter(comment__state=Comment.State.READY).order_by("comment")


def count_unsettled(release: Release) -> int:
    """Its items that have votes but no label."""
    return sum(release.summary["left_out"].get(why, 0) for why in ("unresolved", "few votes"))


def with_ids(release: Release) -> QuerySet[ReleaseItem]:
    return readable_items(release).filter(fold__isnull=False).exclude(comment__origin_id="")


def check_variant(release: Release, ids_only: bool) -> None:
    if ids_only and not with_ids(release).exists():
        raise Refused(f"No comment in release {release.version} came with an id, so it has no ids-only variant.")


def withdrawn_items(release: Release) -> QuerySet[ReleaseItem]:
    """Those that are no longer readable. They are few, so they are found by index and then looked for in it."""
    states = [each for each in Comment.State if each != Comment.State.READY]
    return release.items.filter(comment__in=own_comments(release.project).filter(state__in=states))


def count_labelled(release: Release) -> Counter[Stratum]:
    """The readable items that have a label."""
    gone = withdrawn_items(release).filter(fold__isnull=False).values_list(*Stratum._fields)
    return Counter({Stratum(*kind): size for *kind, size in release.tally}) - Counter(
        map(Stratum._make, gone.iterator())
    )


def count_splits(release: Release) -> Counter[str]:
    """How many labelled comments a download has in each split."""
    gone = withdrawn_items(release).filter(fold__isnull=False).values_list("split").annotate(Count("id"))
    return Counter(release.summary["splits"]) - Counter(dict(gone))


def amendments(release: Release) -> list[dict[str, str]]:
    """What has been erased, withdrawn or masked since the release was frozen."""
    masked = release.items.filter(comment__in=release.project.comments.filter(amended__gt=release.created))
    changes = dict.fromkeys(masked.values_list("comment", flat=True), "masked")
    for pk, state in withdrawn_items(release).values_list("comment", "comment__state"):
        changes[pk] = "erased" if state == Comment.State.ERASED else "withdrawn"
    return [{"id": str(pk), "change": changes[pk]} for pk in sorted(changes)]


def record_download(member: Member, release: Release) -> None:
    """Its files show labels and votes, so the member's later votes on its comments stay out of alpha."""
    ids = release.items.aggregate(first=Min("comment"), last=Max("comment"))
    for start in range(ids["first"], ids["last"] + 1, EXPOSED_AT_ONCE):
        with locked(member.project_id):
            execute(
                """
                INSERT INTO annotation_exposure (member_id, comment_id) SELECT %s, comment_id FROM releases_releaseitem
                WHERE release_id = %s AND comment_id >= %s AND comment_id < %s ON CONFLICT DO NOTHING
                """,
                *(member.pk, release.pk, start, start + EXPOSED_AT_ONCE),
            )


def versions_holding(comments: Sequence[int]) -> list[int]:
    """The releases that have any of these comments, as items or as context."""
    versions: set[int] = set()
    items = ReleaseItem.objects.filter(release__ready=True)
    for chunk in chunks(comments):
        versions.update(items.filter(comment__in=chunk).values_list("release__version", flat=True).distinct())
        nearby = items.filter(comment__thread__in=Comment.objects.filter(pk__in=chunk).values("thread"))
        ids = set(map(str, chunk))
        for version, context in nearby.exclude(context="").values_list("release__version", "context"):
            if not ids.isdisjoint(context.split()):
                versions.add(version)
    return sorted(versions)
