"""An import's first pass. It reads every file to the end before anything is stored, so that a fault stops the
import whole and a comment is scrubbed knowing all the names in its thread."""

import marshal
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, Protocol

from corpus.errors import Refused
from corpus.hashing import Hasher
from corpus.importing.cleaning import identify
from corpus.importing.identity import LabelledTables, number_rows
from corpus.importing.staging import Upload
from corpus.parallel import spread
from corpus.privacy import scrub
from corpus.readers import Columns, Part, open_parts
from corpus.readers.rows import Rejected, Row, Skipped
from corpus.sql import chunks

MOST_REJECTED = 10_000
MOST_UNKNOWN = 40
# Rows that a helper process takes, and that are then stored, at a time.
PIECE = 1000
CHUNKS_A_REPORT = 10


class Labels(Protocol):
    """The project's taxonomy, as far as an import needs it."""

    def knows(self, spelling: str) -> bool: ...

    def read(self, spellings: tuple[str, ...]) -> str:
        """The stored form of a choice. Raises KeyError with an unknown spelling, or Refused for a bad combination."""


class UnknownLabels(Refused):
    def __init__(self, spellings: list[str]) -> None:
        self.spellings = spellings
        # The wrong column may have been taken for the labels, and this message is stored.
        shown = [f"“{scrub(each).text}”" for each in spellings if len(each) <= 30 and each.count(" ") < 4][:12]
        which = f": {', '.join(shown)}" if shown else ""
        super().__init__(
            f"Nothing was imported, because the taxonomy lacks {len(spellings)} of the labels found{which}; "
            "map each to a label, or choose other label columns."
        )


@dataclass
class FileReport:
    name: str
    format: str
    imported: int = 0
    repeated: int = 0
    held: int = 0
    masked: int = 0
    # In none of the project's languages, and so not routed.
    other: int = 0
    replies: int = 0
    skips: dict[str, int] = field(default_factory=dict)
    rejections: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def skip(self, reason: str, rows: int = 1) -> None:
        if rows:
            self.skips[reason] = self.skips.get(reason, 0) + rows

    def reject(self, line: int, reason: str, rows: int = 1) -> None:
        self.rejections += [(line, reason)] * rows
        if len(self.rejections) > MOST_REJECTED:
            first_line, why = self.rejections[0]
            raise Refused(f"It has over {MOST_REJECTED:,} unreadable rows, from line {first_line}: {why}")


def parts_of(upload: Upload, index: int, labels: Labels) -> Iterator[Part]:
    with upload.opened(index) as file:
        yield from open_parts(file, upload.names[index], Columns(**upload.columns[index]), labels.knows)


