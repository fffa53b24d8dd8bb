"""A tree of labels, and the levels that cut through it.

A *choice* is what one person says of one comment: label keys, sorted and joined by commas. It has several only
under a label that allows several children at once.
"""

import json
import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w

from corpus.errors import Refused

PRESETS = Path(__file__).parent / "presets"
MOST_LABELS = 100
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
LEVEL_NAME = re.compile(r"[A-Za-z0-9_-]{1,30}")


@dataclass(frozen=True)
class Label:
    key: str
    name: str
    parent: str = ""
    definition: str = ""
    examples: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    multiple: bool = False
    # It keeps its votes, but can no longer be chosen.
    retired: bool = False
    # For each interface language, a name, definition and examples.
    translations: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)

    def translated(self, language: str | None) -> Label:
        return replace(self, **self.translations.get(language or "", {}))


@dataclass(frozen=True)
class Level:
    name: str
    keys: tuple[str, ...]
    multi_label: bool

    @property
    def title(self) -> str:
        return f"{self.name} classes" if self.name.isdigit() else self.name


def join(keys: Iterable[str]) -> str:
    return ",".join(sorted(set(keys)))


def split(choice: str) -> list[str]:
    return choice.split(",") if choice else []


def _spelling(text: str) -> str:
    """Ignores case, spacing and punctuation, and how a spreadsheet writes a number."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if NUMBER.fullmatch(text):
        return str(float(text.replace(",", ".")))
    return "".join(each for each in text.casefold() if unicodedata.category(each)[0] in "LMN") or text


class Taxonomy:
    def __init__(self, definition: Mapping[str, Any]) -> None:
        self.definition = definition
        self.name = str(definition.get("name", ""))
        self.labels: dict[str, Label] = {}
        self.children: dict[str, list[Label]] = defaultdict(list)
        # Each label, then its ancestors.
        self.lineage: dict[str, tuple[str, ...]] = {"": ()}
        for entry in _entries(definition, "labels"):
            self._add(_label(entry))
        if not 2 <= len(self.choosable) <= len(self.labels) <= MOST_LABELS:
            raise Refused(f"A taxonomy needs 2 to {MOST_LABELS} labels to choose from.")
        cuts = _entries(definition, "levels") or self._plain_cuts()
        self.levels = sorted(map(self._level, cuts), key=lambda level: len(level.keys))
        if len({level.name for level in self.levels}) < len(self.levels):
            raise Refused("Two levels of the taxonomy have the same name or number of classes; name them apart.")
        self._spellings = self._index_spellings()

    def stored(self) -> str:
        return json.dumps(self.definition, default=str, ensure_ascii=False)

    def as_file(self) -> str:
        return tomli_w.dumps(json.loads(self.stored()))

    def _add(self, label: Label) -> None:
        if label.key in self.labels:
            raise Refused(f"The label {label.key} is listed twice.")
        if label.parent not in self.lineage:
            raise Refused(f"The parent of {label.key}, {label.parent}, must be listed before it.")
        self.lineage[label.key] = (label.key, *self.lineage[label.parent])
        if any(self.labels[key].multiple for key in self.lineage[label.key][2:]):
            raise Refused(f"{label.parent} can be chosen with other labels, so it cannot have children.")
        self.labels[label.key] = label
        self.children[label.parent].append(label)

    @property
    def leaves(self) -> list[Label]:
        return [label for label in self.walk() if not self.children[label.key]]

    @property
    def choosable(self) -> list[Label]:
        return [leaf for leaf in self.leaves if not self.is_retired(leaf.key)]

    def is_retired(self, key: str) -> bool:
        return any(self.labels[each].retired for each in self.lineage[key])

    def walk(self, parent: str = "") -> list[Label]:
        """The labels in display order: each followed by its children."""
        return [each for label in self.children[parent] for each in (label, *self.walk(label.key))]

    def _plain_cuts(self) -> list[Mapping[str, Any]]:
        cuts = {len(cut): [label.key for label in cut] for cut in (self.children[""], self.leaves)}
        return [{"labels": keys} for size, keys in cuts.items() if size > 1]

    def _level(self, entry: Mapping[str, Any]) -> Level:
        keys = _texts(entry, "labels")
        name = str(entry.get("name") or len(keys))
        if not LEVEL_NAME.fullmatch(name):
            raise Refused(f"The level name {name} becomes a column's name, so it may have only a-z, 0-9, _ and -.")
        if unknown := [key for key in keys if key not in self.labels]:
            raise Refused(f"Level {name} lists {unknown[0]}, which is not a label.")
        for leaf in self.leaves:
            if sum(key in self.lineage[leaf.key] for key in keys) != 1:
                raise Refused(f"Level {name} must cover {leaf.key} exactly once, by itself or by a label above it.")
        return Level(name, keys, any(self.combines(key) for key in keys))

    def _index_spellings(self) -> dict[str, str]:
        owners = defaultdict(set)
        for label in self.labels.values():
            for text in (label.key, label.name, *label.aliases):
                owners[_spelling(text)].add(label.key)
        # A spelling that fits two labels (`A+` and `A-`) names neither; their exact keys still do.
        return {spelling: keys.pop() for spelling, keys in owners.items() if len(keys) == 1}

    def combines(self, key: str) -> bool:
        """Whether the label may be chosen together with its siblings."""
        parent = self.labels[key].parent
        return bool(parent) and self.labels[parent].multiple

    def match(self, spelling: str) -> list[str] | None:
        """The keys that a file's cell means, which may list several."""
        for parts in ([spelling], re.split(r"[,;|]", spelling)):
            keys = [part if part in self.labels else self._spellings.get(_spelling(part), "") for part in parts]
            if all(keys):
                return keys
        return None

    def choose(self, keys: Sequence[str], *, leaves_only: bool, retired_too: bool = False) -> str:
        """The choice that these keys make, or Refused."""
        if not keys:
            raise Refused("Choose a label.")
        for key in keys:
            if key not in self.labels:
                raise Refused("That label is not in this project's taxonomy.")
        chosen = set(keys) - {above for key in keys for above in self.lineage[key][1:]}
        for key in chosen:
            if leaves_only and self.children[key]:
                raise Refused(f"Choose one of the labels under {self.labels[key].name}.")
            if leaves_only and not retired_too and self.is_retired(key):
                raise Refused(f"The label {self.labels[key].name} has been retired.")
        parents = {self.labels[key].parent for key in chosen}
        if len(chosen) > 1 and (len(parents) > 1 or not self.combines(next(iter(chosen)))):
            raise Refused(f"These labels cannot be chosen together: {self.describe(join(chosen))}.")
        return join(chosen)

    def at(self, level: Level, choice: str) -> str:
        """The choice in this level's classes, or "" if it is too coarse to say."""
        classes = [next((each for each in self.lineage[key] if each in level.keys), "") for key in split(choice)]
        return join(classes) if all(classes) else ""

    def supported(self, choices: Sequence[str], needed: int) -> str:
        """The finest choice that at least this many of these agree with, or "". `needed` is over half of them."""
        if whole := [choice for choice, votes in Counter(choices).items() if votes >= needed]:
            return whole[0]
        support = Counter(
            above
            for choice in choices
            for above in set.intersection(*(set(self.lineage[key]) for key in split(choice)))
        )
        return max(
            (key for key in support if support[key] >= needed), key=lambda key: len(self.lineage[key]), default=""
        )

    def usable_levels(self, choices: Iterable[str]) -> list[Level]:
        """The levels on which these choices lose no whole branch: a 3-class corpus has no 5-class view."""
        used = {key for choice in set(choices) for key in split(choice)}

        def keeps_every_branch(level: Level) -> bool:
            reached = {above for key in used if self.at(level, key) for above in self.lineage[key]}
            return used <= reached

        return [level for level in self.levels if keeps_every_branch(level)]

    def describe(self, choice: str, language: str | None = None) -> str:
        return " + ".join(self.labels[key].translated(language).name for key in split(choice))


