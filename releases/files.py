"""What may still be shown of a release: erasure and later masking outrank it."""

from collections.abc import Sequence
from itertools import chain

from django.db.models import QuerySet

from corpus.errors import Refused
from corpus.models import Comment
from corpus.sql import chunks
from releases.models import Release, ReleaseItem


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


def amendments(release: Release) -> list[dict[str, str]]:
    """What has been erased, withdrawn or masked since the release was frozen."""
    # The few comments that have changed are found by index, and only those are looked for in the release.
    comments, states = release.project.comments, [each for each in Comment.State if each != Comment.State.READY]
    changes = dict.fromkeys(comments.filter(amended__gt=release.created).values_list("id", flat=True), "masked")
    for pk, state in comments.filter(context_only__in=[False], state__in=states).values_list("id", "state"):
        changes[pk] = "erased" if state == Comment.State.ERASED else "withdrawn"
    held = (release.items.filter(comment__in=ids).values_list("comment", flat=True) for ids in chunks(changes))
    return [{"id": str(pk), "change": changes[pk]} for pk in sorted(chain.from_iterable(held))]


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