class Survey:
    """What the second pass needs to know of each row. The rows themselves wait in `spool`."""

    def __init__(self, hasher: Hasher, labels: Labels, tables: LabelledTables, spool: IO[bytes]) -> None:
        self.hasher, self.labels, self.tables, self.spool = hasher, labels, tables, spool
        self.reports: list[FileReport] = []
        # The index of each file's first row.
        self.starts: list[int] = []
        # The rows of each plain table that has authors but does not say who replies to whom.
        self.unthreaded: list[range] = []
        self.keys = array("q")
        # In the clear, which makes scrubbing much faster. Only their hashes are stored.
        self.names: list[str] = []
        self.authors: list[str] = []
        self.posted: list[float | None] = []
        # 0 stands for none.
        self.links, self.parent_links, self.root_links = array("q"), array("q"), array("q")
        # A video's id, or a file's name, with its number and title.
        self.sources: dict[tuple[str, str], tuple[int, str]] = {}
        self.unknown: Counter[str] = Counter()
        self.chunks = 0

    def read(self, upload: Upload, progress: Callable[[int], None]) -> None:
        for index, name in enumerate(upload.names):
            try:
                for part in parts_of(upload, index, self.labels):
                    self._read_part(part, progress)
            except Refused as refusal:
                raise Refused(f"{scrub_name(name)}: {refusal}") from None
        if not self.keys and not any(report.skips or report.rejections for report in self.reports):
            raise Refused("There is no row to import: the file has only a header.")
        if self.unknown:
            raise UnknownLabels([spelling for spelling, _ in self.unknown.most_common(MOST_UNKNOWN)])

    def _read_part(self, part: Part, progress: Callable[[int], None]) -> None:
        report = FileReport(scrub_name(part.name), part.format)
        self.reports.append(report)
        self.starts.append(len(self.keys))
        plain, labelled = array("q"), array("q")
        for rows, found in spread(identify, self._read_rows(part, report, plain, labelled)):
            self.keys.extend(found.keys)
            self.links.extend(found.links)
            self.parent_links.extend(found.parent_links)
            self.root_links.extend(found.root_links)
            self.names += found.spelt_names
            self.authors += found.authors
            marshal.dump(marshal.dumps((len(self.reports) - 1, rows, found.names)), self.spool)
            self.chunks += 1
            if self.chunks % CHUNKS_A_REPORT == 0:
                progress(len(self.keys))
        for indexes, number in ((plain, number_rows), (labelled, self.tables.number)):
            for index, key in zip(indexes, number([self.keys[index] for index in indexes]), strict=True):
                self.keys[index] = key
        start = self.starts[-1]
        if (plain or labelled) and any(self.names[start:]) and not any(self.parent_links[start:]):
            self.unthreaded.append(range(start, len(self.keys)))
        report.warnings += part.warnings

    def _read_rows(
        self, part: Part, report: FileReport, plain: array[int], labelled: array[int]
    ) -> Iterator[tuple[list[tuple[Any, ...]], tuple[Any, ...]]]:
        """Yields each chunk's rows and what identifies them, and notes which still need an occurrence number."""
        for chunk in chunks(part.rows(), PIECE):
            rows, ids = [], []
            for row in chunk:
                if isinstance(row, Skipped):
                    report.skip(row.reason)
                elif isinstance(row, Rejected):
                    report.reject(row.line, row.reason)
                elif (work := self._existing_work(row, report)) is not None:
                    if not row.platform:
                        (labelled if any(work) and not row.id else plain).append(len(self.posted))
                    content = "" if row.platform and row.id else f"row\0{row.id}\0{work[0]}\0{row.text.strip()}"
                    self.posted.append(row.posted)
                    rows.append((row.text, row.id, self._source(row, report), row.rows, *work, row.language))
                    ids.append((row.platform, row.id, row.parent_id, row.root_id, row.names, row.author_ids, content))
            yield rows, (self.hasher.key, ids)
            if len(self.unknown) >= MOST_UNKNOWN:
                return

    def _existing_work(self, row: Row, report: FileReport) -> tuple[str, list[tuple[str, str]], Any] | None:
        if not row.labels and not row.votes:
            return "", [], ()
        try:
            votes = [(annotator, choice) for annotator, spellings in row.votes if (choice := self._choice(spellings))]
            return self._choice(row.labels), votes, row.caveats
        except Refused as refusal:
            report.reject(row.line, str(refusal), row.rows)
            return None

    def _choice(self, spellings: tuple[str, ...]) -> str:
        try:
            return self.labels.read(spellings)
        except KeyError as missing:
            self.unknown[missing.args[0]] += 1
            return ""

    def _source(self, row: Row, report: FileReport) -> int:
        name = (row.video_id, "") if row.video_id else ("", report.name)
        number, title = self.sources.get(name) or (len(self.sources), "")
        if not title:
            self.sources[name] = number, row.video_title if row.video_id else report.name
        return number

    def spooled(self) -> Iterator[tuple[FileReport, list[tuple[Any, ...]], list[str]]]:
        """Each chunk's rows, and their hashed names."""
        self.spool.seek(0)
        for _ in range(self.chunks):
            file, rows, names = marshal.loads(marshal.load(self.spool))
            yield self.reports[file], rows, names


def scrub_name(file_name: str) -> str:
    """A file's name without personal data. It is read as words, or `tam_3_dev` would look like a handle."""
    words = re.sub(r"[-_./]", " ", file_name) if "@" not in file_name else file_name
    scrubbed = scrub(words).text
    return file_name if scrubbed == words else scrubbed
