"""The sheets of an Excel or OpenDocument workbook."""

import io
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from corpus.errors import Refused
from corpus.readers.cells import as_cell
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.grids import open_grid
from corpus.readers.headers import Cells
from corpus.readers.limits import LIMITS, check_limit
from corpus.readers.parts import Part
from corpus.readers.streams import OpenBytes, read_head

_UNREADABLE = "The workbook is damaged or has a password; save it again as XLSX or CSV UTF-8."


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
            return book.get_sheet_by_name(title)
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
        part_name = f"{name}/{title}" if len(titles) > 1 else name
        yield part_name, partial(open_sheet, title, part_name)
