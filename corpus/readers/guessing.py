"""Guess which column holds what, from the header and the first rows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from corpus.readers import names
from corpus.readers.columns import Columns, IsLabel
from corpus.readers.headers import filled, is_numeric, is_unnamed
from corpus.readers.label_columns import Sample, guess_label_columns

_COUNTS = ("comments", "comentarios", "reply", "tweets")
_EARLIER = re.compile(r"(?:prev|previous|prior)_(.+)")


def guess_columns(sample: Sample, given: Columns, is_label: IsLabel) -> Columns:
    """Fill in what was not given. `text` stays None where no one column is clearly the comment."""
    columns = given
    if not all(map(is_unnamed, sample)):
        # Beside named columns, unnamed numbers are pandas' index.
        index = {name for name in sample if is_unnamed(name) and is_numeric(sample[name])} - set(given.named())
        sample = {name: values for name, values in sample.items() if name not in index}

    def free() -> Sample:
        taken = set(replace(columns, item=None).named())
        return {name: values for name, values in sample.items() if name not in taken}

    if columns.text is None and list(sample) == ["column 1"] and not all(map(is_label, sample["column 1"])):
        columns = replace(columns, text="column 1")
    turns = _conversation(list(sample), given.text)
    if columns.text is None:
        columns = replace(columns, text=turns[-1] if turns else _text_by_name(free()))
    if columns.context is None:
        context = [name for name in turns if name in free()] or _named(free(), names.CONTEXT)[:1]
        columns = replace(columns, context=tuple(name for name in context if turns or _is_prose(sample[name])))
    if columns.id is None:
        columns = replace(columns, id=_first(_named(free(), names.ID)))
    if columns.parent is None:
        columns = replace(columns, parent=_first(_named(free(), names.PARENT)))
    if columns.video is None:
        columns = replace(columns, video=_first(_named(free(), names.VIDEO)))
    if columns.author is None:
        columns = replace(columns, author=_first(_named(free(), names.AUTHOR)))
    if columns.names is None:
        columns = replace(columns, names=tuple(_named(free(), names.AUTHOR)) if columns.author else ())
    columns = guess_label_columns(free(), columns, is_label)
    if columns.text is None and not _named(free(), names.OTHER_TEXT)[1:]:
        columns = replace(columns, text=_text_by_content(free()))
    if columns.label == "" and given.label is None and not (columns.votes or columns.flags):
        columns = replace(columns, label=_unnamed_label(free()))
    if columns.item is None:
        columns = replace(columns, item=_item(sample, columns) if columns.annotator else ())
    return columns


def has_prose(sample: Sample) -> bool:
    return any(_is_prose(values) for name, values in sample.items() if not names.is_metadata(name))


def _first(found: Sequence[str]) -> str:
    return found[0] if found else ""


def _named(header: Iterable[str], wanted: Sequence[str]) -> list[str]:
    """The columns that have one of these names, best first; a whole name beats the end of a path."""
    ranks = {
        name: (step, wanted.index(form))
        for name in header
        for step, form in reversed(list(enumerate(names.forms(name))))
        if form in wanted
    }
    return sorted(ranks, key=ranks.__getitem__)


def _conversation(header: list[str], text: str | None) -> list[str]:
    """A dialogue's turns in order, where each speaker has a column and another for their turn before."""
    by_name = {names.plain(name): name for name in header}
    earlier = {
        by_name[match[1]]: name
        for name in header
        if (match := _EARLIER.fullmatch(names.plain(name))) and match[1] in by_name
        if names.is_text_name(match[1]) or not (names.is_metadata(name) or match[1] in names.LABEL)
    }
    if (text not in earlier) if text else (len(earlier) < 2 and not any(map(names.is_text_name, earlier))):
        return []
    speakers = sorted(earlier, key=lambda name: (name == text, names.plain(name) in ("user", "human", "text")))
    return [*(earlier[name] for name in speakers), *speakers]


def _mean_words(values: Sequence[str]) -> float:
    # Thai, Chinese and Japanese put no spaces between words.
    texts = filled(values)
    return sum(max(len(text.split()), 0 if text.isascii() else len(text) / 8) for text in texts) / max(len(texts), 1)


def _is_prose(values: Sequence[str]) -> bool:
    return _mean_words(values) >= 2 and sum(map(str.isalpha, "".join(values[:50]))) > len("".join(values[:50])) / 3


def _text_by_name(free: Sample) -> str | None:
    wordy = {name: values for name, values in free.items() if not is_numeric(values) and filled(values)}
    if found := _named(wordy, names.TEXT):
        return found[0]
    found = _named(wordy, names.OTHER_TEXT) or [
        name for name in wordy if _mentions_text(name) and _is_prose(free[name])
    ]
    if len(found) > 1:
        prose = [name for name in found if _is_prose(free[name]) and len(filled(free[name])) > len(free[name]) / 2]
        return prose[0] if len(prose) == 1 else None
    # So far the column may be empty or only numbers, but then some names mean a count.
    found = found or [name for name in _named(free, names.TEXT + names.OTHER_TEXT) if names.plain(name) not in _COUNTS]
    return _first(found) or None


def _mentions_text(name: str) -> bool:
    """Such as `clean_tweet`, but not `text_label` or `comment_url`."""
    words = names.words(name)
    other = names.is_metadata(name) or "label" in words or names.plain(name) in names.CONTEXT + names.AUTHOR
    return not other and not names.TEXT_WORDS.isdisjoint(words)


def _text_by_content(free: Sample) -> str | None:
    """The one column that is far wordier than any other."""
    wordy = {
        name: _mean_words(values)
        for name, values in free.items()
        if filled(values) and not is_numeric(values) and not names.is_metadata(name)
    }
    ranked = sorted(wordy, key=wordy.__getitem__, reverse=True)
    if len(ranked) == 1 and is_unnamed(ranked[0]):
        return ranked[0]
    if not ranked or not _is_prose(free[ranked[0]]):
        return None
    return ranked[0] if len(ranked) == 1 or wordy[ranked[0]] >= 2 * wordy[ranked[1]] else None


def _unnamed_label(free: Sample) -> str:
    """Without a header, the one column of a few repeating words is the label, though its spellings are unknown."""
    found = [
        name
        for name, values in free.items()
        if is_unnamed(name) and len(set(filled(values))) <= min(20, len(filled(values)) / 2)
        if filled(values) and (len(free) == 1 or not is_numeric(values))
    ]
    return found[0] if len(found) == 1 else ""


def _item(sample: Sample, columns: Columns) -> tuple[str, ...]:
    """All that says which comment a vote is about; the text too, since ids may repeat or be ruined."""
    key = [*_named(sample, names.CONVERSATION), *(columns.context or ()), columns.text]
    if columns.id and columns.text and columns.annotator:
        ids, texts = sample[columns.id], sample[columns.text]
        shared = len(set(zip(texts, sample[columns.annotator], strict=True))) > len(set(texts))
        numbers_the_votes = names.plain(columns.id) == "id" and len(set(ids)) == len(ids) and shared
        if not numbers_the_votes:
            key.insert(0, columns.id)
    return tuple(dict.fromkeys(name for name in key if name))
