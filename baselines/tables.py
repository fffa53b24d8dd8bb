"""A run's results, arranged for a page, a paper or a release. They are figures only."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from statistics import stdev
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from annotation.schemes import parse
from annotation.taxonomy import Label, Level
from baselines.datasets import level_of
from baselines.metrics import METRICS
from baselines.models import Result
from baselines.recipes import short_name
from baselines.significance import Comparison, compare
from corpus.errors import Refused
from corpus.language import language_name
from corpus.models import ALL, Job
from corpus.tables import KINDS, Chance, Table, as_plain_markdown
from releases.models import Attachment, Release

VERDICTS = {True: "Behind the best", False: "Could be chance"}
NO_BETTER = "No model here is clearly better than always guessing the commonest class. There may be too few labels."
TABLES = {
    "scores": (
        "Scores",
        "Of all the folds' predictions together. SD is macro-F1's standard deviation between folds.",
        [*METRICS.values(), "SD", "Comments"],
    ),
    "spread": ("Spread over folds", "Each score's standard deviation between folds.", [*METRICS.values()]),
    "tests": (
        "Tests against the best",
        "Two-sided p-values for the gap in macro-F1. Holm's decides, at 0.05.",
        ["Mean gap", "Paired t", "Nadeau-Bengio", "With Holm", "Verdict"],
    ),
    "classes": (
        "Each class",
        "Precision is how often the model is right when it picks the class; recall is how much of it is found.",
        ["Class", "Precision", "Recall", "F1", "Comments"],
    ),
    "confusions": (
        "Confusion matrices",
        "How many comments of each class got each prediction, on levels with one label to a comment.",
        ["True class", "Predicted", "Comments"],
    ),
    "models": (
        "What was used",
        "Each model's settings, and the reason for any that has no score.",
        ["Key", "Settings", "No score because"],
    ),
}


@dataclass
class Row:
    result: Result
    best: bool = False
    against_best: Comparison | None = None

    @property
    def scores(self) -> Any:
        return self.result.scores

    @property
    def spread(self) -> dict[str, float]:
        """Each metric's standard deviation between folds."""
        return {name: stdev(values) for name, values in self.scores["by_fold"].items()}

    @property
    def chances(self) -> list[Chance]:
        return list(map(Chance, self.against_best.p_values)) if self.against_best else []

    @property
    def verdict(self) -> str:
        return "Best" if self.best else VERDICTS[self.against_best.significant] if self.against_best else ""


@dataclass
class Section:
    """The cells of one language and level, which are compared with each other."""

    language: str
    level: Level
    rows: list[Row]
    labels: dict[str, Label]

    @property
    def rare(self) -> list[str]:
        return [self.labels[key].name for row in self.done[:1] for key in row.scores["rare_classes"]]

    @property
    def learnt_nothing(self) -> str:
        guess = next((row for row in self.done if row.result.model == "majority"), None)
        if guess and (guess.best or (guess.against_best and not guess.against_best.significant)):
            return NO_BETTER
        return ""

    @property
    def done(self) -> list[Row]:
        return [row for row in self.rows if row.result.state == Result.State.DONE]


def sections_of(job: Job, release: Release) -> list[Section]:
    labels = parse(release.taxonomy).labels
    sections = [
        Section(language, level_of(release, level), [Row(result) for result in results], labels)
        for (language, level), results in groupby(job.results.order_by("pk"), lambda each: (each.language, each.level))
    ]
    for rows in (each.done for each in sections if len(each.done) > 1):
        best = max(rows, key=lambda row: row.scores["macro_f1"])
        best.best, ours = True, best.scores["by_fold"]["macro_f1"]
        # An erasure in mid-run can leave a cell with fewer folds.
        others = [row for row in rows if row is not best and len(row.scores["by_fold"]["macro_f1"]) == len(ours)]
        comparisons = compare(ours, [row.scores["by_fold"]["macro_f1"] for row in others])
        for row, comparison in zip(others, comparisons, strict=True):
            row.against_best = comparison
    return sections


def settings_of(result: Result) -> str:
    """All that the model was given, without the folders on this machine."""

    def shown(name: str, value: Any) -> str:
        values = map(str, value if isinstance(value, list) else [value])
        return f"{name} = {' '.join(map(short_name, values))}"

    parts = [result.recipe[part] for part in ("features", "classifier") if part in result.recipe]
    return "; ".join(
        shown(*setting) for part in parts for setting in sorted(part["settings"].items()) if setting[1] != []
    )


def tables_of(sections: list[Section]) -> list[Table]:
    rows = defaultdict(list)
    for section in sections:
        language = "All" if section.language == ALL else language_name(section.language)
        for row in section.rows:
            for name, cells in _lines(row, section.labels):
                rows[name].append([language, section.level.title, row.result.name, *cells])
    return [
        Table(name, title, note, ["Language", "Level", "Model", *columns], rows[name])
        for name, (title, note, columns) in TABLES.items()
    ]


def _lines(row: Row, labels: dict[str, Label]) -> Iterator[tuple[str, list[Any]]]:
    """What one cell adds to each of the tables."""
    result, scores, test = row.result, row.scores, row.against_best
    yield "models", [result.model, settings_of(result), "" if scores else result.reason or "It was not run."]
    if not scores:
        return
    spread = row.spread
    yield "scores", [*map(scores.get, METRICS), spread["macro_f1"], result.items]
    yield "spread", [*map(spread.get, METRICS)]
    yield "tests", [*((test.gain, *row.chances) if test else [None] * 4), row.verdict]
    names = [labels[each["key"]].name for each in scores["per_class"]]
    for at, each in enumerate(scores["per_class"]):
        if each["support"]:
            yield "classes", [names[at], each["precision"], each["recall"], each["f1"], each["support"]]
            for given, count in enumerate(scores["confusion"][at] if scores["confusion"] else []):
                yield "confusions", [names[at], names[given], count]


def notes_of(job: Job) -> list[str]:
    return list(job.params.get("notes") or job.result.get("notes", []))


def run_name(job: Job) -> str:
    return (slugify(job.params["suite"])[:100] or "suite") + "-random-sample" * bool(job.params.get("random_only"))


def files_of(job: Job, release: Release) -> dict[str, bytes]:
    tables = tables_of(sections_of(job, release))
    title = as_plain_markdown(job.params.get("title", job.params["suite"]))
    about = [f"# Baselines: {title}", f"Cross-validated on the {release.folds} folds of release {release.version}."]
    about += [*map(as_plain_markdown, notes_of(job)), "\n".join(f"- `{each.name}`: {each.note}" for each in tables)]
    files = {f"{table.name}.{kind}": table.as_file(kind) for table in tables for kind in KINDS}
    return files | {"README.md": ("\n\n".join(about) + "\n").encode()}


def attached(job: Job, release: Release) -> QuerySet[Attachment]:
    """The release's tables from this suite, whichever run they came from."""
    return release.attachments.filter(name__startswith=f"baselines/{run_name(job)}/")


def attach_tables(job: Job, release: Release) -> str:
    """Adds the tables to every later export of the release, in place of the suite's earlier ones."""
    if job.is_open or not job.results.filter(state=Result.State.DONE).exists():
        raise Refused("Tables can join the release once their run has ended with a result.")
    folder, files = f"baselines/{run_name(job)}/", files_of(job, release)
    with transaction.atomic():
        attached(job, release).delete()
        Attachment.objects.bulk_create(
            Attachment(release=release, name=folder + name, content=content) for name, content in files.items()
        )
    return folder
