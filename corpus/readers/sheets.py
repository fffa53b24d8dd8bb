"""Loads a workbook's sheets. Run as a program, it only tries to, within the limits that it is given.

A sheet is loaded as a full rectangle with a copy of each text, so a small file can take all memory.
"""

import io
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def open_book(content: bytes) -> tuple[CalamineWorkbook, list[str]]:
    """With the titles of its visible sheets."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
    return book, [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def load_sheet(book: CalamineWorkbook, title: str) -> CalamineSheet:
    return book.get_sheet_by_name(title, load_merged_cells=False)


def _fits(content: bytes, most_cells: int) -> bool:
    book, titles = open_book(content)
    # Rows are read from the top, so the empty ones above the first cell count too.
    ends = (load_sheet(book, title).end or (0, 0) for title in titles)
    return all((row + 1) * (column + 1) <= most_cells for row, column in ends)


if __name__ == "__main__":
    cells, memory = map(int, sys.argv[1:])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS takes no such limit. It ends this process instead, if it must.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        print("fits" if _fits(sys.stdin.buffer.read(), cells) else "large")
    except CalamineError as error:
        print("large" if "limit exceeded" in str(error) else "damaged")
