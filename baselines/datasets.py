"""Reads a release for training. Every cell reads it afresh, so an erasure or a mask applies from the next cell."""

from collections.abc import Callable, Collection
from functools import cache

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet

from annotation.schemes import parse
from annotation.taxonomy import Level, Taxonomy, join, split
from baselines.evaluation import EXTRA, Data, Example
from baselines.metrics import Labels
from corpus.models import ALL
from releases.files import readable_items
from releases.models import Release, ReleaseItem

RANDOM = Q(sampled=True)
IS_RANDOM = ExpressionWrapper(RANDOM, BooleanField())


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
    rows = items.values_list("comment", "comment__text", "choice", "fold", "group", IS_RANDOM)
    examples = [
        Example(pk, text, labels(choice), fold or 0, group, random or not random_only)
        for pk, text, choice, fold, group, random in rows
    ]
    for pk, text, choice, group in extra_rows(release, language, extra, extra_labels) if extra else ():
        classes = labels(choice)
        fits = classes and (level.multi_label or len(classes) == 1)
        examples.append(Example(pk, text, classes if fits else None, EXTRA, group))
    return Data(examples, level.keys, level.multi_label)


def extra_rows(
    release: Release, language: str, extra: Release, only: Collection[str]
) -> list[tuple[int, str, str, int]]:
    """The other release's comments, with their choices in this one's taxonomy.

    A copy or rewording of a comment in this release is left out, or a model would train on what it is tested on.
    """
    from corpus.duplicates import group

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
    firsts = group(map(bytes, [*own, *(row[4] for row in rows)]), rewordings=True)[len(own) :]
    return [
        (pk, text, translated(choice), its_group)
        for (pk, text, choice, its_group, _), first in zip(rows, firsts, strict=True)
        if first >= len(own)
    ]
