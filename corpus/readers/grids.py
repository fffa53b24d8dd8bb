"""Rows of cells, from a text file or a sheet, made into a table with a header and rows of one width."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import dropwhile, islice

from corpus.errors import Refused
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.headers import Cells, filled, find_header, name_columns
from corpus.readers.limits import LIMITS
from corpus.readers.parts import SAMPLE_ROWS, Evidence, Part
from corpus.readers.rows import Rejected
from corpus.readers.scrapers import open_scraper_table
from corpus.readers.tables import open_table


def open_grid(
    grid: Callable[[], Iterator[Cells]], separator: str, kind: str, name: str, columns: Columns, is_label: IsLabel
) -> Part:
    sample = list(islice(grid(), SAMPLE_ROWS))
    if not sample:
        return Part(name, kind, [], columns, lambda: iter(()), evidence=Evidence.NONE)
    header_line, titles = find_header(sample, columns, is_label) or (0, [])
    body = [cells for line, cells in sample if line > header_line]
    full_width = len(titles) or Counter(map(len, body)).most_common(1)[0][0]
    # Unnamed columns at the end are padding, or text that spilled over.
    width = min(full_width, max(_filled_width(titles), _usual_filled_width(body)))
    if width > LIMITS.columns:
        raise Refused(f"The table has more than the limit of {LIMITS.columns:,} columns.")
    header = name_columns(titles[:width] or [""] * width)
    padding = [""] * width
    body = [(cells + padding)[:width] for cells in body]

    def rows(chosen: Columns) -> Iterator[Cells | Rejected]:
        text = header.index(chosen.text) if chosen.text else None
        label = header.index(chosen.label) if chosen.label else None
        for row in dropwhile(lambda row: row[0] <= header_line, grid()):
            line, cells = row
            if len(cells) < width:
                yield line, cells + padding[len(cells) :]
            elif cells[0] == first_title and cells[:width] == titles[:width] and width > 1:
                continue  # Files that were joined end to end repeat their header.
            elif len(cells) == width:
                yield row
            elif text == width - 1:
                spilled = separator.join(cells[text : _filled_width(cells)]) if any(cells[width:]) else cells[text]
                yield line, [*cells[:text], spilled]
            elif len(cells) <= full_width:
                yield line, cells[:width]
            else:
                yield _rejoin(line, cells, text, label)

    def _rejoin(line: int, cells: list[str], text: int | None, label: int | None) -> Cells | Rejected:
        """A row that is too long: a separator in the comment is the cause if the label has moved as far."""
        extra = len(cells) - full_width
        moved = text is not None and label is not None and text < label and cells[label + extra].strip()
        if text is not None and label is not None and moved and (is_label(moved) or moved in spellings(label)):
            return line, [*cells[:text], separator.join(cells[text : text + extra + 1]), *cells[text + extra + 1 :]]
        if filled(cells[full_width:]):
            return Rejected(line, f"has {len(cells)} cells where the table has {full_width} columns")
        return line, cells[:width]

    def spellings(index: int) -> set[str]:
        if index not in seen:
            seen[index] = {cells[index].strip() for cells in body}
        return seen[index]

    seen: dict[int, set[str]] = {}
    first_title = titles[0] if titles else None
    return open_scraper_table(header, body, rows, kind, name, columns, is_label) or open_table(
        header, body, rows, kind, name, columns, is_label
    )


def _filled_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def _usual_filled_width(body: list[list[str]]) -> int:
    """How far nearly every row reaches."""
    widths = sorted(map(_filled_width, body))
    return widths[len(widths) // 5] if widths else 0
