"""An audit's findings for people to read: in a terminal, or as one page that needs no other file."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

lazy from django.template import Context, Engine

from corpus.errors import Refused
from corpus.tables import Table
from releases.audit.findings import RARE_RATIO, Findings

_SIGNATURE = b'<meta name="generator" content="mandram audit">'
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_WIDTH = 100


def check_page(path: Path) -> None:
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent} for the page.")
    if path.is_file():
        with path.open("rb") as file:
            if (start := file.read(500)) and _SIGNATURE not in start:
                raise Refused(f"{path} exists and is not an earlier audit. Name a new file for the page.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _some(values: Sequence[Any], most: int) -> str:
    return ", ".join(map(str, values[:most])) + (f" and {len(values) - most:,} more" if len(values) > most else "")


class Report:
    def __init__(self, findings: Findings) -> None:
        self.found = findings
        self.files = {each["file"]: each for each in findings["files"]}
        # Of each pair's two directions the smaller file's comes first, since that is the one that is scored on.
        self.overlaps = sorted(
            findings["overlaps"], key=lambda each: (-self.files[each["other"]]["rows"], -each["rows"])
        )

    def as_text(self) -> str:
        blocks = [[self._size(), *(f"{'!' if fault else '-'} {line}" for fault, line in self._verdicts())]]
        blocks += [list(_aligned(table)) for table in self._tables(most_rows=8, most_numbers=3)]
        blocks += [list(self._notes()), list(self._repair())]
        return "\n\n".join("\n".join(_CONTROL.sub(" ", line) for line in block) for block in blocks if block)

    def as_html(self, assets: Path) -> str:
        """`assets` is the folder that holds templates/ and static/."""
        page = Engine(dirs=[str(assets / "templates"), str(assets / "static")]).get_template("releases/audit.html")
        context = {
            "size": self._size(),
            "verdicts": list(self._verdicts()),
            "tables": list(self._tables(most_rows=100, most_numbers=20)),
            "notes": [*self._notes(), *self._repair()],
        }
        return page.render(Context(context))

    def _name(self, file: str) -> str:
        return str(self.files[file]["name"])

    def _share(self, overlap: Findings) -> float:
        return float(overlap["rows"] / self.files[overlap["file"]]["rows"])

    def _size(self) -> str:
        rows, groups = _count(self.found["rows"], "row"), _count(self.found["groups"], "distinct comment")
        return f"{rows} in {_count(len(self.files), 'file')}; {groups} once copies are joined."

    def _verdicts(self) -> Iterator[tuple[bool, str]]:
        """Whether each is a fault, and one sentence on it. Faults come first, the gravest at the top."""
        verdicts = [*self._leaks(), *self._privacy(), *self._copies(), *self._rarities()]
        yield from sorted(verdicts, key=lambda verdict: not verdict[0])

    def _leaks(self) -> Iterator[tuple[bool, str]]:
        pairs: dict[frozenset[str], Findings] = {}
        for each in self.overlaps:
            pairs.setdefault(frozenset((each["file"], each["other"])), each)
        for each in list(pairs.values())[:3]:
            share = f"{each['rows']:,} of {_count(self.files[each['file']]['rows'], 'row')}"
            where = f"of {self._name(each['file'])} are in {self._name(each['other'])}"
            yield True, f"Leak: {share} {where} ({each['exact']:,} exact, {each['near']:,} near)."
        if len(pairs) > 3:
            yield True, f"Leaks in {_count(len(pairs) - 3, 'more pair')} of files."
        if not pairs and len(self.files) > 1:
            yield False, "No leak: no comment has an exact or near copy in another file."

    def _privacy(self) -> Iterator[tuple[bool, str]]:
        certain, doubtful = (
            {
                (each["file"], row)
                for each in self.found["personal_data"]
                if each["certain"] == wanted
                for row in each["row_numbers"]
            }
            for wanted in (True, False)
        )
        found = f"Personal data in {_count(len(certain), 'row')}" if certain else "No personal data was found"
        unsure = len(doubtful - certain)
        yield bool(certain), found + (f"; {_count(unsure, 'doubtful row')} to check." if unsure else ".")

    def _copies(self) -> Iterator[tuple[bool, str]]:
        if conflicts := self.found["conflicts"]:
            rows = sum(len(each["rows"]) for each in conflicts)
            yield True, f"Conflicting labels in {_count(len(conflicts), 'group')} of copies ({rows:,} rows)."
        elif self.found["classes"]:
            yield False, "No copies have conflicting labels."
        exact, near = (sum(each["repeats"][kind] for each in self.files.values()) for kind in ("exact", "near"))
        if exact + near:
            yield True, f"Copies within a file: {_count(exact + near, 'row')} ({exact:,} exact, {near:,} near)."
        else:
            yield False, "No file repeats a comment."

    def _rarities(self) -> Iterator[tuple[bool, str]]:
        classes = self.found["classes"]
        missing = defaultdict(list)
        for each in classes:
            for file in each["missing_from"]:
                missing[file].append(each["label"])
        for file, labels in missing.items():
            yield True, f"Missing from {self._name(file)}: {_some(labels, 5)}."
        if rare := [f"{each['label']} ({_count(each['rows'], 'row')})" for each in classes if each["rare"]]:
            yield True, f"Rare: {_some(rare, 5)}."
        elif not classes:
            yield False, "No labels were found, so classes and conflicts were not checked. --label names the column."
        elif not missing:
            yield False, "No class is rare, or missing from a file."

    def _tables(self, most_rows: int, most_numbers: int) -> Iterator[Table]:
        for table in (
            self._overlap_table(most_numbers),
            self._privacy_table(most_numbers),
            self._conflict_table(most_numbers),
            self._class_table(),
            self._file_table(),
        ):
            # Conflicts are the one list that grows with the rows.
            most = most_rows if table.name == "conflicts" else 5 * most_rows
            if len(table.rows) > most:
                table.note += f" These are {most} of {len(table.rows):,}; --json has all."
                table.rows = table.rows[:most]
            if table.rows:
                yield table

    def _overlap_table(self, most: int) -> Table:
        rows = [
            (self._name(each["file"]), self._name(each["other"]), each["rows"], round(100 * self._share(each)),
             each["exact"], each["near"], _some(each["row_numbers"], most))
            for each in self.overlaps
        ]  # fmt: skip
        note = "A model is scored on what it has already seen. Near copies differ only in case, punctuation, emoji, "
        note += "personal data or a word."
        header = ["Rows of", "Also in", "Rows", "%", "Exact", "Near", "Row numbers"]
        return Table("overlaps", "Copies across files", note, header, rows)

    def _privacy_table(self, most: int) -> Table:
        rows = [
            (each["kind"], self._name(each["file"]), each["rows"], _some(each["row_numbers"], most))
            for each in sorted(self.found["personal_data"], key=lambda each: (not each["certain"], each["kind"]))
        ]
        note = "Found by pattern, so a bare name can be missed. Rows are numbered as in a spreadsheet."
        return Table("privacy", "Personal data", note, ["Kind", "File", "Rows", "Row numbers"], rows)

    def _conflict_table(self, most: int) -> Table:
        rows = []
        for conflict in self.found["conflicts"]:
            places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
            for row in conflict["rows"]:
                places[" + ".join(row["labels"]) or "none"][self._name(row["file"])].append(row["row"])
            sides = [
                f"{label} ({'; '.join(f'{name} {_some(numbers, most)}' for name, numbers in files.items())})"
                for label, files in places.items()
            ]
            rows.append(("exact" if conflict["exact"] else "near", " against ".join(sides)))
        note = "The same comment, labelled differently."
        return Table("conflicts", "Conflicting labels", note, ["Copies", "Labels, with files and row numbers"], rows)

    def _class_table(self) -> Table:
        classes = self.found["classes"]
        rows = [
            (each["label"] + " (rare)" * each["rare"], each["rows"], each["groups"], *each["files"].values())
            for each in classes
        ]
        note = (
            f"A rare class has under 1/{RARE_RATIO} of the largest's rows, or too few distinct comments for the folds."
        )
        names = map(self._name, classes[0]["files"] if classes else ())
        return Table("classes", "Classes", note, ["Class", "Rows", "Distinct", *names], rows)

    def _file_table(self) -> Table:
        rows = [
            (each["name"], each["rows"], each["repeats"]["exact"], each["repeats"]["near"],
             each["text_column"] or each["format"], _some(each["label_columns"], 8) or "none")
            for each in self.files.values()
        ]  # fmt: skip
        note = "A repeat is a copy of a row above it in the same file."
        return Table(
            "files", "Files", note, ["File", "Rows", "Exact repeats", "Near", "Text from", "Labels from"], rows
        )

    def _notes(self) -> Iterator[str]:
        for each in self.files.values():
            left_out = defaultdict(list)
            for row in each["left_out"]:
                left_out[row["reason"]].append(row["row"])
            notes = [f"Not audited ({why}): row{'s' * (len(at) > 1)} {_some(at, 5)}." for why, at in left_out.items()]
            if not each["rows"]:
                notes.append("It has no comments.")
            elif each["unlabelled"] and self.found["classes"]:
                notes.append(f"No label in {_count(each['unlabelled'], 'row')}.")
            yield from (f"{each['name']}: {note}" for note in (*notes, *each["notes"]))
        for each in self.found["classes"]:
            if len(each["spellings"]) > 1:
                yield f"Counted as one class: {_some([f'“{spelling}”' for spelling in each['spellings']], 5)}."

    def _repair(self) -> Iterator[str]:
        if repaired := self.found.get("repaired"):
            splits = ", ".join(f"{name} {rows:,}" for name, rows in repaired["splits"].items())
            yield f"Repaired, in {repaired['folder']}: {len(repaired['folds'])} folds, and {splits}."
            yield "Copies are now together. Any personal data and conflicting labels are still there."
        elif self.overlaps:
            yield "--repair DIR writes folds and splits that keep copies together."


def _aligned(table: Table) -> Iterator[str]:
    yield table.title.upper()
    yield from textwrap.wrap(table.note, _WIDTH, break_on_hyphens=False)
    lines = [table.columns, *table.cells]
    widths = [max(len(text) for text, _ in column) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, strict=True)
        yield "".join("  " + (text.rjust if number else text.ljust)(width) for (text, number), width in cells).rstrip()
