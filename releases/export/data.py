"""A release's data files, all written in one pass over its items."""

import re
from collections import Counter, defaultdict
from functools import cache, lru_cache
from typing import Any

import orjson
from django.db.models.functions import MD5

from adjudication.models import Decision
from annotation.schemes import parse
from annotation.taxonomy import split
from annotation.votes import COUNTED
from annotation.withdrawn import Edit
from corpus.erasure import PLATFORMS
from corpus.listing import json_lines
from corpus.models import Comment
from corpus.projects import hasher_for
from corpus.spreadsheets import as_text, csv_lines, csv_page
from corpus.sql import CHUNK, chunks
from releases.export.spool import Spool
from releases.files import amendments, readable_items, with_ids
from releases.models import Release

Row = dict[str, Any]
# Whatever some reader would end a cell or a line at.
BREAKS = re.compile(r"[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def _lines(rows: list[Row]) -> bytes:
    return b"".join(json_lines(rows))


def _tsv_cell(text: str) -> str:
    cell: str = as_text(BREAKS.sub(" ", text))
    # Only a leading quotation mark means anything to a reader of tables.
    return '"' + cell.replace('"', '""') + '"' if cell.startswith('"') else cell


class Data:
    def __init__(self, release: Release, spool: Spool, ids_only: bool, unquote: Edit) -> None:
        self.unquote = unquote
        self.release, self.spool, self.ids_only, self.taxonomy = release, spool, ids_only, parse(release.taxonomy)
        names = [level["name"] for level in release.summary["levels"]]
        self.levels = [level for level in self.taxonomy.levels if level.name in names]
        self.withheld = [level["withheld"] for level in release.summary["levels"]]
        self.with_context = release.summary["options"]["context"] and not ids_only
        # What was written: comments in each split, and votes.
        self.rows: Counter[str] = Counter()
        self.votes = 0
        self.amendments = amendments(release)
        self.labels, self.classes, self.votes_as_json = cache(self._labels), cache(self._classes), cache(self._vote)
        self.shares = lru_cache(2**16)(self._shares)

    @property
    def fields(self) -> list[str]:
        if self.ids_only:
            return ["source_id", "platform", "language", "fold", "split", *self.labels("")]
        first = ["id", "text", "language", "group", "fold", "split", *self.labels(""), "rule"]
        return [*first, *self.shares(())[0], "votes", "copies", "drawn", "sampled", *["context"] * self.with_context]

    def write(self) -> None:
        self.spool.write("data.jsonl", b"")
        self.spool.write("data.csv", b"".join(csv_lines(self.fields, [])))
        if self.ids_only:
            self._write_ids()
            return
        for name in ("votes.jsonl", "decisions.jsonl", "unresolved.jsonl"):
            self.spool.write(name, b"")
        columns = ("comment", "comment__text", "language", "group", "fold", "split", "choice", "rule", "copies")
        items = readable_items(self.release).values_list(*columns, "drawn", "sampled", "decision", "context", "votes")
        for chunk in chunks(items.iterator(CHUNK)):
            self._write_items(chunk)

    def _classes(self, choice: str) -> list[str]:
        return [self.taxonomy.at(level, choice) for level in self.levels]

    def _labels(self, choice: str) -> Row:
        return {
            f"label_{level.name}": (split(classes) if level.multi_label else classes) or None
            for level, classes in zip(self.levels, self.classes(choice), strict=True)
        }

    def _shares(self, choices: tuple[str, ...]) -> tuple[Row, Row]:
        """Of the votes that are fine enough for each level: as numbers, and as a spreadsheet shows them."""
        exact, shown = {}, {}
        for at, level in enumerate(self.levels):
            votes = list(filter(None, (self.classes(choice)[at] for choice in choices)))
            counts = Counter(key for vote in votes for key in split(vote))
            shares = {key: round(counts[key] / len(votes), 4) for key in level.keys if key in counts}
            exact[f"shares_{level.name}"] = shares or None
            shown[f"shares_{level.name}"] = "; ".join(f"{key}: {share:.0%}" for key, share in shares.items())
        return exact, shown

    def _vote(self, annotator: int, choice: str, blind: bool, standing: str, guideline: int | None) -> Row:
        return {
            "annotator": f"annotator-{annotator}",
            "labels": split(choice),
            "independent": blind,
            "set_aside": standing != COUNTED,
            "guideline": guideline,
        }

    def _write_items(self, chunk: list[tuple[Any, ...]]) -> None:
        rows, sheet, votes, unresolved, decided = [], [], [], [], {}
        tasks: dict[tuple[str, int, str], list[str]] = defaultdict(list)
        context = self._context(chunk) if self.with_context else {}
        for pk, text, language, group, fold, part, choice, rule, copies, drawn, sampled, decision, _, cast in chunk:
            name, cast = str(pk), orjson.loads(cast)
            votes += [{"id": name, **self.votes_as_json(*vote)} for vote in cast]
            counted = [vote[1] for vote in cast if vote[3] == COUNTED]
            if decision:
                decided[decision] = name
            if fold is None:
                unresolved.append(
                    {"id": name, "text": text, "language": language, "votes": [*map(split, counted)]}
                    | {"drawn": drawn, "sampled": sampled}
                )
                continue
            shares, shown = self.shares(tuple(sorted(counted)))
            row = {
                "id": name, "text": text, "language": language, "group": str(group), "fold": fold, "split": part,
                **self.labels(choice), "rule": rule, **shares,
                "votes": len(counted), "copies": copies, "drawn": drawn, "sampled": sampled,
            }  # fmt: skip
            if self.with_context:
                row["context"] = context.get(pk, [])
                shown = shown | {"context": "\n\n".join(row["context"])}
            rows.append(row)
            sheet.append((row | shown).values())
            cell = _tsv_cell(text)
            for level, classes in enumerate(self.classes(choice)):
                if classes and language not in self.withheld[level]:
                    tasks[language, level, part].append(f"{classes}\t{cell}\t{name}\n")
                    if part == "test":
                        tasks[language, level, "test_unlabelled"].append(f"{name}\t{cell}\n")
        self._write_rows(rows, sheet)
        self.votes += len(votes)
        self.spool.write("votes.jsonl", _lines(votes))
        self.spool.write("unresolved.jsonl", _lines(unresolved))
        self._write_decisions(decided)
        for (language, level, part), lines in tasks.items():
            header = b"id\ttext\n" if part == "test_unlabelled" else b"category\ttext\tid\n"
            self.spool.write(f"tasks/{language}/{self.levels[level].name}/{part}.tsv", "".join(lines).encode(), header)

    def _write_rows(self, rows: list[Row], sheet: list[Any]) -> None:
        self.spool.write("data.jsonl", lines := _lines(rows))
        self.spool.write("data.csv", csv_page(sheet))
        parts = defaultdict(list)
        for row, line in zip(rows, lines.split(b"\n"), strict=False):
            parts[row["split"]].append(line)
        for part, its_lines in parts.items():
            self.rows[part] += len(its_lines)
            self.spool.write(f"splits/{part}.jsonl", b"\n".join(its_lines) + b"\n")

    def _write_decisions(self, decided: dict[int, str]) -> None:
        found = Decision.objects.in_bulk(decided)
        rows = [
            {
                "id": name,
                "outcome": "label" if found[pk].choice else "no agreement",
                "labels": split(found[pk].choice),
                "reason": self.unquote(found[pk].reason),
            }
            for pk, name in decided.items()
        ]
        self.spool.write("decisions.jsonl", _lines(rows))

    def _context(self, chunk: list[tuple[Any, ...]]) -> dict[int, list[str]]:
        wanted = {pk: list(map(int, context.split())) for pk, *_, context, _ in chunk if context}
        texts, changed = {}, set()
        for ids in chunks({other for others in wanted.values() for other in others}):
            for pk, text, state, amended in Comment.objects.filter(pk__in=ids).values_list(
                "id", "text", "state", "amended"
            ):
                if state == Comment.State.READY:
                    texts[pk] = text
                if pk not in texts or (amended and amended > self.release.created):
                    changed.add(pk)
        self.amendments += [{"id": str(pk), "change": "context"} for pk in wanted if changed.intersection(wanted[pk])]
        return {pk: [texts[other] for other in others if other in texts] for pk, others in wanted.items()}

    def _write_ids(self) -> None:
        """In an order of its own, and without the ids, groups and votes of the variant that has text."""
        hasher = hasher_for(self.release.project)
        items = with_ids(self.release).order_by(MD5("comment__origin_id"), "comment")
        columns = ("comment__origin_id", "comment__link", "language", "fold", "split", "choice")
        for chunk in chunks(items.values_list(*columns).iterator(CHUNK)):
            rows = [
                {
                    "source_id": origin,
                    "platform": next((each for each in PLATFORMS if hasher.link(each, origin) == link), "") or None,
                    "language": language, "fold": fold, "split": part, **self.labels(choice),
                }
                for origin, link, language, fold, part, choice in chunk
            ]  # fmt: skip
            # A spreadsheet would round a tweet's id.
            sheet = [(row | {"source_id": _whole(row["source_id"])}).values() for row in rows]
            self._write_rows(rows, sheet)


def _whole(origin: str) -> str:
    return f"'{origin}" if origin.isdigit() and len(origin) > 15 else origin
