"""Rows of cells, from a text file or a sheet, made into a table with a header and rows of one width."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, islice, takewhile

from corpus.errors import Refused
from corpus.readers.cells import warn
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.headers import (
    Cells,
    count_title_rows,
    filled,
    find_header,
    is_coded,
    is_numeric,
    is_total,
    is_unnamed,
    name_columns,
)
from corpus.readers.limits import LIMITS
from corpus.readers.parts import SAMPLE_ROWS, Evidence, Part
from corpus.readers.rows import Rejected
from corpus.readers.scrapers import open_scraper_table
from corpus.readers.tables import Table, open_table

Grid = Callable[[], Iterator[Cells]]


def open_grid(grid: Grid, separator: str, kind: str, name: str, columns: Columns, is_label: IsLabel) -> Part:
    sample = list(islice(grid(), SAMPLE_ROWS))
    if not sample:
        return Part(name, kind, [], columns, lambda: iter(()), evidence=Evidence.NONE)
    header = find_header(sample, columns, is_label)
    start, titles = (sample.index(header) + 1, header[1]) if header else (count_title_rows(sample, is_label), [])
    body = [cells for _, cells in sample[start:]]
    if len(sample) < SAMPLE_ROWS and body and is_total(body[-1], body[:-1], len(body) - 1, is_label):
        body.pop()

    def below_header() -> Iterator[Cells]:
        last, above = None, -1
        for row in islice(grid(), start, None):
            if last:
                yield last
            last, above = row, above + 1
        if last and is_total(last[1], body[:above], above, is_label):
            warn(part.warnings, f"Line {last[0]} was taken for a row of totals and left out.")
        elif last:
            yield last

    table = _Table(below_header, titles, body, separator, is_label)
    regular = [cells for cells in body if len(cells) <= table.full_width]
    first_rows = [table.padded(cells) for cells in (regular if len(regular) > len(body) / 2 else body)]
    arguments = Table(table.header, first_rows, table.rows), kind, name, columns, is_label
    part: Part = open_scraper_table(*arguments) or open_table(*arguments)
    if title_rows := start - bool(titles):
        part.warnings.append(f"What comes before line {sample[title_rows][0]} was taken for a title and left out.")
    part.warnings += table.warnings(part.columns)
    return part


class _Table:
    def __init__(self, grid: Grid, titles: list[str], body: list[list[str]], separator: str, is_label: IsLabel) -> None:
        self.grid, self.titles, self.body, self.separator, self.is_label = grid, titles, body, separator, is_label
        self.full_width = len(titles) or Counter(map(len, body)).most_common(1)[0][0]
        # Unnamed columns at the end that few rows reach are padding, or text that spilled over.
        reach = sorted(_filled_width(cells) for cells in body if len(cells) <= self.full_width) or [0]
        usual = reach[len(reach) // 5 if titles else len(reach) * 9 // 10]
        self.width = min(self.full_width, max(_filled_width(titles), usual))
        if self.width > LIMITS.columns:
            raise Refused(f"The table has more than the limit of {LIMITS.columns:,} columns.")
        self.header = name_columns(self.padded(titles))

    def padded(self, cells: list[str]) -> list[str]:
        return cells[: self.width] + [""] * (self.width - len(cells))

    def rows(self, columns: Columns) -> Iterator[Cells | Rejected]:
        width, titles = self.width, self.titles if self.width > 1 else None
        text = self.header.index(columns.text) if columns.text else None
        label = self.header.index(columns.label) if columns.label else None
        spill = [] if text is None else self._spill(text, columns)
        if text is not None and width - 1 in spill:
            # Then the comment runs to the end of its row, however long that is.
            width, spill = text + 1, []
        for row in self.grid():
            line, cells = row
            if cells == titles:
                continue  # Files that were joined end to end repeat their header.
            if spill and text is not None and text < len(cells):
                pieces = [cells[index] for index in spill if index < len(cells)]
                cells[text] = self.separator.join([cells[text], *pieces[: _filled_width(pieces)]])
            if len(cells) == width:
                yield row
            elif not any(cells[width:]):
                yield line, self.padded(cells)
            elif text == width - 1:
                yield line, [*cells[:text], self.separator.join(cells[text : _filled_width(cells)])]
            elif len(cells) > self.full_width:
                yield self._too_long(line, cells, text, label)
            else:
                yield line, cells[:width]

    def _spill(self, text: int, columns: Columns) -> list[int]:
        """The unnamed columns beside the text column that hold the rest of its comments, in reading order."""
        unused = {index for index, name in enumerate(self.header) if is_unnamed(name) and name not in columns.named()}
        after = list(takewhile(unused.__contains__, count(text + 1)))
        if after:
            before_named = self.titles and after[-1] < self.width - 1
            return after if before_named or all(map(self._is_sparse_text, after)) else []
        # Reordering the columns can put them first. A single one is as likely to be somebody's notes.
        before = list(takewhile(lambda index: index in unused and self._is_sparse_text(index), count(text - 1, -1)))
        if len(before) < 2 or not self.titles:
            return []
        return before if len(self._values(before[0])) >= len(self._values(before[-1])) else before[::-1]

    def _values(self, index: int) -> list[str]:
        return filled([cells[index] for cells in self.body if index < len(cells)])

    def _is_sparse_text(self, index: int) -> bool:
        values = self._values(index)
        return len(values) <= len(self.body) / 2 and not (is_numeric(values) or is_coded(values, self.is_label))

    def warnings(self, columns: Columns) -> list[str]:
        """Whether words in an unnamed column belong to the comment is a guess, so neither answer is silent."""
        if columns.text not in self.header:
            return []
        text = self.header.index(columns.text)
        spill = self._spill(text, columns)
        found = []
        for index, name in enumerate(self.header):
            values = self._values(index) if is_unnamed(name) and name not in columns.named() else []
            if not values or is_numeric(values) or is_coded(values, self.is_label):
                continue
            if index in spill and (index < text or not self.titles):
                found.append(f"The words in {name} were taken for the rest of the comments and joined to them.")
            elif index not in spill and self.titles:
                found.append(
                    f"The words in {name}, which has no name, were left out; check that they are not comments."
                )
        return found

    def _too_long(self, line: int, cells: list[str], text: int | None, label: int | None) -> Cells | Rejected:
        """A separator in the comment is the cause if the label has moved by as much."""
        extra = len(cells) - self.full_width
        if text is not None and label is not None and text < label and self.is_label(cells[label + extra].strip()):
            end = text + extra + 1
            return line, self.padded([*cells[:text], self.separator.join(cells[text:end]), *cells[end:]])
        if filled(cells[self.width :]):
            return Rejected(line, f"has {len(cells)} cells where the table has {self.full_width} columns")
        return line, cells[: self.width]


def _filled_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width
