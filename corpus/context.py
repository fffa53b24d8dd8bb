"""A comment as annotators read it: in its thread, with nothing that is held and nothing that identifies anyone."""

from collections.abc import Sequence
from typing import Any

from corpus.sql import fetch, marks


def speaker_letter(number: int) -> str:
    """A to Z, then AA; "" for an unknown author."""
    return speaker_letter((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def in_context(ids: Sequence[int], span: int) -> list[dict[str, Any]]:
    """Each readable comment with its parent and `span` comments of its thread on either side. One that is alone
    in its thread gets its neighbours under the same video, or in the same file, instead."""
    if not ids:
        return []
    rows = fetch(
        f"""
        SELECT c.id, c.thread, c.position, c.parent_id, CASE WHEN s.video_id = '' THEN '' ELSE s.title END,
               n.id, n.thread, n.position, n.speaker, n.language, n.text
        FROM corpus_comment c
        JOIN corpus_source s ON s.id = c.source_id
        JOIN corpus_comment n
          ON (n.thread = c.thread AND n.position BETWEEN c.position - %s AND c.position + %s)
          OR n.id IN (c.parent_id, c.id - 1, c.id + 1)
        WHERE c.id IN ({marks(ids)}) AND c.state = 'ready' AND n.state = 'ready'
          AND (n.thread = c.thread OR n.source_id + 0 = c.source_id)
        """,
        *(span + 1, span + 1),
        *ids,
    )
    items: dict[int, dict[str, Any]] = {}
    around: dict[int, list[tuple[int, dict[str, Any]]]] = {pk: [] for pk in ids}
    more = set()
    for pk, thread, position, parent, title, other, its_thread, its_position, speaker, language, text in rows:
        shown = {"text": text, "language": language, "speaker": speaker_letter(speaker)}
        nearby = its_thread != thread
        offset = other - pk if nearby else its_position - position
        if other == pk:
            items[pk] = {"id": str(pk), **shown, "title": title}
        elif nearby or other == parent or abs(offset) <= span:
            place = {"side": "before" if offset < 0 else "after", "parent": other == parent, "nearby": nearby}
            around[pk].append((offset, shown | place))
        else:
            more.add(pk)
    for pk, item in items.items():
        context = [entry for _, entry in sorted(around[pk], key=lambda pair: pair[0])]
        item["context"] = [entry for entry in context if not entry["nearby"]] or context
        item["more"] = pk in more
    return [items[pk] for pk in ids if pk in items]


def preceding(ids: Sequence[int], span: int) -> list[tuple[int, int, int]]:
    """What each comment replies to and the `span` before it in its thread, in reading order.

    A row has the comment's id, the earlier one's, and the earlier one's group of copies.
    """
    rows = fetch(
        f"""
        SELECT c.id, n.position, n.id, n."group" FROM corpus_comment c
        JOIN corpus_comment n ON n.thread = c.thread AND n.position BETWEEN c.position - %s AND c.position - 1
        WHERE c.id IN ({marks(ids)}) AND n.state = 'ready'
        UNION
        SELECT c.id, n.position, n.id, n."group" FROM corpus_comment c JOIN corpus_comment n ON n.id = c.parent_id
        WHERE c.id IN ({marks(ids)}) AND n.state = 'ready'
        """,
        *(span, *ids, *ids),
    )
    return [(pk, other, group) for pk, _, other, group in sorted(rows)]
