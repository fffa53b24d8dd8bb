"""Guess where a table keeps existing work: a label column, a column per label or per annotator, or a row per vote."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from corpus.readers import names
from corpus.readers.cells import NULLS
from corpus.readers.columns import Columns, IsLabel, listed
from corpus.readers.headers import filled, is_number, is_numeric, is_unnamed
from corpus.readers.labels import flag_spellings, read_flag, split_labels

# Each column's values in the first rows.
Sample = dict[str, Sequence[str]]

_NUMBERED = re.compile(r"(.*?)_?(\d+)((?:_[a-z]+)?)")
_VOTER_WORDS = frozenset(
    {"annotator", "annotation", "anotador", "ann", "a", "r", "rater", "coder", "judge", "label", "vote"}
)
_FAMILY = re.compile(r".*[.:/]|(?:label|class|category)[_ ]", re.I)
_MOST_SPELLINGS = 200
# With this share of known cells, a column of few short values holds labels, and its other spellings need mapping.
_FAIR_SHARE = 0.3
_FEW_SPELLINGS = 30
_LABEL_LENGTH = 60
# Known to many a taxonomy, and yet found in columns of every kind.
_COMMONPLACE = frozenset({"none", "other", "others", "unknown", "yes", "no", "true", "false"})


def guess_label_columns(free: Sample, columns: Columns, is_label: IsLabel) -> Columns:
    """Fill in `label`, `flags`, `votes` and `annotator` from the columns that have no other role."""
    free = dict(free)
    known = {name: _known_share(values, is_label) for name, values in free.items()}
    # Whoever names one way of giving labels has not asked for columns that merely look like another.
    chosen = bool(columns.label or columns.votes or columns.flags)

    def take(found: Sequence[str]) -> tuple[str, ...]:
        for name in found:
            del free[name]
        return tuple(found)

    annotator = columns.annotator
    if annotator is None:
        people = [name for name in free if names.plain(name) in names.ANNOTATOR and filled(free[name])]
        people = [name for name in people if known[name] < 0.8 or is_numeric(free[name])]
        annotator = "".join(take(people[:1]))
    flags, votes, label = columns.flags, columns.votes, columns.label
    if flags is None:
        flags = () if chosen else take(_known_flags(free, is_label))
    if votes is None:
        votes = () if chosen or annotator else take(_numbered_votes(free))
    if label is None and not columns.flags:
        spelled = _spelled(free, known, False, is_label)
        label = "".join(take(_named_label(free, known, spelled, bool(annotator), bool(flags or votes))))
    label = label or ""
    if not (chosen or flags or votes):
        spelled = _spelled(free, known, bool(label), is_label)
        if annotator and not label and columns.flags is None and (unknown := _unknown_flags(free)):
            flags = tuple(unknown)
        elif len(spelled) > 1 and not annotator and columns.votes is None:
            # An annotator may start further down than the sample reaches.
            votes = tuple(name for name in free if name in spelled or _is_idle(name, free[name]))
        elif not label and columns.label is None and (found := spelled or _named_as_label(free, is_label)):
            label = found[0]
        elif not label and columns.flags is None:
            flags = tuple(_unknown_flags(free))
    if label and flags and columns.flags is None:
        label, flags = (label, ()) if known.get(label, 0) >= 0.5 else ("", flags)
    if not (label or flags) and columns.annotator is None:
        annotator = ""
    return replace(columns, label=label, flags=flags, votes=votes, annotator=annotator)


def unused_label_warnings(sample: Sample, columns: Columns, given: Columns, is_label: IsLabel) -> list[str]:
    """Name the columns that may hold labels or votes, though too few of their cells are known to guess so."""
    if columns.label or columns.flags or any(each is not None for each in (given.label, given.votes, given.flags)):
        return []
    used = set(columns.named())
    found = [
        name
        for name, values in sample.items()
        if name not in used and not names.is_metadata(name) and _has_few_words(values)
        # Beside votes that were found, a "None" or a "No" is too little to go on.
        if any(map(is_label, _telling(values) if columns.votes else set(filled(values))))
    ]
    if not found:
        return []
    which = f'The column "{found[0]}" was' if len(found) == 1 else f"The columns {listed(found)} were"
    return [f"{which} not imported but may hold labels; if so, choose the label or vote columns yourself."]


def _spelled(free: Sample, known: dict[str, float], labelled: bool, is_label: IsLabel) -> list[str]:
    """The columns whose values show them to hold labels."""
    possible = [
        name
        for name in free
        if not (names.is_metadata(name) or _is_level(name) or _is_switch(name, free[name], labelled))
    ]
    found = {name for name in possible if known[name] >= 0.8}
    doubtful = [name for name in possible if name not in found and _has_few_words(free[name])]
    found.update(name for name in doubtful if known[name] >= _FAIR_SHARE and any(map(is_label, _telling(free[name]))))
    # Whoever mostly writes what the others write is one more annotator, whether or not the taxonomy knows it.
    shared = {cell.casefold() for name in found for cell in filled(free[name])}
    found.update(name for name in doubtful if fmean(cell.casefold() in shared for cell in filled(free[name])) > 0.5)
    return [name for name in possible if name in found]


def _telling(values: Sequence[str]) -> set[str]:
    return {cell for cell in set(filled(values)) if cell.casefold() not in _COMMONPLACE and not is_number(cell)}


def _has_few_words(values: Sequence[str]) -> bool:
    """Whether a column holds a few short values that are not just numbers, which might as well be counts."""
    cells = filled(values)
    spellings = {cell.casefold() for cell in cells}
    few = len(spellings) <= min(_FEW_SPELLINGS, max(5, len(cells) / 2))
    return few and all(len(cell) <= _LABEL_LENGTH for cell in spellings) and not all(map(is_number, spellings))


def _known_share(values: Sequence[str], is_label: IsLabel) -> float:
    cells = [cell for cell in filled(values) if cell not in NULLS]
    spellings = set(cells)
    if not cells or len(spellings) > _MOST_SPELLINGS:
        return 0
    labels = {cell: split_labels(cell, is_label) if len(cell) < 300 else ("",) for cell in spellings}
    known = {cell for cell, found in labels.items() if all(label and is_label(label) for label in found)}
    return fmean([cell in known for cell in cells if labels[cell]] or [0])


def _is_binary(values: Sequence[str]) -> bool:
    """A few bad cells cost their own rows, and must not change how the table is read."""
    return sum(read_flag(cell) is None for cell in filled(values)) <= len(filled(values)) / 10


def _is_switch(name: str, values: Sequence[str], labelled: bool) -> bool:
    """Beside a label column, full columns of 0 and 1 are facts about the comment more often than votes."""
    return labelled and _is_binary(values) and len(filled(values)) == len(values) and "label" not in names.words(name)


def _is_idle(name: str, values: Sequence[str]) -> bool:
    unnamed = is_unnamed(name)
    return not (filled(values) or unnamed or names.is_metadata(name) or names.plain(name) in names.KNOWN)


def _is_level(name: str) -> bool:
    return bool(re.fullmatch(r"label_\d+", names.plain(name)))


def _prefix(name: str) -> str:
    return match[0].lower() if (match := _FAMILY.match(name)) else ""


def _families(free: Sample) -> list[list[str]]:
    """Columns of 0 and 1, grouped by prefix."""
    families = defaultdict(list)
    for name, values in free.items():
        if _is_binary(values) and not is_unnamed(name):
            families[_prefix(name)].append(name)
    return [family for family in families.values() if len(family) > 1]


def _one_hot(family: Sequence[str], free: Sample) -> bool:
    rows = zip(*(free[name] for name in family), strict=True)
    counts = [sum(bool(read_flag(cell)) for cell in row) for row in rows]
    return counts.count(1) >= 0.9 * len(counts)


def _known_flags(free: Sample, is_label: IsLabel) -> list[str]:
    best: tuple[tuple[bool, float], list[str]] = ((False, 0), [])
    for family in _families(free):
        family = [
            name
            for name in family
            if _prefix(name) or is_label(name) or (filled(free[name]) and not names.is_metadata(name))
        ]
        spellings = flag_spellings(family, is_label)
        known = sum(map(is_label, spellings))
        # label_1 and label_2 are two annotators, not two labels, unless exactly one is set in each row.
        one_hot = _one_hot(family, free)
        if known > 1 and known >= len(family) / 2 and (one_hot or not all(map(is_number, spellings))):
            best = max(best, ((one_hot, known / len(family)), family), key=lambda pair: pair[0])
    return best[1]


def _unknown_flags(free: Sample) -> list[str]:
    """Columns that are plainly flags though the taxonomy lacks their names, which can then be mapped."""
    digits = {
        name: values
        for name, values in free.items()
        if filled(values) and is_numeric(values) and not names.is_metadata(name)
    }
    families = _families(digits)
    one_hot = [family for family in families if _one_hot(family, free)]
    broad = [[name for name in family if names.words(name)[0] not in ("is", "has")] for family in families]
    return next(iter(one_hot + [family for family in broad if len(family) > 2]), [])


def _numbered_votes(free: Sample) -> list[str]:
    """Columns such as annotator1, annotator2: known by name, so that unknown spellings and late starters count."""
    families: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for name in free:
        match = _NUMBERED.fullmatch(names.plain(name))
        if match and match[1].rpartition("_")[2] in _VOTER_WORDS and match[3] in ("", "_label", "_vote"):
            families[match[1], match[3]][name] = int(match[2])
    # label_3, label_5 and label_7 are one label at three levels.
    found = [
        key for key, family in families.items() if len(family) > 1 and (key[0] != "label" or min(family.values()) < 2)
    ]
    # Where both exist, annotator1 is who voted and label1 is the vote.
    found.sort(key=lambda key: not key[1] and not key[0].endswith(("label", "vote", "annotation")))
    return list(families[found[0]]) if found else []


def _named_label(
    free: Sample, known: dict[str, float], spelled: list[str], by_annotator: bool, has_other: bool
) -> list[str]:
    def rank(name: str) -> tuple[bool, bool, int]:
        form = names.forms(name)[1]
        order = names.LABEL + names.MAYBE_LABEL
        finest = -len(set(free[name])) if _is_level(name) else 0
        return known[name] < 0.5, not filled(free[name]), order.index(form) if form in order else 1000 + finest

    def fits(name: str) -> bool:
        form = names.forms(name)[1]
        if form in names.LABEL:
            return True
        if form in names.MAYBE_LABEL:
            return known[name] >= 0.5 or by_annotator
        words = set(names.words(name))
        return not has_other and not names.is_metadata(name) and bool(words & {"label", "class", "category"})

    found = sorted(filter(fits, free), key=rank)
    loose = [name for name in found if names.forms(name)[1] not in names.LABEL and not _is_level(name)]
    if found and found[0] in loose and sum(name in spelled for name in loose) > 1 and not by_annotator:
        return []  # label_asha and label_ben are votes.
    others = [name for name in free if name not in found and known[name] >= 0.8 and not is_numeric(free[name])]
    others = others or [name for name in spelled if found and not known[found[0]] and not is_numeric(free[name])]
    if found and known[found[0]] < 0.5 and len(others) == 1 and not names.is_metadata(others[0]):
        return others
    return found[:1]


def _named_as_label(free: Sample, is_label: IsLabel) -> list[str]:
    """A lone 0/1 column named for a label: its 0 needs a label too, which only the user can give."""
    binary = [name for name, values in free.items() if filled(values) and _is_binary(values)]
    return [name for name in binary if is_label(name) and not _unknown_flags(free)]
