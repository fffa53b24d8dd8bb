"""A release's labelled items as two arrays, for pages that would otherwise read a million rows."""

import zlib
from typing import NamedTuple

import numpy as np

from corpus.columns import Ints, read_columns
from releases.models import Outline, Release


class Kind(NamedTuple):
    choice: str
    language: str
    fold: int
    split: str


class Labelled(NamedTuple):
    """In the order of the comments' ids. Each code is a position in `kinds`."""

    comments: Ints
    codes: Ints
    kinds: list[Kind]


def outline_of(release: Release) -> Labelled:
    """Made when first asked for, which a freeze does. It still has what has been withdrawn since."""
    stored = Outline.objects.filter(release=release).first() or _store(release)
    steps, codes = np.frombuffer(zlib.decompress(stored.rows), "<i8").reshape(2, -1)
    return Labelled(steps.cumsum(), codes, list(map(Kind._make, stored.kinds)))


def _store(release: Release) -> Outline:
    items = release.items.filter(fold__isnull=False).order_by("comment")
    (comments,), codes, kinds = read_columns(items, ("comment",), Kind._fields)
    rows = zlib.compress(np.array([np.diff(comments, prepend=0), codes], "<i8").tobytes(), 1)
    return Outline.objects.get_or_create(release=release, defaults={"rows": rows, "kinds": kinds})[0]
