"""Tell what kind of file this is from its content, and unpack it into parts."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import BinaryIO

from corpus.errors import Refused
from corpus.readers.columns import AbsentColumn, Columns, IsLabel
from corpus.readers.delimited import open_delimited
from corpus.readers.documents import is_json
from corpus.readers.limits import LIMITS, check_limit, check_size
from corpus.readers.parts import Evidence, Part
from corpus.readers.records import open_records
from corpus.readers.release import SCRAPER, find_release, release_records
from corpus.readers.scrapers import open_scraper
from corpus.readers.streams import OpenBytes, encoding_of, gunzip, open_text, open_zip, read_head, unzip
from corpus.readers.workbooks import check_workbook, is_workbook, open_sheets

_GZIP, _ZIP, _XLS = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
# Of the scripts in a Twitter archive only the tweets are public; the rest include private messages.
_DATA_MEMBER = re.compile(
    r"(?!\.|~\$|readme|licen[cs]e)(.*\.(csv|tsv|tab|txt|jsonl?|ndjson|xls[xmb]?|ods)|tweets?(-part\d+)?\.js)(\.gz)?",
    re.I,
)
_NOT_DATA = re.compile(r"\s*(%PDF-|<\?xml|<!doctype|<html|\{\\rtf)", re.I)


def open_parts(file: BinaryIO, name: str, columns: Columns, is_label: IsLabel) -> Iterator[Part]:
    """One part for a plain or gzip file; one per member of a zip, or sheet of a workbook, that holds comments."""
    check_size(file, "The file")

    def rewound() -> BinaryIO:
        file.seek(0)
        return file

    parts = _open(rewound, name, columns, is_label, in_zip=False)
    if not parts:
        raise Refused("The file is empty.")
    yield from parts


def _open(source: OpenBytes, name: str, columns: Columns, is_label: IsLabel, in_zip: bool) -> list[Part]:
    if read_head(source, 2) == _GZIP:
        source = partial(gunzip, source)
    head = read_head(source)
    if head.startswith(_ZIP):
        archive = open_zip(source)
        if not is_workbook(archive):
            if in_zip:
                raise Refused("A zip inside a zip cannot be read; unpack it first.")
            return _open_members(archive, name, columns, is_label)
        check_workbook(archive)
    if head.startswith((*_ZIP, _XLS)):
        return _with_comments(open_sheets(source, name, columns, is_label), Evidence.NAMED)
    if head.startswith(_GZIP) or head[257:262] == b"ustar":
        raise Refused("An archive inside an archive, or a tar file, cannot be read; unpack it first.")
    if not head.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        return []
    return [_open_text(source, head, name, columns, is_label)]


def _open_text(source: OpenBytes, head: bytes, name: str, columns: Columns, is_label: IsLabel) -> Part:
    encoding = encoding_of(head)
    start = head.decode(encoding, "replace")
    if _NOT_DATA.match(start):
        raise Refused("The file is a web page or a document; save the comments as CSV, XLSX, JSON or plain text.")
    if start.startswith("```"):
        raise Refused("The file starts with a Markdown code fence; delete its first and last lines.")
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    if is_json(start, suffix):
        part = open_records(partial(open_text, source, encoding), name, columns, is_label)
    else:
        text = partial(open_text, source, encoding, by_line=True)
        part = open_delimited(text, start, suffix, name, columns, is_label)
    if encoding == "cp1252":
        part.warnings.append("The file was read as Windows-1252 text; if accents look wrong, save it as UTF-8.")
    return part


def _open_members(archive: zipfile.ZipFile, name: str, columns: Columns, is_label: IsLabel) -> list[Part]:
    if found := find_release(archive):
        return [open_scraper(SCRAPER, [], partial(release_records, archive, *found), "zip", name, columns, is_label)]
    members = [each for each in archive.infolist() if _DATA_MEMBER.fullmatch(each.filename.rpartition("/")[2])]
    if not members:
        raise Refused("The zip has no CSV, TSV, XLSX, JSON or text file in it.")
    if len(members) > LIMITS.members:
        raise Refused(f"The zip has more than the limit of {LIMITS.members:,} files; split it into smaller ones.")
    # zipfile never gives more than a member's stated size, so the sum can be trusted.
    check_limit(sum(member.file_size for member in members), LIMITS.unpacked_bytes, "The unpacked file")

    def open_member(member: zipfile.ZipInfo) -> list[Part]:
        try:
            return _open(partial(unzip, archive, member), f"{name}/{member.filename}", columns, is_label, in_zip=True)
        except Refused as refusal:
            raise type(refusal)(f"{member.filename}: {refusal}") from None

    return _with_comments(((f"{name}/{each.filename}", partial(open_member, each)) for each in members), Evidence.PROSE)


def _with_comments(candidates: Iterable[tuple[str, Callable[[], list[Part]]]], enough: Evidence) -> list[Part]:
    """Leave out, with a warning, the instructions and statistics that sit beside the comments."""
    parts: list[Part] = []
    lacking: dict[str, AbsentColumn] = {}
    for name, open_candidate in candidates:
        try:
            parts += open_candidate()
        except AbsentColumn as refusal:
            lacking[name] = refusal
    if not parts:
        if lacking:
            raise next(iter(lacking.values()))
        return []
    enough = min(enough, max(part.evidence for part in parts))
    kept = [part for part in parts if part.evidence >= enough]
    kept[0].warnings += [f"{name} was left out: it lacks the columns that were asked for." for name in lacking]
    kept[0].warnings += [
        f"{part.name} was left out: no column of comments was found in it." for part in parts if part.evidence < enough
    ]
    return kept
