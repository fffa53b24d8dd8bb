"""Find a table's header, which may be missing or have a title above it, and any totals below."""

import re
from collections.abc import Sequence

from corpus.readers.columns import Columns, IsLabel, fold
from corpus.readers.names import KNOWN, METADATA_WORDS, OTHER_TEXT, TEXT, plain

# A row's line number and cells.
Cells = tuple[int, list[str]]

_MOST_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_NAME_LENGTH = 40
_TITLE = re.compile(
    r"\b(title|comments|tweets|comentarios|corpus|data ?set|annotations?|label(s|l?ed)|export|pilot"
    r"|(round|batch|sheet|table|ronda|lote)[ _#-]*(\d+|one|two|three))\b",
    re.I,
)
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|count|மொத்தம்)(?: comments| rows)?:? ?(\d{0,9})", re.I)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def is_numeric(column: Sequence[str]) -> bool:
    """Whether a column holds numbers or true and false, give or take a slip."""
    values = filled(column)
    others = sum(not is_number(value) and value.lower() not in ("true", "false") for value in values)
    return bool(values) and others <= len(values) / 10


def is_coded(column: Sequence[str], is_label: IsLabel) -> bool:
    """Whether a column holds numbers, labels or a few short values that repeat."""
    values = filled(column)
    distinct = set(values)
    if not values or any(len(value) > _NAME_LENGTH for value in distinct):
        return False
    return len(distinct) <= len(values) / 2 or all(is_number(value) or is_label(value) for value in distinct)


def find_header(sample: list[Cells], columns: Columns, is_label: IsLabel) -> Cells | None:
    return find_named_header(sample, columns, is_label) or _find_unlike_row(sample, is_label)


def find_named_header(sample: list[Cells], columns: Columns, is_label: IsLabel) -> Cells | None:
    """The row near the top with the most names of columns."""
    given = set(map(fold, columns.named()))
    best, most = None, (0, 0)
    widest_above = 0
    for index, (_, cells) in enumerate(sample[:_MOST_TITLE_ROWS]):
        values = filled(cells)
        names = {plain(value) for value in values if len(value) <= _NAME_LENGTH}
        chosen = given.intersection(map(fold, values))
        below = [cells for _, cells in sample[index + 1 :]]
        # Alone on its line, "Name" or "Gold" is a comment, unless all that follows is labels or numbers.
        any_name = len(values) > 1 or (names <= KNOWN and is_coded([row[0] for row in below], is_label))
        known = len(names.intersection(KNOWN if any_name else TEXT + OTHER_TEXT) | set(map(plain, chosen)))
        # Lower down, a comment that happens to read "message" must not cost the rows above it.
        near_title = index < (10 if len(values) > 1 else 4) and _after_gap(sample, index)
        stands_out = known > 1 or len(values) > widest_above or near_title
        is_title = len(values) == 1 and index + 1 < len(sample) and _is_wide_header(sample[index + 1][1])
        sure = known > 1 or not names.isdisjoint(TEXT)
        better = known and stands_out and not is_title and (known, len(values)) > most
        if better and (sure or _unlikeness(cells, below, is_label) >= 0):
            best, most = sample[index], (known, len(values))
        widest_above = max(widest_above, len(values))
    return best


def count_title_rows(sample: list[Cells], is_label: IsLabel) -> int:
    """How many rows are a title above a table that has no header."""
    widths = [len(filled(cells)) for _, cells in sample]
    first = next((index for index, width in enumerate(widths[:10]) if width > 1), 0)
    remarks = all(cells[0].startswith("# ") for _, cells in sample[:first])
    if not first or min(widths[first:]) < 2:
        return 0
    return first if remarks or _after_gap(sample, first) or _are_titles(sample[:first], sample[first:], is_label) else 0


