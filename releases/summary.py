"""The counts and warnings that are frozen with a release."""

from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import Max, Min

from annotation.background import summarise_background
from annotation.taxonomy import Taxonomy, split
from corpus.language import language_name
from corpus.models import Batch, Project
from releases import concerns
from releases.gathering import Items
from releases.options import SPLITS, Options
from releases.placing import NOWHERE, Places

# A fold this many times its share is worth a warning.
UNEVEN = 1.5


def _lacks(share: int, comments: int) -> bool:
    return share > 0 and not comments


def summarise(taxonomy: Taxonomy, items: Items, places: Places, options: Options) -> dict[str, Any]:
    cells = Counter(zip(items.kinds, places.folds.tolist(), places.splits.tolist(), strict=True))
    cells = Counter({cell: size for cell, size in cells.items() if cell[0].choice})
    gold, levels, warnings = places.folds != NOWHERE, [], []
    usable = taxonomy.usable_levels(kind.choice for kind, *_ in cells)
    if withheld := [level.title for level in taxonomy.levels if level not in usable]:
        warnings.append(f"There is no column for {' or '.join(withheld)}: a whole branch has only coarser labels.")
    by_language = {
        language: taxonomy.usable_levels(kind.choice for kind, *_ in cells if kind.language == language)
        for language in {kind.language for kind, *_ in cells}
    }
    for level in usable:
        rows: dict[tuple[str, str], dict[str, list[int]]]
        rows = defaultdict(lambda: {"folds": [0] * options.folds, "splits": [0] * len(SPLITS)})
        covered = 0
        for (kind, fold, part), size in cells.items():
            keys = split(taxonomy.at(level, kind.choice))
            covered += size * bool(keys)
            for key in keys:
                rows[kind.language, key]["folds"][fold] += size
                rows[kind.language, key]["splits"][part] += size
        classes = [
            {"language": language, "label": key, **rows[language, key]}
            for language, key in sorted(rows, key=lambda pair: (pair[0], level.keys.index(pair[1])))
        ]
        withheld = sorted(language for language in by_language if level not in by_language[language])
        levels.append({"name": level.name, "items": covered, "classes": classes, "withheld": withheld})
        if withheld:
            warnings.append(
                f"{concerns.at(level)}, a whole branch has only coarser labels in "
                f"{' and '.join(map(language_name, withheld))}, so there are no task files or baselines for it."
            )
        if covered < cells.total():
            warnings.append(f"Only {covered:,} of the {cells.total():,} comments have a label at {level.title}.")
        warnings += concerns.rare_classes(taxonomy, level, (pair for pair in rows if not all(rows[pair]["folds"])))
        short = (pair for pair in rows if any(map(_lacks, options.shares, rows[pair]["splits"], strict=True)))
        warnings += concerns.rare_classes(taxonomy, level, (x for x in short if all(rows[x]["folds"])), "every split")
        warnings += concerns.unused_classes(taxonomy, level, {key for _, key in rows})

    shared = np.flatnonzero(np.isin(items.groups, items.groups[items.groups != items.comments]))
    copies = defaultdict(list)
    for at, group in zip(shared.tolist(), items.groups[shared].tolist(), strict=True):
        copies[items.kinds[at].choice].append(group)
    warnings += concerns.conflict_warning(len(concerns.conflicting_groups(taxonomy, list(copies.items()))))
    warnings += concerns.low_alphas(taxonomy, items.facts["agreement"])
    sizes = np.unique(places.groups[gold], return_counts=True)[1]
    if sizes.max() > max(UNEVEN * gold.sum() / options.folds, 10):
        warnings.append(f"The folds are uneven: {sizes.max():,} of the {gold.sum():,} comments must stay together.")
    if places.afresh:
        warnings.append(
            f"No earlier version was cut this way, so the {'s and '.join(places.afresh)}s were dealt afresh: "
            "do not mix them with an earlier version's."
        )
    rules, drawn = Counter[str](), Counter[str]()
    for (kind, *_), size in cells.items():
        rules[kind.rule] += size
        drawn[kind.drawn] += size
    return items.facts | {
        "items": cells.total(),
        "groups": len(sizes),
        "options": asdict(options),
        "splits": dict(zip(SPLITS, np.bincount(places.splits[gold], minlength=len(SPLITS)).tolist(), strict=True)),
        "rules": dict(sorted(rules.items())),
        "drawn": dict(sorted(drawn.items())),
        "sampled": int(items.sampled[gold].sum()),
        "moved": len({move[0] for move in places.moves}),
        "levels": levels,
        "warnings": warnings,
    }


def tally(items: Items, places: Places) -> list[list[Any]]:
    """As `Release.tally` has it."""
    cells = zip((kind[:2] for kind in items.kinds), places.folds.tolist(), items.sampled.tolist(), strict=True)
    return sorted([*kind, *rest, size] for (kind, *rest), size in Counter(cells).items() if kind[1])


def provenance(project: Project) -> dict[str, Any]:
    """Where the comments and labels came from. It names no file or video, which would lead to the commenters."""
    batches = Batch.objects.filter(job__project=project, stored=True)
    formats, rows = Counter[str](), Counter[str]()
    for report in batches.order_by("pk").values_list("report", flat=True):
        rows.update({name: report[name] for name in ("read", "repeated", "skipped", "rejected", "masked")})
        for file in report["files"]:
            formats[file["format"]] += file["imported"]
    days = batches.aggregate(Min("job__created"), Max("job__created")).values()
    return {
        "formats": +formats,
        "file_rows": rows,
        "imported": [f"{day:%Y-%m-%d}" for day in days if day],
        "consensus": {
            "annotators": project.annotators,
            "agreeing": project.scheme.agreeing or "all",
            "imported_votes": project.scheme.imported_rule,
        },
    }


def peoples_words(project: Project) -> dict[str, Any]:
    """Call under the project's lock, as the release is stored, so that no masking can come in between."""
    counts = [[str(ask), str(answer), size] for ask, shown in summarise_background(project) for answer, size in shown]
    reasons = project.sources.exclude(excluded="").values_list("excluded", flat=True)
    return {"exclusions": sorted(set(reasons)), "background": {"counts": counts}}
