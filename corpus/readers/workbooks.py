"""The sheets of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import IO
from xml.parsers import expat

from corpus.errors import Refused
from corpus.readers.cells import as_cell
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.grids import open_grid
from corpus.readers.headers import Cells
from corpus.readers.limits import LIMITS, check_limit
from corpus.readers.parts import Part
from corpus.readers.streams import HEAD_BYTES, OpenBytes, open_bytes, read_head, unzip

_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_UNREADABLE = "The workbook is damaged or has a password; save it again as XLSX or CSV UTF-8."


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not _MEMBERS.isdisjoint(archive.namelist())


def check_workbook(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far from the rest could take all memory."""
    check_limit(sum(member.file_size for member in archive.infolist()), LIMITS.workbook_bytes, "The unpacked workbook")
    for name in archive.namelist():
        if name == "content.xml" or (name.startswith("xl/worksheets/") and name.endswith(".xml")):
            count = _open_document_cells if name == "content.xml" else _excel_cells
            if count(open_bytes(partial(unzip, archive, name))) > LIMITS.sheet_cells:
                raise Refused(
                    f"A sheet spans more than the limit of {LIMITS.sheet_cells:,} cells; "
                    "delete any stray cells, or save it as CSV UTF-8."
                )


def _excel_cells(sheet: IO[bytes]) -> int:
    width, height, chunk = 0, 0, b""
    while more := sheet.read(HEAD_BYTES):
        chunk = chunk[-200:] + more
        if places := _FILLED_CELL.findall(chunk):
            width = max(width, *map(_column_number, {letters for letters, _ in places}))
            height = max(height, *(int(row) for _, row in places))
    return width * height


def _open_document_cells(content: IO[bytes]) -> int:
    """One tag can stand for a million rows, and all the sheets are loaded at once."""
    earlier = width = height = row = column = 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal earlier, width, height, row, column
        if tag == "table:table":
            earlier, width, height, row = earlier + width * height, 0, 0, 0
        elif tag == "table:table-row":
            row, column = row + abs(int(attributes.get("table:number-rows-repeated", 1))), 0
        elif tag.endswith("table-cell"):
            column += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if any(name.startswith("office:") for name in attributes):
                width, height = max(width, column), row

    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    try:
        parser.ParseFile(content)
    except (expat.ExpatError, ValueError, LookupError):
        raise Refused(_UNREADABLE) from None
    return earlier + width * height


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def open_sheets(
    source: OpenBytes, name: str, columns: Columns, is_label: IsLabel
) -> Iterator[tuple[str, Callable[[], list[Part]]]]:
    """Each visible sheet's name, and a function that opens it."""
    from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = read_head(source, LIMITS.workbook_bytes + 1)
    check_limit(len(content), LIMITS.workbook_bytes, "The workbook")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError:
        raise Refused(_UNREADABLE) from None

    @lru_cache(maxsize=1)
    def load(title: str) -> CalamineSheet:
        try:
            return book.get_sheet_by_name(title, load_merged_cells=False)
        except CalamineError:
            raise Refused(_UNREADABLE) from None

    def cells(title: str) -> Iterator[Cells]:
        for line, values in enumerate(load(title).iter_rows(), 1):
            row = [as_cell(value).replace("\0", "") for value in values]
            if "".join(row).strip():
                yield line, row

    def open_sheet(title: str, part_name: str) -> list[Part]:
        if not load(title).height:
            return []
        return [open_grid(partial(cells, title), "\t", "Spreadsheet", part_name, columns, is_label)]

    titles = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    for title in titles:
        part_name = f"{name}/{title}".replace("\0", "") if len(titles) > 1 else name
        yield part_name, partial(open_sheet, title, part_name)
