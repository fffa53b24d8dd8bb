"""From a value in a file to a comment's text or id, with a warning where the file has lost something."""

import json
import re
from datetime import UTC, datetime

from corpus.readers.limits import LIMITS
from corpus.readers.rows import Rejected, Row, Skipped

# How tools write "no value". Never applied to a comment's text.
NULLS = frozenset({"", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "null", "NULL"})
_NO_ID = NULLS | {"None", "root"}
_AS_NUMBER = re.compile(r"(?P<whole>-?\d{1,15})\.0+|\d+\.0+|\d(?:[.,]\d+)?[eE]\+\d+|\d\.\d+[eE]\d+|#NAME\?")

RUINED_IDS = (
    "Some ids were ruined by a spreadsheet (they look like 1.5E+18) and are not used; "
    "to keep ids and threads, import the file as it was first saved."
)
LOST_CHARACTERS = "Some comments have characters that could not be read, shown as \ufffd."


def warn(warnings: list[str], message: str) -> None:
    if message not in warnings:
        warnings.append(message)


def as_cell(value: object) -> str:
    """A JSON or spreadsheet value as a CSV file would have it."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, dict) or value != value:
        return ""
    if isinstance(value, float):
        # Past 15 digits a float is no longer the number that was typed, and must not pass for an id.
        return f"{value:.15G}"
    if isinstance(value, list):
        return json.dumps([as_cell(each) for each in value if not isinstance(each, list)], ensure_ascii=False)
    return str(value)


def read_id(cell: str, warnings: list[str]) -> str:
    if cell.isdigit():
        return cell
    cell = cell.strip()
    if cell in _NO_ID or cell[0] == "[":
        return ""
    restored = _restore(cell)
    if not restored:
        warn(warnings, RUINED_IDS)
    return restored


def read_names(*values: object) -> tuple[str, ...]:
    """Names, handles or account ids, once each and without the @ that only some tools write."""
    names: tuple[str, ...] = ()
    for value in values:
        name = as_cell(value).strip().removeprefix("@")
        if name not in NULLS and (name := _restore(name)) and name not in names:
            names += (name,)
    return names


def _restore(cell: str) -> str:
    """Undo being taken for a number: 12 for 12.0, and nothing where digits were lost."""
    match = not cell[:1].isalpha() and _AS_NUMBER.fullmatch(cell)
    return (match["whole"] or "") if match else cell


def read_time(value: object) -> float | None:
    """An ISO time, or one in the style of Twitter's first API."""
    cell = as_cell(value)
    try:
        time = datetime.fromisoformat(cell) if cell[:1].isdigit() else _twitter_time(cell)
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if ":" in cell else None


def _twitter_time(cell: str) -> datetime:
    # strptime would read the month's name in the machine's own language.
    _, month, day, clock, zone, year = cell.split()
    number = "JanFebMarAprMayJunJulAugSepOctNovDec".index(month) // 3 + 1
    return datetime.fromisoformat(f"{year}-{number:02}-{day}T{clock}{zone}")


def read_comment(line: int, text: str, warnings: list[str]) -> Row | Skipped | Rejected:
    """A row with only its text filled in, or the reason why there is none."""
    text = text.strip()
    if not text:
        return Skipped(line, "empty")
    if len(text) > LIMITS.comment_characters:
        return Rejected(line, f"longer than {LIMITS.comment_characters:,} characters")
    if "\ufffd" in text:
        warn(warnings, LOST_CHARACTERS)
    return Row(line, text)
