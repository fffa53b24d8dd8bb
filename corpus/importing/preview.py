"""How an upload's files will be read, worked out from their first rows."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from corpus.errors import Refused
from corpus.importing.staging import Upload
from corpus.importing.survey import MOST_UNKNOWN, Labels, parts_of
from corpus.privacy import Names, scrub, spell_names
from corpus.readers import Columns, Part, Row

SAMPLE = 2000
SHOWN = 5
MOST_PARTS = 20


@dataclass
class Preview:
    name: str
    format: str = ""
    header: list[str] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)
    # Scrubbed text, whether it is a reply, its labels and its number of votes.
    rows: list[tuple[str, bool, str, int]] = field(default_factory=list)
    problem: str = ""
    warnings: list[str] = field(default_factory=list)


def preview_upload(upload: Upload, labels: Labels, sample: int = SAMPLE) -> tuple[list[list[Preview]], list[str]]:
    """A preview of each part of each file, and the label spellings in them that the taxonomy lacks."""
    files, unknown = [], Counter(upload.unknown)
    for index, name in enumerate(upload.names):
        previews = []
        try:
            for part in islice(parts_of(upload, index, labels), MOST_PARTS):
                previews.append(_preview(part, labels, unknown, sample))
        except Refused as refusal:
            previews.append(Preview(name, problem=str(refusal)))
        files.append(previews)
    spellings = {spelling.casefold(): spelling for spelling, _ in unknown.most_common(MOST_UNKNOWN)}
    return files, list(spellings.values())


def _preview(part: Part, labels: Labels, unknown: Counter[str], sample: int) -> Preview:
    preview = Preview(part.name, part.format, part.header, part.columns, warnings=part.warnings)
    try:
        rows = [row for row in islice(part.rows(), sample) if isinstance(row, Row)]
    except Refused as refusal:
        preview.problem = str(refusal)
        return preview
    for row in rows:
        spellings = [*row.labels, *(spelling for _, choice in row.votes for spelling in choice)]
        unknown.update(spelling for spelling in spellings if not labels.knows(spelling))
    for row in islice((row for row in rows if row.rows), SHOWN):
        kin = {row.id, row.parent_id, row.root_id} - {""}
        thread = [each for each in rows if each is row or kin & {each.id, each.parent_id, each.root_id}]
        if not row.platform and not any(each.parent_id for each in rows):
            thread = rows[: SHOWN * 10]
        text = scrub(row.text, Names(spell_names(name for each in thread for name in each.names))).text
        preview.rows.append((text, bool(row.parent_id), ", ".join(row.labels), len(row.votes)))
    return preview
