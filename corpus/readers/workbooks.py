"""The sheets of an Excel or OpenDocument workbook."""

import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from corpus.errors import Refused
from corpus.readers.cells import as_cell
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.grids import open_grid
from corpus.readers.headers import Cells
from corpus.readers.limits import LIMITS, MB, check_limit
from corpus.readers.parts import Part
from corpus.readers.streams import OpenBytes, read_head
lazy from corpus.readers.sheets import load_sheet, open_book

_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_UNREADABLE = "The workbook is damaged or has a password; save it again as XLSX or CSV UTF-8."


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not _MEMBERS.isdisjoint(archive.namelist())


def check_workbook(archive: zipfile.ZipFile) -> None:
    check_limit(sum(member.file_size for member in archive.infolist()), LIMITS.workbook_bytes, "The unpacked workbook")


def _try_elsewhere(content: bytes) -> None:
    """Running out of memory aborts a process, so another goes first."""
    program = [sys.executable, "-P", str(Path(__file__).with_name("sheets.py"))]
    limits = map(str, (LIMITS.sheet_cells, LIMITS.sheet_memory))
    trial = subprocess.run([*program, *limits], input=content, capture_output=True)
    if trial.returncode < 0 or trial.stdout.strip() == b"large":
        raise Refused(
            f"A sheet spans more than the limit of {LIMITS.sheet_cells:,} cells or {LIMITS.sheet_memory // MB:,} MB; "
            "delete any stray cells, or save it as CSV UTF-8."
        )
    if trial.stdout.strip() != b"fits":
        raise Refused(_UNREADABLE)


def open_sheets(
    source: OpenBytes, name: str, columns: Columns, is_label: IsLabel
) -> Iterator[tuple[str, Callable[[], list[Part]]]]:
    """Each visible sheet's name, and a function that opens it."""
    content = read_head(source, LIMITS.workbook_bytes + 1)
    check_limit(len(content), LIMITS.workbook_bytes, "The workbook")
    _try_elsewhere(content)
    book, titles = open_book(content)
    load = lru_cache(maxsize=1)(partial(load_sheet, book))

    def cells(title: str) -> Iterator[Cells]:
        for line, values in enumerate(load(title).iter_rows(), 1):
            row = [as_cell(value).replace("\0", "") for value in values]
            if "".join(row).strip():
                yield line, row

    def open_sheet(title: str, part_name: str) -> list[Part]:
        if not load(title).height:
            return []
        return [open_grid(partial(cells, title), "\t", "Spreadsheet", part_name, columns, is_label)]

    for title in titles:
        part_name = f"{name}/{title}".replace("\0", "") if len(titles) > 1 else name
        yield part_name, partial(open_sheet, title, part_name)