def _are_titles(above: list[Cells], below: list[Cells], is_label: IsLabel) -> bool:
    """Whether rows of one cell cannot be comments that lack their label."""
    column = [cells[0] for _, cells in below]
    if is_numeric(column) or is_coded(column, is_label):
        return all(
            cells[0].strip() and _unlikeness(cells[:1], [[each] for each in column], is_label) > 0 for _, cells in above
        )
    # A comment with an empty label would still have its separator, and then only its words tell it from a title.
    return len(above) < 3 and len(below) > 2 and all(len(cells) == 1 or _is_title(cells[0]) for _, cells in above)


def _is_title(cell: str) -> bool:
    return (
        len(cell) <= 2 * _NAME_LENGTH and len(cell.split()) <= 7 and bool(_TITLE.search(cell)) and cell[-1] not in ".!?"
    )


def is_total(cells: list[str], sample: list[list[str]], above: int, is_label: IsLabel) -> bool:
    """Whether a table's last row sums up the `above` rows before it, of which `sample` are the first."""
    word, *numbers = filled(cells) or [""]
    if not above or not (match := _TOTAL.fullmatch(word)) or not all(map(is_number, numbers)):
        return False
    if not numbers:
        return match[1] == str(above)
    # "Total" may be a comment, with a label or a number of likes such as other rows have.
    return not any(map(is_label, numbers)) and any(
        is_number(cell) and all(row[at : at + 1] != [cell] for row in sample) for at, cell in enumerate(cells)
    )


def _after_gap(sample: list[Cells], index: int) -> bool:
    line, cells = sample[index - 1]
    return index > 0 and sample[index][0] > line + 1 + "".join(cells).count("\n")


def _is_wide_header(cells: list[str]) -> bool:
    values = filled(cells)
    return len(values) > 1 and _could_be_names(values) and any(plain(value) in KNOWN for value in values)


def _find_unlike_row(sample: list[Cells], is_label: IsLabel) -> Cells | None:
    """The first full row, if its cells are short and of another kind than those below them."""
    widths = sorted(len(filled(cells)) for _, cells in sample)
    for index, (_, cells) in enumerate(sample[:_MOST_TITLE_ROWS]):
        values = filled(cells)
        # pandas leaves the name of its index blank.
        if len(values) + (len(values) > 1 and not cells[0].strip()) >= widths[len(widths) // 2]:
            below = [cells for _, cells in sample[index + 1 :]]
            # A form's header is its questions, however long, beside a name such as "Timestamp".
            namelike = _could_be_names(values) or any(fold(value) in METADATA_WORDS for value in values)
            fits = len(values) > 1 and namelike and _unlikeness(cells, below, is_label) > 0
            return sample[index] if fits else None
    return None


def _could_be_names(values: list[str]) -> bool:
    return all(len(value) <= _NAME_LENGTH and len(value.split()) <= 4 and value[-1] not in ".!" for value in values)


def _unlikeness(cells: list[str], below: list[list[str]], is_label: IsLabel) -> float:
    """Above zero if a row looks like the names of the columns below it; below zero if like one more row of them."""
    score = 0.0
    for index, cell in enumerate(cell.strip() for cell in cells):
        column = filled([row[index] for row in below if index < len(row)])
        if not cell or not column:
            continue
        if is_numeric(column):
            score += -1 if is_numeric([cell]) else 1
        elif is_coded(column, is_label):
            score += -1 if cell in column or (is_label(cell) and plain(cell) not in KNOWN) else 1
        elif all(value[0].isdigit() for value in column):
            score += -1 if cell[0].isdigit() else 1
        elif cell.isidentifier() and all(" " in value for value in column[:5]):
            score += 0.25
    return score


def is_unnamed(name: str) -> bool:
    return name.startswith("column ")


def name_columns(cells: Sequence[str]) -> list[str]:
    """A distinct name for every column."""
    names: dict[str, str] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while fold(name) in names:
            name = f"{name} ({number})"
        names[fold(name)] = name
    return list(names.values())