def _entries(definition: Mapping[str, Any], name: str) -> list[Mapping[str, Any]]:
    entries = definition.get(name, [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Refused(f"A taxonomy's {name} must each be a [[{name}]] table.")
    return entries


def _texts(entry: Mapping[str, Any], name: str) -> tuple[str, ...]:
    values = entry.get(name, [])
    if not isinstance(values, list | tuple):
        raise Refused(f'In a taxonomy, {name} must be a list, such as ["a", "b"].')
    return tuple(map(str, values))


def _label(entry: Mapping[str, Any]) -> Label:
    key = str(entry.get("key", "")).strip()
    if not 0 < len(key) <= 60 or {",", "|"} & set(key) or not key.isprintable():
        raise Refused("Each label needs a key of 1 to 60 characters, without a comma or |.")
    if unknown := sorted(entry.keys() - Label.__dataclass_fields__.keys()):
        raise Refused(f"The label {key} has a field {unknown[0]}, which taxonomies do not use.")
    return Label(
        key=key,
        name=str(entry.get("name") or key),
        parent=str(entry.get("parent", "")),
        definition=str(entry.get("definition", "")),
        examples=_texts(entry, "examples"),
        aliases=_texts(entry, "aliases"),
        multiple=entry.get("multiple") is True,
        retired=entry.get("retired") is True,
        translations=_translations(entry.get("translations", {})),
    )


def _translations(entries: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
        raise Refused("A label's translations must be tables, such as [labels.translations.ta].")
    return {
        language: {name: str(entry[name]) for name in ("name", "definition") if entry.get(name)}
        | ({"examples": _texts(entry, "examples")} if "examples" in entry else {})
        for language, entry in entries.items()
    }


@cache
def presets() -> dict[str, Taxonomy]:
    return {path.stem: from_file(path.read_bytes()) for path in sorted(PRESETS.glob("*.toml"))}


def from_file(content: bytes) -> Taxonomy:
    try:
        return Taxonomy(tomllib.loads(content.decode("utf-8-sig"), parse_float=str))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refused(f"The taxonomy file is not TOML in UTF-8: {error}.") from None


def from_names(names: Iterable[str]) -> Taxonomy:
    return Taxonomy({"labels": [{"key": name.strip()} for name in names if name.strip()]})
