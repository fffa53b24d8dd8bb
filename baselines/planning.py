"""Works out the cells that a suite makes on a release, and how long they will take, without training anything."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import orjson
from django.conf.locale import LANG_INFO

from annotation.sampling import SMALLEST_SAMPLE
from annotation.schemes import parse
from annotation.taxonomy import Level
from baselines.datasets import extra_rows, gold_items, labeller
from baselines.estimates import Size, extracting_seconds, fitting_seconds
from baselines.models import Result
from baselines.suites import Suite, presets
from corpus.errors import Refused
from corpus.language import language_name, sort_languages
from corpus.models import ALL
from corpus.words import worded
from releases.files import count_labelled
from releases.models import Release
lazy from corpus.language.cld2 import detect


@dataclass(frozen=True)
class Options:
    # Score on the random sample alone. Training still uses everything in the other folds.
    random_only: bool = False
    with_default: bool = False
    # As `Suite.overridden` takes them.
    encoder: Mapping[str, str] = field(default_factory=dict)
    vectors: Mapping[str, str] = field(default_factory=dict)
    extra: Release | None = None
    # The labels of `extra` whose comments are added; none means all.
    extra_labels: Sequence[str] = ()


@dataclass(frozen=True)
class Scope:
    """A language and level that can be trained on."""

    language: str
    # What its comments are written in, which differs where a project is not split by language.
    written_in: str
    level: Level
    size: Size
    scored: int


@dataclass(frozen=True)
class Plan:
    cells: list[Result]
    notes: list[str]

    @property
    def seconds(self) -> float:
        return sum(cell.estimate for cell in self.cells)


def scope_title(language: str, level: Level) -> str:
    return level.title if language == ALL else f"{language_name(language)}, {level.title}"


def find_scopes(release: Release, random_only: bool = False) -> tuple[list[Scope], list[str]]:
    """What can be trained on, and a note on each thing that cannot."""
    taxonomy, released = parse(release.taxonomy), [level["name"] for level in release.summary["levels"]]
    counted, by_language = count_labelled(release), defaultdict(list)
    for stratum in counted:
        by_language[stratum.language].append(stratum)
    sampled = sum(size for stratum, size in counted.items() if stratum.sampled)
    if random_only and sampled < SMALLEST_SAMPLE:
        raise Refused(f"There is no random sample to score on: it has {sampled} comments, and needs {SMALLEST_SAMPLE}.")
    scopes, notes = [], []
    for language in filter(by_language.__contains__, release.project.languages or [ALL]):
        written_in = _main_language(release) if language == ALL else language
        levels = taxonomy.usable_levels(row.choice for row in by_language[language])
        comments, words, _ = release.summary["released"][language]
        for level in (each for each in levels if each.name in released):
            labels = labeller(taxonomy, level)
            rows = [row for row in by_language[language] if labels(row.choice)]
            scored = [row for row in rows if row.sampled or not random_only]
            sizes: Counter[Any] = Counter()
            for row in rows:
                sizes[labels(row.choice)] += counted[row]
            if len(sizes) < 2 or len({row.fold for row in scored}) < 2 or sizes.total() < release.folds:
                why = "it has one class, or too few comments" + " drawn at random" * random_only
                notes.append(f"Nothing was trained on {scope_title(language, level)}: {why}.")
                continue
            extent = Size(
                comments=sizes.total(), words=words * sizes.total() // comments, folds=release.folds,
                classes=len({key for keys in sizes for key in keys}), multi_label=level.multi_label,
                balanced=len(sizes) * max(sizes.values()) / sizes.total(),
            )  # fmt: skip
            scopes.append(Scope(language, written_in, level, extent, sum(counted[row] for row in scored)))
    if not scopes:
        raise Refused("There is nothing to train on: no language in this release has two classes in two folds.")
    return scopes, notes


def _main_language(release: Release) -> str:
    sample = [text[:300] for text in gold_items(release).values_list("comment__text", flat=True)[:300]]
    found = detect("\n".join(sample), [code for code in LANG_INFO if "-" not in code])[0] or "en"
    # That detector takes romanised text for English.
    mixes = ("en", "ta-en", "hi-en", "ml-en")
    sorted_as = Counter(sort_languages(list(map(worded, sample)), mixes) if found == "en" else ())
    return max(mixes, key=sorted_as.__getitem__) if sorted_as else found


def plan_suite(
    release: Release, suite: Suite, options: Options, found: tuple[list[Scope], list[str]] | None = None
) -> Plan:
    """`found` is what `find_scopes` gave, for a caller that plans several suites."""
    scopes, notes = found or find_scopes(release, options.random_only)
    suite = suite.overridden("encoder", options.encoder).overridden("vectors", options.vectors)
    if options.with_default:
        suite = suite.including(presets()["default"])
    added = _count_extra(release, {scope.language for scope in scopes}, options)
    notes = [*notes, *_notes(suite, scopes, options, added)]
    # All the languages get their quick models before any gets a slow one, since suites list the quick ones first.
    turns: dict[tuple[str, str], tuple[int, int]] = {}
    planned = []
    models_of = cache(suite.models)
    for scope in scopes:
        models = models_of(scope.written_in, extra=bool(added.get(scope.language)))
        names = Counter(recipe.name for recipe in models.values())
        for place, (key, recipe) in enumerate(models.items()):
            size, source = _with_extra(scope.size, added.get(scope.language, 0)), (scope.language, recipe.source)
            seconds = 0.0 if source in turns else extracting_seconds(recipe, size)
            turns.setdefault(source, (place, len(turns)))
            cell = Result(
                release=release, language=scope.language, level=scope.level.name, model=key, items=scope.scored,
                name=recipe.name + f" ({key})" * (names[recipe.name] > 1),
                recipe=orjson.loads(orjson.dumps(recipe)),
                estimate=seconds + fitting_seconds(recipe, size if recipe.extra else scope.size),
            )  # fmt: skip
            planned.append((cell, source))
    bundles = {source: number for number, source in enumerate(sorted(turns, key=turns.__getitem__))}
    for cell, source in planned:
        cell.bundle = bundles[source]
    return Plan([cell for cell, _ in planned], notes)


def _with_extra(size: Size, added: int) -> Size:
    return replace(size, comments=size.comments + added, words=size.words + size.words * added // size.comments)


def _count_extra(release: Release, languages: set[str], options: Options) -> dict[str, int]:
    if not options.extra:
        if options.extra_labels:
            raise Refused("Labels of extra data were named, but no release to take it from.")
        return {}
    known = parse(options.extra.taxonomy).labels
    if unknown := [key for key in options.extra_labels if key not in known]:
        raise Refused(f"The extra release has no label {unknown[0]}; its labels are {', '.join(known)}.")
    added = {each: len(extra_rows(release, each, options.extra, options.extra_labels)) for each in sorted(languages)}
    if not any(added.values()):
        raise Refused(
            "The extra release adds nothing: a comment must share a label and a language with this release, "
            "and not be a copy of one in it."
        )
    return added


def _notes(suite: Suite, scopes: list[Scope], options: Options, added: dict[str, int]) -> Iterator[str]:
    first = scopes[0]
    if first.language == ALL and suite.models(first.written_in) != suite.models(""):
        yield (
            f"This project is not split by language. Its comments seem to be in {language_name(first.written_in)}, "
            "so that language's stop words and word vectors were chosen."
        )
    if options.random_only:
        yield (
            "Only the random sample is scored, less any of it that is still in dispute. Models learn from all the "
            "comments in the other folds."
        )
    if extra := options.extra:
        chosen = f", labelled {' or '.join(options.extra_labels)}" * bool(options.extra_labels)
        sizes = [f"{size:,}" + f" for {language_name(code)}" * (code != ALL) for code, size in added.items()]
        yield (
            f"The extra data is from release {extra.version} of {extra.project.name}{chosen}. Comments added, "
            f"once copies of this release's are left out: {', '.join(sizes)}."
        )
