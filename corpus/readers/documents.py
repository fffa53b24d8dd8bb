"""JSON in any layout, a value at a time: one per line, in a list, or in a list inside an object.

The standard library's decoder is driven over a moving window, because a streaming parser gives no line numbers and
stops for good at a NaN or half an emoji, both of which scrapers write.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import orjson

from corpus.errors import Refused
from corpus.readers.limits import LIMITS, check_limit
from corpus.readers.names import is_text_name
from corpus.readers.rows import Rejected
from corpus.readers.streams import HEAD_BYTES, OpenText

Json = dict[str, Any]
# A value, its line, and the object that its list was in, as far as that had been read.
Document = tuple[int, Any, Json]

_WINDOW = 2**22
# Comment lines, then the assignment that makes a Twitter archive's files scripts.
_PREAMBLE = re.compile(r"(?:\s*//[^\r\n]*)*\s*(?:(?:var |let |const |window\.|Grailbird\.)[\w.$]+ *=\s*(?=[\[{]))?")
_OPENING = re.compile(r'\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\}\s*$)|\[\s*(?:\{|\[\s*["\d{]|\]\s*$|"(?:[^"\\]|\\.)*"\s*[,\]])')
_BETWEEN = re.compile(r"[\s,;\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)
_BROKEN = "is not valid JSON"


def is_json(start: str, suffix: str) -> bool:
    preamble = _PREAMBLE.match(start)
    return suffix in (".json", ".jsonl", ".ndjson") or bool(preamble and _OPENING.match(start, preamble.end()))


def is_json_lines(text: OpenText) -> bool:
    """Whether whole values stand on lines of their own. The first may be broken, as in a file that was split."""
    lines = [line for line in re.split(r"[\r\n]+", text().read(HEAD_BYTES), maxsplit=5)[:5] if line.strip()]
    if len(lines) < 2 or lines[0].rstrip().endswith(("[", "{", ",")):
        return False
    return any(line[0] in '{["' and not isinstance(_parse_line(line, 0), Rejected) for line in lines[:-1] or lines)


def read_lines(text: IO[str]) -> Iterator[Document | Rejected]:
    envelope: Json = {}
    number = 0
    while line := text.readline(LIMITS.record_bytes + 1):
        number += 1
        try:
            value = orjson.loads(line)
            # A short line cannot be nested too deeply.
            if len(line) > 2 * LIMITS.json_depth or "\\u0000" in line:
                value = storable(value)
        except orjson.JSONDecodeError:
            check_limit(len(line), LIMITS.record_bytes, "One line of the file")
            if not line.strip() or line.startswith("//"):
                continue
            value = _parse_line(line, number)
            if isinstance(value, Rejected):
                yield value
                continue
        yield number, value, envelope


def _parse_line(line: str, number: int) -> Any:
    try:
        return storable(_DECODER.decode(line.strip("\ufeff\r\n ,")))
    except RecursionError:
        raise _too_deep() from None
    except ValueError:
        return Rejected(number, _BROKEN)


def _too_deep() -> Refused:
    return Refused(f"The JSON is nested deeper than the limit of {LIMITS.json_depth} levels.")


def storable(value: Any) -> Any:
    """Without NULs and halves of surrogate pairs. orjson finds out quickly whether there are any."""
    try:
        if b"\\u0000" not in orjson.dumps(value):
            return value
    except orjson.JSONEncodeError:
        pass
    return _repaired(value, 0)


def _repaired(value: Any, depth: int) -> Any:
    if depth > LIMITS.json_depth:
        raise _too_deep()
    if isinstance(value, str):
        return value.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [_repaired(each, depth + 1) for each in value]
    if isinstance(value, dict):
        return {_repaired(key, depth): _repaired(each, depth + 1) for key, each in value.items()}
    return value


class _Broken(Exception):
    pass


class _Window:
    """A position in a text of any length."""

    def __init__(self, text: IO[str]) -> None:
        self.source = text
        self.text = text.read(_WINDOW)
        self.newline = "\n" if "\n" in self.text else "\r"
        self.at = preamble.end() if (preamble := _PREAMBLE.match(self.text)) else 0
        self.counted, self.lines = 0, 1

    def line(self) -> int:
        self.lines += self.text.count(self.newline, self.counted, self.at)
        self.counted = self.at
        return self.lines

    def extend(self) -> bool:
        self.line()
        more = self.source.read(max(_WINDOW, len(self.text) - self.at))
        self.text, self.at, self.counted = self.text[self.at :] + more, 0, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a separator; "" at the end."""
        while True:
            self.at = between.end() if (between := _BETWEEN.match(self.text, self.at)) else self.at
            if self.at < len(self.text) or not self.extend():
                return self.text[self.at : self.at + 1]

    def take(self, only_if_small: bool = False) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
                length = end - self.at
                # A number at the window's edge may go on.
                if end + 32 < len(self.text) or not self._grow():
                    self.at += length
                    return storable(value)
            except RecursionError:
                raise _too_deep() from None
            except ValueError as error:
                at_edge = isinstance(error, json.JSONDecodeError) and (
                    error.pos > len(self.text) - 32 or error.msg.startswith("Unterminated")
                )
                large = len(self.text) - self.at >= _WINDOW
                if not at_edge or (only_if_small and large) or not self._grow():
                    raise _Broken from None

    def _grow(self) -> bool:
        check_limit(len(self.text) - self.at, LIMITS.record_bytes, "One JSON value in the file")
        return self.extend()


def read_document(text: IO[str]) -> Iterator[Document | Rejected]:
    """The members of top-level lists, and top-level objects, whose own long lists are taken a member at a time."""
    window = _Window(text)
    try:
        while opening := window.peek():
            if opening == "[":
                yield from _members(window, {})
            elif opening == "{":
                yield from _object(window)
            else:
                raise _Broken
    except _Broken:
        line = window.line()
        # What is whole of a file that was cut off is worth having; after a fault in the middle, rows would go missing.
        if not _is_cut_off(window):
            raise Refused(f"The file is not valid JSON in the value that starts on line {line}.") from None
        yield Rejected(line, "is cut off by the end of the file")


def _is_cut_off(window: _Window) -> bool:
    try:
        _DECODER.raw_decode(window.text, window.at)
    except json.JSONDecodeError as error:
        at_end = error.msg.startswith("Unterminated") or not re.search(r"[}\]]", window.text[error.pos :])
        return at_end and window.text[window.at : window.at + 1] in '{["' and not window.source.read(1)
    except ValueError, RecursionError:
        pass
    return False


def _members(window: _Window, envelope: Json) -> Iterator[Document]:
    window.at += 1
    while window.peek() != "]":
        yield window.line(), window.take(), envelope
    window.at += 1


def _object(window: _Window) -> Iterator[Document]:
    line = window.line()
    members: Json = {}
    streamed = False
    window.at += 1
    while window.peek() != "}":
        key = window.take()
        if not isinstance(key, str) or window.peek() != ":":
            raise _Broken
        window.at += 1
        is_list = window.peek() == "["
        own_text = key == "comments" and any(is_text_name(name) for name in members)
        if not (is_list and key == "comments" and not own_text):
            try:
                members[key] = window.take(only_if_small=is_list and _holds_objects(window))
                continue
            except _Broken:
                if not (is_list and _holds_objects(window)):
                    raise
        streamed = True
        yield from _members(window, members)
    window.at += 1
    if not streamed:
        yield line, members, {}


def _holds_objects(window: _Window) -> bool:
    return window.text[window.at + 1 : window.at + 200].lstrip().startswith("{")
