"""Mandram's own releases: a whole one with its votes, or one of its data files with its labels."""

import heapq
import json
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from corpus.errors import Refused
from corpus.readers.cells import as_cell
from corpus.readers.documents import Json, read_lines, storable
from corpus.readers.envelopes import Records
from corpus.readers.formats import Scraper
from corpus.readers.parts import Result
from corpus.readers.rows import Rejected, Row, Skipped
from corpus.readers.streams import HEAD_BYTES, open_text, unzip
from corpus.spreadsheets import as_text

# Of the files' layout.
FORMAT = 1
MANIFEST = "manifest.json"
READ = (MANIFEST, "data.jsonl", "unresolved.jsonl", "votes.jsonl")
FIELDS = ("id", "text", "language", "group", "fold", "rule")


def _read(line: int, record: Json, _: Json, warnings: list[str]) -> Iterator[Result]:
    text, cast = as_cell(record["text"]), record.get("cast")
    if isinstance(record.get("fold"), str) and as_text(text[1:]) == text:
        # The apostrophe that kept a spreadsheet from running it.
        text = text[1:]
    if cast is None and record.get("votes") not in (None, 0, "0") and not warnings:
        warnings.append("This file has a release's labels. To have its votes too, import the whole release.")
    # Levels run from coarse to fine.
    finest = [value for name, value in record.items() if name.startswith("label_") and value][-1:]
    keys = [key for value in finest for key in (value if isinstance(value, list) else value.split(","))]
    if not text and not cast:
        yield Skipped(line, "empty")
        return
    row = Row(line, text, id=as_cell(record["id"]), language=as_cell(record["language"]), labels=(*map(as_cell, keys),))
    row.votes = tuple((as_cell(vote["annotator"]), (*map(as_cell, vote["labels"]),)) for vote in cast or ())
    row.caveats = tuple(
        (as_cell(vote["annotator"]), bool(vote["independent"]), bool(vote["set_aside"]))
        for vote in cast or ()
        if vote["set_aside"] or not vote["independent"]
    )
    yield row


def _matches(record: Json, _: Json) -> bool:
    return record.keys() >= set(FIELDS) and any(name.startswith("label_") for name in record)


SCRAPER = Scraper("Mandram release", _matches, _read, ("text",), FIELDS, labelled=True)


def find_release(archive: zipfile.ZipFile) -> tuple[str, Json] | None:
    """The folder in the zip that holds a release, and its manifest."""
    names = set(archive.namelist())
    for name in sorted(names):
        folder = name.removesuffix(MANIFEST)
        if name.rpartition("/")[2] == MANIFEST and folder + "data.jsonl" in names:
            manifest = _manifest(archive, name)
            if "mandram" not in manifest:
                continue
            if manifest.get("variant") == "ids-only":
                raise Refused("This release has only ids. Fetch the comments from their platform, and import those.")
            if manifest.get("format", FORMAT) != FORMAT:
                raise Refused("This release was made by a later version of Mandram. Upgrade, and import it again.")
            if missing := [each for each in READ if folder + each not in names]:
                raise Refused(f"The release lacks {missing[0]}.")
            return folder, manifest
    return None


def _manifest(archive: zipfile.ZipFile, name: str) -> Json:
    try:
        found = storable(json.loads(open_text(partial(unzip, archive, name), "utf_8_sig").read(HEAD_BYTES * 16)))
    except ValueError, RecursionError:
        return {}
    return found if isinstance(found, dict) else {}


def release_records(archive: zipfile.ZipFile, folder: str, manifest: Json) -> Records:
    """Each comment with its votes as `cast`. Every file is in order of id, so none is held in memory."""

    def lines(name: str) -> Iterator[tuple[int, bool, int, Json]]:
        last = 0
        for each in read_lines(open_text(partial(unzip, archive, folder + name), "utf_8_sig")):
            record = None if isinstance(each, Rejected) else each[1]
            number = str(record.get("id")) if isinstance(record, dict) else ""
            if not (number.isdecimal() and len(number) < 20 and int(number) >= last):
                raise Refused(f"{name} has been damaged or reordered. Download the release again.")
            yield (last := int(number)), name == "votes.jsonl", each[0], record  # type: ignore[index, misc]

    # Two releases' pseudonyms are not the same people.
    prefix = f"{manifest.get('project', '')} v{manifest.get('version', '')} "
    merged = heapq.merge(*map(lines, READ[1:]), key=lambda each: each[:2])
    for _, found in groupby(merged, lambda each: each[0]):
        entries = list(found)
        cast = [vote | {"annotator": f"{prefix}{vote.get('annotator')}"} for _, is_vote, _, vote in entries if is_vote]
        yield from ((line, record | {"cast": cast}, {}) for _, is_vote, line, record in entries if not is_vote)
