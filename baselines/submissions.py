"""Scores someone's predictions against a release's labels, from files alone."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from annotation.taxonomy import Level, Taxonomy, join, split
from baselines.metrics import Labels, Scores, Tally, score
from corpus.errors import Refused
from corpus.readers import Columns, Part, Rejected, Row, open_parts
from corpus.readers.cells import read_id
from corpus.readers.columns import fold, listed
from corpus.readers.headers import is_unnamed
from corpus.readers.labels import split_labels
from corpus.readers.names import ID, LABEL, plain

PREDICTION = ("prediction", "predictions", "predicted", "pred", "predicted_label", "y_pred", *LABEL, "target", "y")
NO_COLUMNS: dict[str, Any] = dict.fromkeys(["id", "parent", "author", "video", "label", "annotator"], "")
NO_COLUMNS |= dict.fromkeys(["votes", "flags", "item", "context", "names"], ())
NAMED = 5


class Gold(NamedTuple):
    language: str
    split: str
    # Its classes on each level where it has any.
    labels: dict[str, Labels]


@dataclass(frozen=True)
class Marks:
    level: Level
    names: dict[str, str]
    # By language, and under "all" together; each with its number of comments.
    scores: dict[str, tuple[Scores, int]]


def score_submission(gold_path: Path, submission: Path, level_name: str | None = None, part: str = "test") -> Marks:
    taxonomy, levels, gold = _read_release(gold_path) if gold_path.is_dir() else _read_test_file(gold_path, level_name)
    choices = _choices(taxonomy, submission)
    if unknown := [pk for pk in choices if pk not in gold]:
        raise Refused(f"{submission.name} has ids that {gold_path.name} does not: {_some(unknown)}.")
    if elsewhere := [pk for pk in choices if part != "all" and gold[pk].split not in ("", part)]:
        raise Refused(f"{submission.name} has ids outside the {part} split, so choose a --split: {_some(elsewhere)}.")
    level = _choose_level(levels, level_name, choices.values())
    # A submission may be for some of the languages, but for the whole of each.
    languages = {gold[pk].language for pk in choices}
    wanted = {
        pk: row
        for pk, row in gold.items()
        if row.language in languages and level.name in row.labels and (part == "all" or row.split in ("", part))
    }
    if not wanted:
        raise Refused(f"None of the comments in {submission.name} has a label at {level.title}.")
    if missing := [pk for pk in wanted if pk not in choices]:
        raise Refused(f"{submission.name} has no prediction for these ids: {_some(missing)}.")
    if coarse := {choices[pk] for pk in wanted if choices[pk] and not taxonomy.at(level, choices[pk])}:
        raise Refused(f"{submission.name} has labels that are too coarse for {level.title}: {_some(sorted(coarse))}.")
    predicted = {pk: tuple(split(taxonomy.at(level, choices[pk]))) for pk in wanted}
    if not level.multi_label and (wrong := [pk for pk, labels in predicted.items() if len(labels) != 1]):
        raise Refused(f"Each comment needs exactly one label, which these ids do not have: {_some(wrong)}.")
    tallies: dict[str, Tally] = defaultdict(Counter)
    for pk, row in wanted.items():
        for language in dict.fromkeys([row.language, "all"]):
            tallies[language][row.labels[level.name], predicted[pk]] += 1
    scores = {
        language: (score([tallies[language]], level.keys, level.multi_label), tallies[language].total())
        for language in sorted(tallies, key=lambda language: (language == "all", language))
    }
    return Marks(level, {key: taxonomy.labels[key].name for key in level.keys}, scores)


def _some(values: list[str]) -> str:
    more = f" and {len(values) - NAMED:,} more" if len(values) > NAMED else ""
    return ", ".join(" ".join(value.split())[:40] for value in values[:NAMED]) + more


def _choose_level(levels: list[Level], name: str | None, choices: Collection[str]) -> Level:
    if name:
        if level := next((each for each in levels if each.name == name), None):
            return level
        raise Refused(f"There is no level {name}; choose from {', '.join(each.name for each in levels)}.")
    keys = {key for choice in choices for key in split(choice)}
    if level := levels[0] if len(levels) == 1 else next((each for each in levels if keys <= set(each.keys)), None):
        return level
    raise Refused(f"The labels are from several levels; give --level as one of {', '.join(e.name for e in levels)}.")


def _read_manifest(folder: Path) -> Taxonomy:
    try:
        return Taxonomy(json.loads((folder / "manifest.json").read_bytes())["taxonomy"])
    except FileNotFoundError, ValueError, KeyError, TypeError, AttributeError:
        raise Refused(f"{folder} is not a release: it has no manifest.json with a taxonomy.") from None


def _read_release(folder: Path) -> tuple[Taxonomy, list[Level], dict[str, Gold]]:
    taxonomy, gold = _read_manifest(folder), {}
    try:
        with (folder / "data.jsonl").open("rb") as file:
            for row in map(json.loads, filter(bytes.strip, file)):
                given = {level.name: row.get(f"label_{level.name}") for level in taxonomy.levels}
                labels = {
                    name: (keys,) if isinstance(keys, str) else tuple(keys) for name, keys in given.items() if keys
                }
                gold[str(row["id"])] = Gold(row["language"], row.get("split") or "", labels)
    except FileNotFoundError, ValueError, KeyError, TypeError, AttributeError:
        raise Refused(f"{folder} is not a whole release: its data.jsonl is missing or damaged.") from None
    used = {name for row in gold.values() for name in row.labels}
    if not used:
        raise Refused(f"{folder} has no labelled comment.")
    return taxonomy, [level for level in taxonomy.levels if level.name in used], gold


def _read_test_file(path: Path, level_name: str | None) -> tuple[Taxonomy, list[Level], dict[str, Gold]]:
    """In its place in a release it has that release's label names. Elsewhere its labels are all that is known."""
    above = path.resolve().parents
    if len(above) > 3 and above[2].name == "tasks" and (above[3] / "manifest.json").exists():
        taxonomy, language = _read_manifest(above[3]), above[1].name
        level = _choose_level(taxonomy.levels, level_name or above[0].name, ())
    else:
        labels = [split(cell.replace(", ", ",")) for _, cell in _read_table(path, lambda _: False)]
        keys = sorted({key for each in labels for key in each})
        if len(keys) < 2:
            raise Refused(f"{path.name} needs at least two different labels to score against.")
        taxonomy, language = Taxonomy({"labels": [{"key": key} for key in keys]}), "all"
        level = Level(level_name or str(len(keys)), tuple(keys), any(len(each) > 1 for each in labels))
    classes = {pk: tuple(split(taxonomy.at(level, choice))) for pk, choice in _choices(taxonomy, path).items()}
    return (
        taxonomy,
        [level],
        {pk: Gold(language, "", {level.name: keys} if keys else {}) for pk, keys in classes.items()},
    )


