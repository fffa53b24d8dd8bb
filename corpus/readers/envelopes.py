"""Get at the records that JSON keeps inside other values: pages of results, pandas' layouts, nested replies."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from corpus.errors import Refused
from corpus.readers import names
from corpus.readers.cells import as_cell
from corpus.readers.documents import Document, Json
from corpus.readers.rows import Rejected

Records = Iterator[Document | Rejected]

_LISTS = ("comments", "items", "data", "statuses", "tweets", "results", "rows", "records")
_REPLIES = ("replies", "children", "comments")


def unwrap(documents: Callable[[], Records]) -> Callable[[], Records]:
    """The same file with each envelope replaced by the records in it."""
    head = list(islice(documents(), 5))
    alone = len(head) == 1
    if all(isinstance(each, Rejected) or _contents(each[1], alone) is None for each in head):
        return documents

    def records() -> Records:
        for document in documents():
            if isinstance(document, Rejected) or (contents := _contents(document[1], alone)) is None:
                yield document
            else:
                line, envelope, _ = document
                yield from ((line, each, envelope if isinstance(envelope, dict) else {}) for each in contents)

    return records


def _has_text(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(each, str) and names.is_text_name(key) for key, each in value.items()
    )


def _is_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _contents(value: Any, alone: bool) -> list[Any] | None:
    """The records in an envelope, or None if this is itself a record. `alone` says that it is the whole file."""
    if not isinstance(value, dict):
        return value if _is_objects(value) else None
    if _is_objects(value.get("data")) or (not _has_text(value) and isinstance(value.get("comments"), list)):
        return list(value["data"] if _is_objects(value.get("data")) else value["comments"])
    if _has_text(value):
        return None
    if "extractor" in value and "webpage_url" in value:
        raise Refused("This yt-dlp file has no comments in it; download it again with --write-comments.")
    for key in _LISTS:
        if _is_objects(value.get(key)) or value.get(key) == []:
            return list(value[key])
    if isinstance(value.get("meta"), dict) and value["meta"].get("result_count") == 0:
        return []
    return _whole_file(value) if alone else None


def _whole_file(value: Json) -> list[Any] | None:
    members = list(value.values())
    lists = [each for each in members if _is_objects(each)]
    if with_text := [each for each in lists if _has_text(each[0])]:
        return [record for each in with_text for record in each]
    if any(map(_has_text, members)):
        by_id = (
            len(members) > 1 and all(isinstance(each, dict) for each in members) and all(map(_has_text, members[:2]))
        )
        return [{"id": key, **record} for key, record in value.items()] if by_id else None
    if len(lists) == 1:
        return list(lists[0])
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        keys = [as_cell(key) for key in value["columns"]]
        return [dict(zip(keys, row, strict=False)) if isinstance(row, list) else row for row in value["data"]]
    if members and all(isinstance(each, list) and len(each) == len(members[0]) for each in members):
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    texts = [each for each in members if isinstance(each, list) and each and isinstance(each[0], str)]
    if len(texts) == 1:
        return list(texts[0])
    by_column = members and all(isinstance(each, dict) for each in members)
    if by_column and (all(key.isdigit() for key in members[0]) or any(map(names.is_text_name, value))):
        indexes = dict.fromkeys(index for column in members for index in column)
        return [{key: column.get(index) for key, column in value.items()} for index in indexes]
    inner = (_contents(each, alone=False) for each in members if isinstance(each, dict))
    return next(filter(None, inner), None)


def _replies(record: Json) -> list[Any]:
    return next((record[key] for key in _REPLIES if _is_objects(record.get(key))), [])


def unnest(records: Callable[[], Records], sample: list[Document]) -> Callable[[], Records]:
    """Replies kept inside their parent become records of their own, with `parent_id`."""
    objects = [value for _, value, _ in sample if isinstance(value, dict)]
    if not any(isinstance(value.get(key), list) for value in objects for key in _REPLIES):
        return records
    keys = {names.plain(key): key for key in objects[0]}
    id_key = next((keys[name] for name in names.ID if name in keys), "id")

    def flattened() -> Records:
        count = 0
        for record in records():
            if isinstance(record, Rejected):
                yield record
                continue
            line, value, envelope = record
            waiting = [value]
            while waiting:
                value = waiting.pop()
                count += 1
                if isinstance(value, dict) and (replies := _replies(value)):
                    if value.get(id_key) is None:
                        value[id_key] = f"row-{count}"
                    link = {"parent_id": value[id_key]}
                    waiting += [each | link if isinstance(each, dict) else each for each in reversed(replies)]
                yield line, value, envelope

    return flattened
