"""Recognise a scraper's format, and read it along with any labels that a person has added."""

from collections.abc import Callable, Iterator, Sequence

from corpus.readers import names, release, twitter, youtube
from corpus.readers.cells import as_cell
from corpus.readers.columns import Columns, IsLabel, fold
from corpus.readers.documents import Json
from corpus.readers.envelopes import Records
from corpus.readers.formats import Scraper
from corpus.readers.label_columns import Sample, guess_label_columns, unused_label_warnings
from corpus.readers.labels import gather_votes, make_labeller
from corpus.readers.parts import Part, Result
from corpus.readers.rows import Rejected, Row
from corpus.readers.tables import Table

_SCRAPERS = (*youtube.SCRAPERS, *twitter.SCRAPERS, release.SCRAPER)


def recognise(sample: Sequence[tuple[Json, Json]], given: Columns) -> Scraper | None:
    """The format of these records and their envelopes, unless the user's choice of columns departs from it."""
    for scraper in _SCRAPERS:
        if any(scraper.matches(record, envelope) for record, envelope in sample[:50]):
            own_text = not given.text or fold(given.text) in map(fold, scraper.texts)
            others = given.id or given.parent or given.author or given.video or given.item or given.context
            relabelled = scraper.labelled and (given.label is not None or given.votes or given.flags)
            return scraper if own_text and not (others or relabelled) else None
    return None


def open_scraper_table(table: Table, kind: str, name: str, given: Columns, is_label: IsLabel) -> Part | None:
    header, first_rows, read = table
    for scraper in _SCRAPERS:
        # A header that went through a spreadsheet may have changed its case or its punctuation.
        spellings = {names.letters(field): field for field in scraper.fields}
        keys = [spellings.get(names.letters(column), column) for column in header]
        head: list[tuple[Json, Json]] = [
            (dict(zip(keys, cells, strict=True)), {}) for cells in first_rows[:5] or [[""] * len(keys)]
        ]
        if spellings and recognise(head, given) is scraper:
            break
    else:
        return None

    def records() -> Records:
        for row in read(Columns()):
            yield row if isinstance(row, Rejected) else (row[0], dict(zip(keys, row[1], strict=False)), {})

    sample = [dict(zip(keys, cells, strict=True)) for cells in first_rows] or [dict.fromkeys(keys, "")]
    return open_scraper(scraper, sample, records, kind, name, given, is_label)


def open_scraper(
    scraper: Scraper,
    sample: list[Json],
    records: Callable[[], Records],
    kind: str,
    name: str,
    given: Columns,
    is_label: IsLabel,
) -> Part:
    columns, warnings = (Columns(), []) if scraper.labelled else _added_columns(scraper, sample, given, is_label)
    added = columns.named()

    def results() -> Iterator[Result]:
        labelled = make_labeller(added, columns, is_label)
        for record in records():
            if isinstance(record, Rejected):
                yield record
                continue
            line, value, envelope = record
            try:
                found = list(scraper.read(line, value, envelope, warnings))
            except AttributeError, LookupError, TypeError, ValueError, ArithmeticError:
                yield Rejected(line, "is not shaped like the other records")
                continue
            if labelled:
                # A label is for the record's own comment, not its context or the replies inside it.
                own = next(index for index, each in enumerate(found) if not isinstance(each, Row) or each.rows)
                if isinstance(row := found[own], Row):
                    found[own] = labelled(row, [as_cell(value.get(column)) for column in added])
            yield from found

    def by_item() -> Iterator[Result]:
        return gather_votes(((each.id, each.text) if isinstance(each, Row) else None, each) for each in results())

    return Part(name, f"{scraper.name} ({kind})", [], columns, by_item if columns.annotator else results, warnings)


def _added_columns(
    scraper: Scraper, sample: list[Json], given: Columns, is_label: IsLabel
) -> tuple[Columns, list[str]]:
    """The columns of labels that a person added, and any warning about them."""
    header = list(dict.fromkeys(key for record in sample for key in record))
    chosen = Columns(label=given.label, annotator=given.annotator, votes=given.votes, flags=given.flags)
    chosen = chosen.spelled_as(header)
    free: Sample = {}
    for column in header:
        values = [record.get(column) for record in sample]
        if column in scraper.fields or column in chosen.named() or names.is_metadata(column):
            continue
        cells = [as_cell(value) for value in values]
        # The scraper's own fields include many that are true, false or empty, and are nobody's vote.
        switch = set(map(fold, cells)) <= {"", "true", "false", "[]"} or any(isinstance(v, dict) for v in values)
        if names.plain(column) in names.LABEL or not (switch or "." in column):
            free[column] = cells
    columns = guess_label_columns(free, chosen, is_label)
    return columns, unused_label_warnings(free, columns, chosen, is_label)
