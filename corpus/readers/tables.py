"""Any table, once it has a header: comments from the columns that were chosen or guessed."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from corpus.errors import Refused
from corpus.readers.cells import read_comment, read_id, read_names
from corpus.readers.columns import Columns, IsLabel, listed
from corpus.readers.guessing import guess_columns, has_prose
from corpus.readers.headers import Cells, is_unnamed
from corpus.readers.label_columns import Sample, unused_label_warnings
from corpus.readers.labels import gather_votes, make_labeller
from corpus.readers.names import is_text_name
from corpus.readers.parts import Evidence, Part, Result
from corpus.readers.rows import Rejected, Row

_NO_TURN = ("", "_", "-")


class Table(NamedTuple):
    header: list[str]
    first_rows: list[list[str]]
    # Gives rows with a cell for every column of the header. Only those with a role need be filled in.
    read: Callable[[Columns], Iterator[Cells | Rejected]]


def by_column(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Sample:
    return {name: [cells[index] for cells in rows] for index, name in enumerate(header)}


def open_table(table: Table, kind: str, name: str, given: Columns, is_label: IsLabel) -> Part:
    header, first_rows, read = table
    sample = by_column(header, first_rows)
    columns = guess_columns(sample, given.spelled_as(header), is_label)
    warnings = unused_label_warnings(sample, columns, given, is_label)

    def rows() -> Iterator[Result]:
        if not columns.text:
            raise Refused(f"It is not clear which column holds the comments; choose one of {listed(header)}.")
        if columns.annotator and not (columns.label or columns.flags):
            raise Refused(f"The annotators' labels were not found; choose the label column from {listed(header)}.")
        results = _read_rows(read(columns), header, columns, is_label, warnings)
        yield from gather_votes(results) if columns.annotator else (result for _, result in results)

    # A sheet of labels and their definitions has both prose and a label column, but under names that say so.
    labelled = columns.label or columns.votes
    if columns.text and (given.text or is_text_name(columns.text) or (labelled and is_unnamed(columns.text))):
        evidence = Evidence.NAMED
    else:
        evidence = Evidence.PROSE if columns.text or has_prose(sample) else Evidence.NONE
    return Part(name, kind, header, columns, rows, warnings, evidence)


def _read_rows(
    rows: Iterator[Cells | Rejected], header: list[str], columns: Columns, is_label: IsLabel, warnings: list[str]
) -> Iterator[tuple[object, Result]]:
    """Each result, with the key that its item has in a table with a row per vote."""

    def position(name: str | None) -> int | None:
        return header.index(name) if name else None

    text = header.index(columns.text or "")
    id_, parent, video = position(columns.id), position(columns.parent), position(columns.video)
    authors = [header.index(name) for name in (columns.author, *(columns.names or ())) if name]
    context = [header.index(name) for name in columns.context or ()]
    item = [header.index(name) for name in columns.item or ()] or [text] if columns.annotator else []
    labelled = make_labeller(header, columns, is_label)
    # Many exports write a parent of 0 for none, but it is a real id where rows are numbered from 0.
    no_parent = {"0", "-1"}
    items: set[object] = set()
    key: object = None
    conversations = 0

    for numbered in rows:
        if isinstance(numbered, Rejected):
            yield None, numbered
            continue
        line, cells = numbered
        row = read_comment(line, cells[text], warnings)
        if labelled and isinstance(row, Row):
            row = labelled(row, cells)
        if not isinstance(row, Row):
            yield None, row
            continue
        if id_ is not None:
            row.id = read_id(cells[id_], warnings)
        if parent is not None:
            no_parent.discard(row.id)
            parent_id = read_id(cells[parent], warnings)
            row.parent_id = "" if parent_id in no_parent or parent_id == row.id else parent_id
        if video is not None:
            row.video_id = read_id(cells[video], warnings)
        if authors:
            row.author_ids = read_names(*[cells[index] for index in authors])
            row.names = tuple([name for name in row.author_ids if not name.isdigit()])
        if item:
            key = blake2b("\0".join([cells[index].strip() for index in item]).encode(), digest_size=16).digest()
        if context and not row.parent_id and key not in items:
            conversations += 1
            if item:
                items.add(key)
            for turn in _earlier_turns(row, [cells[index] for index in context], conversations, warnings):
                yield turn.id, turn
        yield key, row


def _earlier_turns(row: Row, texts: list[str], conversation: int, warnings: list[str]) -> Iterator[Row]:
    """Context rows, each the parent of the next and the last the parent of `row`."""
    for number, text in enumerate(texts, 1):
        turn = read_comment(row.line, text, warnings)
        if isinstance(turn, Row) and turn.text not in _NO_TURN:
            turn.id, turn.parent_id, turn.rows = f"context-{conversation}-{number}", row.parent_id, 0
            row.parent_id = turn.id
            yield turn
