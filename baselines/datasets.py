"""Reads a release for training. Every cell reads it afresh, so an erasure or a mask applies from the next cell."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation.schemes import parse
from annotation.taxonomy import Level, Taxonomy, join, split
from baselines.evaluation import EXTRA, Data, Example
from baselines.metrics import Labels
from corpus.columns import Codes
from corpus.models import ALL
from corpus.sql import chunks, fetch, marks
from releases.files import readable_items
from releases.models import Release, ReleaseItem
from releases.outlines import outline_of
lazy from corpus import duplicates

# A prime, and its golden section.
LOTS, SCATTER = 1_000_003, 618_036


def gold_items(release: Release) -> QuerySet[ReleaseItem]:
    return readable_items(release).filter(fold__isnull=False)


def level_of(release: Release, name: str) -> Level:
    return next(level for level in parse(release.taxonomy).levels if level.name == name)


def labeller(taxonomy: Taxonomy, level: Level) -> Callable[[str], Labels | None]:
    """Gives a choice's classes on this level, if it has any."""
    return cache(lambda choice: tuple(split(taxonomy.at(level, choice))) or None)


def read_data(
    release: Release,
    language: str,
    level: Level,
    random_only: bool = False,
    extra: Release | None = None,
    extra_labels: Collection[str] = (),
) -> Data:
    labels = labeller(parse(release.taxonomy), level)
    items = gold_items(release).filter(language=language)
    rows = items.values_list("comment", "comment__text", "choice", "fold", "group", "sampled")
    examples = [
        Example(pk, text, labels(choice), fold or 0, group, random or not random_only)
        for pk, text, choice, fold, group, random in rows
    ]
    for pk, text, choice, group in extra_rows(release, language, extra, extra_labels) if extra else ():
        classes = labels(choice)
        fits = classes and (level.multi_label or len(classes) == 1)
        examples.append(Example(pk, text, classes if fits else None, EXTRA, group))
    return Data(examples, level.keys, level.multi_label)


def read_sample(release: Release, language: str, level: Level, most: int) -> list[tuple[str, Labels]]:
    """About `most` texts from all through the release, with one of each group of copies. Rare classes stay whole."""
    labels, numbers = labeller(parse(release.taxonomy), level), Codes({None: 0})
    comments, codes, kinds = outline_of(release)
    classes = np.array([numbers[labels(each.choice) if each.language == language else None] for each in kinds])[codes]
    members = sorted((comments[classes == number] for number in range(1, len(numbers))), key=len)
    drawn: list[int] = []
    for at, ids in enumerate(members):
        share = (most - len(drawn)) // (len(members) - at)
        # Ids are scattered first, since a file's order may repeat with any period.
        drawn += (ids if len(ids) <= share else ids[np.argpartition(ids * SCATTER % LOTS, share)[:share]]).tolist()
    rows = _readable_texts(release, sorted(drawn))
    return list({(group, choice): (text, labels(choice) or ()) for group, choice, text in rows}.values())


def _readable_texts(release: Release, comments: list[int]) -> Iterator[tuple[Any, ...]]:
    """Each one's group, choice and text."""
    for ids in chunks(comments):
        yield from fetch(
            f"""
            SELECT i."group", i.choice, c.text FROM releases_releaseitem i JOIN corpus_comment c ON c.id = i.comment_id
            WHERE i.release_id = %s AND i.comment_id IN ({marks(ids)}) AND c.state = 'ready' ORDER BY i.comment_id
            """,
            *(release.pk, *ids),
        )


def extra_rows(
    release: Release, language: str, extra: Release, only: Collection[str]
) -> list[tuple[int, str, str, int]]:
    """The other release's comments, with their choices in this one's taxonomy.

    A copy or rewording of a comment in this release is left out, or a model would train on what it is tested on.
    """
    ours, theirs = parse(release.taxonomy), parse(extra.taxonomy)

    @cache
    def translated(choice: str) -> str:
        keys = []
        for key in split(choice):
            lineage = theirs.lineage[key]
            found = (ours.match(each) or ours.match(theirs.labels[each].name) for each in lineage)
            if not only or any(each in only for each in lineage):
                keys += next(filter(None, found), [])
        return join(keys)

    items = gold_items(extra) if language == ALL else gold_items(extra).filter(language__in=[language, ALL])
    columns = "comment", "comment__text", "choice", "group", "comment__fingerprint"
    rows = [row for row in items.values_list(*columns) if translated(row[2])]
    if not rows:
        return []
    own = list(gold_items(release).values_list("comment__fingerprint", flat=True))
    firsts = duplicates.group(map(bytes, [*own, *(row[4] for row in rows)]), rewordings=True)[len(own) :]
    return [
        (pk, text, translated(choice), its_group)
        for (pk, text, choice, its_group, _), first in zip(rows, firsts, strict=True)
        if first >= len(own)
    ]