def _choices(taxonomy: Taxonomy, path: Path) -> dict[str, str]:
    """Each id's label keys, as a choice."""

    def is_label(spelling: str) -> bool:
        return bool(taxonomy.match(spelling))

    rows = list(_read_table(path, is_label))
    if repeated := [pk for pk, count in Counter(pk for pk, _ in rows).items() if count > 1]:
        raise Refused(f"{path.name} has these ids more than once: {_some(repeated)}.")
    spellings = {cell: split_labels(cell, is_label) for cell in {cell for _, cell in rows}}
    if unknown := sorted({each for found in spellings.values() for each in found if not is_label(each)}):
        raise Refused(f"{path.name} has unknown labels: {_some(unknown)}; the labels are {listed([*taxonomy.labels])}.")
    choices = {
        cell: join(key for each in found for key in taxonomy.match(each) or ()) for cell, found in spellings.items()
    }
    return {pk: choices[cell] for pk, cell in rows}


def _read_table(path: Path, is_label: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Each row's id and label cell. The readers look for a comment, so each of the two takes a turn as that."""
    if path.is_dir():
        raise Refused(f"{path} is a folder; name a table with the columns id and label.")
    with path.open("rb") as file:

        def opened(**columns: Any) -> Part:
            return next(open_parts(file, path.name, Columns(**NO_COLUMNS | columns if columns else {}), is_label))

        id_column, label_column = _find_columns(path, opened().header)
        rows = list(opened(text=label_column, id=id_column).rows())
        # A row with no label is skipped as an empty comment, but its id is wanted all the same.
        ids = list(opened(text=id_column).rows())
    if not rows:
        raise Refused(f"{path.name} has no rows.")
    for row, other in zip(rows, ids, strict=True):
        if isinstance(row, Rejected):
            raise Refused(f"Line {row.line} of {path.name} cannot be read ({row.reason}).")
        pk, cell = (row.id, row.text) if isinstance(row, Row) else (read_id(getattr(other, "text", ""), []), "")
        if not pk:
            raise Refused(f"Line {row.line} of {path.name} has no id, or one that a spreadsheet has rounded.")
        yield pk, cell


def _find_columns(path: Path, header: list[str]) -> tuple[str, str]:
    def named(names: Collection[str]) -> str | None:
        return next((column for name in names for column in header if plain(column) == name), None)

    pk, label = named(("id", *ID)), named(PREDICTION)
    rest = [column for column in header if column not in (pk, label) and fold(column) != "text"]
    if len(header) == 2 and not pk:
        pk = rest.pop(0)
    rest = [column for column in rest if not is_unnamed(column)] or rest
    label = label or (rest[0] if len(rest) == 1 else None)
    if not (pk and label):
        raise Refused(f"{path.name} needs the columns id and label{f'; it has {listed(header)}' * bool(header)}.")
    return pk, label
