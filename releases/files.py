"""A release's files. They are made afresh for each export and never stored, so an erased comment is in none."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string

from annotation.guidelines import as_markdown
from annotation.schemes import parse
from annotation.taxonomy import split
from corpus.errors import Refused
from corpus.listing import json_lines
from corpus.models import Comment
from corpus.spreadsheets import csv_lines
from releases.models import Release, ReleaseItem

File = tuple[str, Iterable[bytes]]


def readable_items(release: Release) -> QuerySet[ReleaseItem]:
    return release.items.filter(comment__state=Comment.State.READY).order_by("comment")


def amendments(release: Release) -> list[dict[str, str]]:
    """What has been erased, withdrawn or masked since the release was frozen."""
    changed = release.items.filter(~Q(comment__state=Comment.State.READY) | Q(comment__amended__gt=release.created))
    words = {"ready": "masked", "erased": "erased"}
    rows = changed.order_by("comment").values_list("comment", "comment__state")
    return [{"id": str(pk), "change": words.get(state, "withdrawn")} for pk, state in rows]


class Export:
    def __init__(self, release: Release) -> None:
        self.release, self.taxonomy = release, parse(release.taxonomy)
        names = [level["name"] for level in release.summary["levels"]]
        self.levels = [level for level in self.taxonomy.levels if level.name in names]
        self.items = readable_items(release)
        self.labels = cache(self._labels)
        self.rows = 0

    def _labels(self, choice: str) -> dict[str, Any]:
        labels = {}
        for level in self.levels:
            classes = self.taxonomy.at(level, choice)
            labels[f"label_{level.name}"] = (split(classes) if level.multi_label else classes) or None
        return labels

    def _data(self) -> Iterator[dict[str, Any]]:
        self.rows = 0
        gold = self.items.filter(fold__isnull=False)
        for pk, text, language, group, fold, choice, rule, copies in gold.values_list(
            "comment", "comment__text", "language", "group", "fold", "choice", "rule", "copies"
        ).iterator():
            self.rows += 1
            row = {"id": str(pk), "text": text, "language": language, "group": str(group), "fold": fold}
            yield {**row, **self.labels(choice), "rule": rule, "copies": copies}

    def _table(self) -> Iterator[bytes]:
        header = ["id", "text", "language", "group", "fold", *self.labels(""), "rule", "copies"]
        return csv_lines(header, (row.values() for row in self._data()))

    def _votes(self) -> Iterator[dict[str, Any]]:
        for pk, votes in self.items.exclude(votes="[]").values_list("comment", "votes").iterator():
            for annotator, choice, blind, standing, guideline in orjson.loads(votes):
                yield {
                    "id": str(pk),
                    "annotator": f"annotator-{annotator}",
                    "labels": split(choice),
                    "independent": blind,
                    "set_aside": standing != "counted",
                    "guideline": guideline,
                }

    def _decisions(self) -> Iterator[dict[str, Any]]:
        decided = self.items.filter(decision__isnull=False)
        for pk, choice, reason in decided.values_list("comment", "decision__choice", "decision__reason").iterator():
            yield {
                "id": str(pk),
                "outcome": "label" if choice else "no agreement",
                "labels": split(choice),
                "reason": reason,
            }

    def _unresolved(self) -> Iterator[dict[str, Any]]:
        open_items = self.items.filter(fold=None).values_list("comment", "comment__text", "language", "votes")
        for pk, text, language, votes in open_items.iterator():
            choices = [split(choice) for _, choice, _, standing, _ in orjson.loads(votes) if standing == "counted"]
            yield {"id": str(pk), "text": text, "language": language, "votes": choices}

    def files(self) -> Iterator[File]:
        """Each file must be read to its end before the next is asked for."""
        checksums: dict[str, str] = {}

        def summed(name: str, pieces: Iterable[bytes]) -> Iterator[bytes]:
            digest = hashlib.sha256()
            for piece in pieces:
                digest.update(piece)
                yield piece
            checksums[name] = digest.hexdigest()

        contents = {
            "data.jsonl": json_lines(self._data()),
            "data.csv": self._table(),
            "votes.jsonl": json_lines(self._votes()),
            "decisions.jsonl": json_lines(self._decisions()),
            "unresolved.jsonl": json_lines(self._unresolved()),
        }
        if (
            guideline := self.release.project.guidelines.filter(created__lte=self.release.created)
            .order_by("version")
            .last()
        ):
            contents["guidelines.md"] = iter([as_markdown(guideline).encode()])
        for name, pieces in contents.items():
            yield name, summed(name, pieces)
        release, project = self.release, self.release.project
        manifest = {
            "project": project.name, "version": release.version, "mandram": settings.VERSION,
            "simulated": project.simulated, "folds": release.folds, "seed": release.seed, **release.summary,
            "rows": self.rows, "amendments": amendments(release), "taxonomy": self.taxonomy.definition,
        }  # fmt: skip
        yield "README.md", summed("README.md", [render_to_string("releases/README.md", manifest).encode()])
        yield "manifest.json", [orjson.dumps(manifest | {"sha256": checksums}, option=orjson.OPT_INDENT_2)]


def check_folder(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / "manifest.json").exists():
        raise Refused(f"{folder} has other files in it. Name an empty folder, or one that holds a release.")
    folder.mkdir(parents=True, exist_ok=True)


def write_folder(release: Release, folder: Path) -> int:
    """Returns the number of labelled comments written."""
    check_folder(folder)
    export = Export(release)
    for name, pieces in export.files():
        with (folder / name).open("wb") as file:
            file.writelines(pieces)
    return export.rows


class _Pipe(list[bytes]):
    """Takes a zip file's bytes as they are written, so that a download starts at once."""

    def write(self, data: bytes) -> int:
        self.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def drain(self) -> bytes:
        data, self[:] = b"".join(self), []
        return data


def stream_zip(release: Release) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:  # type: ignore[call-overload]
        for name, pieces in Export(release).files():
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield pipe.drain()
    yield pipe.drain()
