"""JSON values as the records of a scraper's format, or else as the rows of a table."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from corpus.errors import Refused
from corpus.readers import names
from corpus.readers.cells import as_cell, warn
from corpus.readers.columns import Columns, IsLabel, absent
from corpus.readers.documents import Document, Json, is_json_lines, read_document, read_lines
from corpus.readers.envelopes import Records, unnest, unwrap
from corpus.readers.formats import dig
from corpus.readers.grids import open_grid
from corpus.readers.headers import Cells
from corpus.readers.limits import LIMITS
from corpus.readers.parts import SAMPLE_ROWS, Evidence, Part
from corpus.readers.rows import Rejected
from corpus.readers.scrapers import open_scraper, recognise
from corpus.readers.streams import OpenText
from corpus.readers.tables import Table, open_table

Path = tuple[str, ...]

_MOST_STEPS = 4


def open_records(text: OpenText, name: str, columns: Columns, is_label: IsLabel) -> Part:
    by_line = is_json_lines(text)
    kind = "JSON Lines" if by_line else "JSON"
    records = unwrap(lambda: read_lines(text()) if by_line else read_document(text()))
    head = list(islice(records(), SAMPLE_ROWS))
    sample = list(_whole(head))
    if head and not sample:
        raise Refused("The file is not valid JSON, or is cut off before its first comment.")
    if all(value == {} for _, value, _ in sample):
        return Part(name, kind, [], columns, lambda: iter(()), evidence=Evidence.NONE)
    objects = [(value, envelope) for _, value, envelope in sample if isinstance(value, dict)]
    if not objects:
        return open_grid(lambda: _as_grid(records()), "\t", kind, name, columns, is_label)
    if scraper := recognise(objects, columns):
        return open_scraper(scraper, [value for value, _ in objects], records, kind, name, columns, is_label)
    return _open_objects(unnest(records, sample), kind, name, columns, is_label)


def _whole(records: Iterable[Document | Rejected]) -> Iterator[Document]:
    return (record for record in records if not isinstance(record, Rejected))


def _as_grid(records: Records) -> Iterator[Cells]:
    """A list of texts, or of lists of cells."""
    for record in records:
        if isinstance(record, Rejected):
            raise Refused(f"Line {record.line} {record.reason}.")
        line, value, _ = record
        yield line, [as_cell(each) for each in (value if isinstance(value, list) and value else [value])]


def _paths(record: Json, above: Path = ()) -> Iterator[Path]:
    for key, value in record.items():
        if isinstance(value, dict):
            if len(above) + 1 < _MOST_STEPS:
                yield from _paths(value, (*above, key))
        elif not (isinstance(value, list) and value and isinstance(value[0], dict | list)):
            yield (*above, key)


def _find_paths(records: Iterable[Document | Rejected]) -> dict[str, Path]:
    """A column for every value, named by its path: `user.name`."""
    paths: dict[Path, None] = {}
    for _, record, _ in _whole(records):
        if isinstance(record, dict) and len(paths) < LIMITS.columns:
            paths.update(dict.fromkeys(_paths(record)))
    return {".".join(path): path for path in islice(paths, LIMITS.columns)}


def _open_objects(records: Callable[[], Records], kind: str, name: str, columns: Columns, is_label: IsLabel) -> Part:
    sample = list(_whole(islice(records(), SAMPLE_ROWS)))
    paths = _find_paths(sample)
    if absent(columns.named(), list(paths)):
        paths = _find_paths(records())
    header = list(paths)
    has_label = any(names.plain(column) in names.LABEL for column in header)

    def read(chosen: Columns) -> Iterator[Cells | Rejected]:
        used = [(header.index(column), paths[column]) for column in chosen.named()]
        flat = [(index, path[0]) for index, path in used if len(path) == 1]
        nested = [(index, path) for index, path in used if len(path) > 1]
        blank = [""] * len(header)
        for record in records():
            if isinstance(record, Rejected):
                yield record
                continue
            line, value, _ = record
            if not isinstance(value, dict):
                yield Rejected(line, "is not an object like the others")
                continue
            cells = blank.copy()
            for index, key in flat:
                cell = value.get(key)
                cells[index] = cell if type(cell) is str else as_cell(cell)
            for index, path in nested:
                cells[index] = as_cell(dig(value, *path))
            if not has_label and columns.label is None and value.get("label") is not None:
                warn(part.warnings, 'Only later rows have a "label"; to import it, name it as the label column.')
            yield line, cells

    first_rows = [[as_cell(dig(value, *path)) for path in paths.values()] for _, value, _ in sample]
    part = open_table(Table(header, first_rows, read), kind, name, columns, is_label)
    return part
