"""A release in figures, for its page and its card. The first six follow Chakravarthi et al. (2021)."""

from collections.abc import Mapping
from typing import Any

from annotation.models import Task
from annotation.schemes import parse
from corpus.language import language_name
from corpus.models import ALL
from corpus.tables import Table
from releases.models import Release
from releases.options import SPLITS

LOSSES = {
    "erased": "Erased on request",
    "excluded": "From an excluded source",
    "held": "Held for possible personal data",
    "other language": "In another language",
    "copies": "Exact copies, labelled once",
    "examples": "Used to train or check annotators",
    "unfinished": "Not yet fully labelled",
    "few votes": "With fewer than three votes",
    "unresolved": "Disputed on every level",
}
SKIPS = {"repeated": "Seen before", "skipped": "Empty, retweets or adverts", "rejected": "Unreadable"}


def language_title(code: str) -> str:
    return "All" if code == ALL else language_name(code)


def _by_language(sizes: Mapping[str, list[int]]) -> list[list[Any]]:
    """Sorted, since PostgreSQL does not keep the order of a summary's keys."""
    return [[language_title(code), *sizes[code]] for code in sorted(sizes, key=lambda code: (code == ALL, code))]


def _sizes(name: str, title: str, note: str, sizes: Mapping[str, list[int]]) -> Table:
    rows = _by_language(sizes)
    total = [["Total", *map(sum, zip(*sizes.values(), strict=True))]] * (len(rows) > 1)
    return Table(name, title, note, ["Language", "Comments", "Tokens", "Characters"], rows + total)


def corpus_tables(release: Release) -> list[Table]:
    summary, taxonomy = release.summary, parse(release.taxonomy)
    people = [row for row in _by_language(summary["annotators"]) if row[1]]
    tables = [
        _sizes("raw", "The raw comments", "All that were imported. A token is a run between spaces.", summary["raw"]),
        Table("annotators", "Annotators", "Whose votes are released.", ["Language", "Annotators", "Votes"], people),
        _sizes("released", "The released comments", "Those that have a label.", summary["released"]),
    ]
    for level in summary["levels"]:
        cut = next(each for each in taxonomy.levels if each.name == level["name"])
        sizes = {(row["label"], row["language"]): sum(row["folds"]) for row in level["classes"]}
        languages = sorted({language for _, language in sizes})
        rows: list[list[Any]] = [
            [taxonomy.labels[key].name, *(sizes.get((key, each), 0) for each in languages)] for key in cut.keys
        ]
        rows.append(["Total", *map(sum, list(zip(*rows, strict=True))[1:])])
        header = ["Label", *map(language_title, languages)]
        if len(languages) > 1:
            header, rows = [*header, "All"], [[*row, sum(row[1:])] for row in rows]
        note = "A comment can have several of these." if cut.multi_label else f"{level['items']:,} comments."
        tables.append(Table(f"labels-{cut.name}", f"Labels at {cut.title}", note, header, rows))
    return tables


def background_table(release: Release) -> Table:
    note = (
        "Optional answers from everyone who joined the project. A count is suppressed unless it covers at least "
        "three people and leaves out at least three, and none is split by language, so that nobody is singled out."
    )
    rows = release.summary["background"]["counts"]
    return Table("background", "Who the annotators are", note, ["Question", "Answer", "People"], rows)


def loss_table(release: Release) -> Table:
    summary = release.summary
    read, lost = summary["file_rows"], summary["left_out"]
    rows: list[list[Any]] = [["Rows in the files", read["read"]]] if read else []
    rows += [[why, -read[name]] for name, why in SKIPS.items() if read.get(name)]
    stored = summary["items"] + sum(lost.values())
    if rows and (rest := stored - sum(row[1] for row in rows)):
        rows.append(["Rows joined as votes on one comment, or erased on arrival", rest])
    rows += [["Comments imported", stored], *([why, -lost[name]] for name, why in LOSSES.items() if lost.get(name))]
    rows.append(["Released with a label", summary["items"]])
    return Table("losses", "From raw to released", "What was left out, and why.", ["Step", "Count"], rows)


def agreement_table(release: Release) -> Table:
    note = (
        "Krippendorff's alpha of the released independent votes, before any adjudication: 1 is full agreement and 0 "
        "is chance. Low and high bound its 95% bootstrap interval."
    )
    summary, fields = release.summary, ("alpha", "low", "high", "items")
    titles = {level.name: level.title for level in parse(release.taxonomy).levels}
    aside = {(row["language"], row["level"]): row["alpha"] for row in summary["agreement_with_votes_set_aside"]}
    rows = [
        [language_title(row["language"]), titles[row["level"]], *(row[name] for name in fields)]
        + [aside.get((row["language"], row["level"]))] * bool(aside)
        for row in summary["agreement"]
        if row["items"]
    ]
    header = ["Language", "Level", "Alpha", "Low", "High", "Comments", *["With votes set aside"] * bool(aside)]
    return Table("agreement", "Agreement", note, header, rows)


def is_steered(release: Release) -> bool:
    return not {Task.Drawn.KEYWORDS, Task.Drawn.MODEL, Task.Drawn.COORDINATOR}.isdisjoint(release.summary["drawn"])


def prevalence_table(release: Release) -> Table:
    """Empty unless some comments were put first because of what they say."""
    labels = parse(release.taxonomy).labels
    note = (
        "Some comments were put first because of what they say, so the released classes' shares are not their "
        "prevalence. These are estimated from the random sample, disputed comments included, with 95% intervals."
    )
    rows = [
        [language_title(row["language"]), labels[row["label"]].name]
        + [row[name] for name in ("prevalence", "low", "high", "sample")]
        for row in release.summary["prevalence"] * is_steered(release)
    ]
    return Table("prevalence", "Prevalence", note, ["Language", "Label", "Share", "Low", "High", "Sample"], rows)


def fold_tables(release: Release) -> list[Table]:
    taxonomy = parse(release.taxonomy)
    titles = {level.name: level.title for level in taxonomy.levels}
    header = ["Language", "Label", *(f"Fold {fold}" for fold in range(release.folds)), *map(str.title, SPLITS)]
    return [
        Table(
            f"folds-{level['name']}",
            f"Folds and splits at {titles[level['name']]}",
            "",
            header,
            [
                [language_title(row["language"]), taxonomy.labels[row["label"]].name, *row["folds"], *row["splits"]]
                for row in level["classes"]
            ],
        )
        for level in release.summary["levels"]
    ]
