"""Suites: TOML files that name features and classifiers once, and then combine them."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from math import isfinite
from pathlib import Path
from typing import Any

from baselines.kinds import CHOICES, CLASSIFIERS, FEATURES, MAY_BE_ZERO, PRETRAINED, RESAMPLING, Kind
from baselines.recipes import MAJORITY, Part, Recipe, short_name
from corpus.errors import Refused

PRESETS = Path(__file__).parent / "presets"
KEY = re.compile(r"[A-Za-z0-9_-]{1,40}")
MOST_MODELS = 500
TYPES = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes", list: "a list"}


@dataclass(frozen=True)
class Entry:
    """A model as the file has it, before a language is chosen."""

    recipe: Recipe
    features: str
    classifier: str
    key: str = ""


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    description: str
    entries: tuple[Entry, ...]

    def uses(self, setting: str) -> list[str]:
        """The keys of the features that have an encoder, or vectors."""
        return list(dict.fromkeys(each.features for each in self.entries if _uses(each.recipe, setting)))

    def including(self, other: Suite) -> Suite:
        return replace(self, entries=other.entries + self.entries)

    def overridden(self, setting: str, names: Mapping[str, str]) -> Suite:
        """With another encoder or other vectors for the features of each key; the key "" stands for all."""
        keys = self.uses(setting)
        if names and not keys:
            raise Refused(
                f"No model of the suite {self.name} uses {'an encoder' if setting == 'encoder' else setting}."
            )
        if unknown := sorted(names.keys() - {"", *keys}):
            raise Refused(f"The {setting} of {unknown[0]} cannot be replaced; choose from {', '.join(keys)}.")

        def swapped(entry: Entry) -> Entry:
            name, old = names.get(entry.features) or names.get(""), entry.recipe.features
            if not name or not _uses(entry.recipe, setting):
                return entry
            change = {"encoders": [name]} if "encoders" in old.settings else {setting: name}
            recipe = replace(entry.recipe, features=Part(old.kind, old.settings | change))
            # The suite's own key, such as `beto`, would now be untrue.
            return replace(entry, recipe=recipe, features=short_name(name).rpartition("/")[2][:80])

        return replace(self, entries=tuple(map(swapped, self.entries)))

    def models(self, language: str, extra: bool = False) -> dict[str, Recipe]:
        """Each distinct model by its key, the majority class first. With `extra`, each also has a twin that uses it."""
        models, seen = {"majority": MAJORITY}, Counter(["majority"])
        for entry, twin in product(self.entries, [False, True] if extra else [False]):
            recipe = replace(entry.recipe, features=_in_language(entry.recipe.features, language), extra=twin)
            if recipe in models.values():
                continue
            notes = ["distances" * recipe.distances, recipe.resampling * (recipe.resampling != "none")]
            stem = [entry.key] if entry.key else [entry.classifier, entry.features, *notes]
            key = "+".join(filter(None, [*stem, "extra" * twin]))
            seen[key] += 1
            models[key if seen[key] == 1 else f"{key}+{seen[key]}"] = recipe
        return models


def _uses(recipe: Recipe, setting: str) -> bool:
    return bool(recipe.encoders) if setting == "encoder" else setting in recipe.features.settings


def _in_language(features: Part, language: str) -> Part:
    """A mix of languages takes the first one's vectors or encoder, unless the suite names the mix."""
    first = language.split("-")[0]
    settings = dict(features.settings)
    for name in settings.keys() & PRETRAINED:
        named = settings[name] if isinstance(settings[name], dict) else {"other": settings[name]}
        settings[name] = (named.get(language) or named.get(first) or named["other"]).replace("{language}", first)
    if "stop-words" in settings.get("remove", ()):
        settings["language"] = language
    return Part(features.kind, settings)


@cache
def presets() -> dict[str, Suite]:
    paths = sorted(PRESETS.glob("*.toml"), key=lambda path: (not path.stem.startswith("default"), path.stem))
    return {path.stem: read_suite(path) for path in paths}


def read_suite(path: Path) -> Suite:
    try:
        document = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
        _check_names(document, ("title", "description", "features", "classifiers", "models"), "the file")
        features = _parts(document, "features", FEATURES, path.parent)
        classifiers = _parts(document, "classifiers", CLASSIFIERS, path.parent)
        grids = document.get("models")
        if not grids or not isinstance(grids, list) or not all(isinstance(grid, dict) for grid in grids):
            raise Refused("it needs at least one [[models]] table")
        entries = tuple(entry for grid in grids for entry in _combine(grid, features, classifiers))
        if not 0 < len(entries) <= MOST_MODELS:
            raise Refused(f"it makes {len(entries):,} models, and a suite has 1 to {MOST_MODELS}")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refused(f"The suite {path.name} is not TOML in UTF-8: {error}.") from None
    except Refused as refusal:
        raise Refused(f"The suite {path.name} cannot be used: {refusal}.") from None
    return Suite(path.stem, str(document.get("title", path.stem)), str(document.get("description", "")), entries)


def _check_names(names: Any, known: Any, where: str) -> None:
    if unknown := [name for name in names if name not in tuple(known)]:
        raise Refused(f"{where} has {unknown[0]}, which is not one of {', '.join(known) or 'its settings'}")


def _parts(document: dict[str, Any], section: str, kinds: dict[str, Kind], folder: Path) -> dict[str, Part]:
    tables, parts = document.get(section, {}), {}
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise Refused(f"each of its {section} must be a table, such as [{section}.mine]")
    for key, table in tables.items():
        where = f"[{section}.{key}]"
        if not KEY.fullmatch(key):
            raise Refused(f"the name of {where} may have only up to 40 of a-z, 0-9, _ and -")
        kind = table.pop("kind", key)
        _check_names([kind], kinds, f"the kind of {where}")
        defaults = kinds[kind].defaults
        _check_names(table, defaults, where)
        settings = {
            name: _pretrained(table.get(name), f"{name} in {where}", folder)
            if name in PRETRAINED
            else _setting(name, table.get(name, default), default, f"{name} in {where}")
            for name, default in defaults.items()
        }
        if "encoders" in settings:
            settings["encoders"] = [located(name, folder) for name in settings["encoders"]]
        parts[key] = Part(kind, settings)
    return parts


def _setting(name: str, value: Any, default: Any, where: str) -> Any:
    if type(value) is int and type(default) is float:
        value = float(value)
    if type(value) is not type(default):
        raise Refused(f"{where} must be {TYPES[type(default)]}")
    if name in CHOICES:
        _check_names(value if isinstance(value, list) else [value], CHOICES[name], where)
        return sorted(set(value)) if isinstance(value, list) else value
    if name == "encoders":
        if not all(each and isinstance(each, str) for each in value):
            raise Refused(f"{where} must be a list of hub ids or paths")
    elif name == "sizes":
        if [type(each) for each in value] != [int, int] or not 1 <= value[0] <= value[1] <= 10:
            raise Refused(f"{where} must be the shortest and the longest size, from 1 to 10, such as [1, 2]")
    elif type(value) is not bool:
        too_low = value < 0 or (not value and name not in MAY_BE_ZERO) or (name == "min_samples_split" and value < 2)
        if too_low or not isfinite(value) or (name == "dropout" and value >= 1):
            raise Refused(f"{where} cannot be {value}")
    return value


def _pretrained(value: Any, where: str, folder: Path) -> Any:
    if isinstance(value, dict) and "other" in value and all(isinstance(each, str) for each in value.values()):
        return {language: _pretrained(each, where, folder) for language, each in value.items()}
    if not value or not isinstance(value, str):
        raise Refused(f"{where} must be a hub id or a path, or a table of them by language that has `other`")
    return located(value, folder)


def located(name: str, folder: Path) -> str:
    """A path made absolute, since a worker has a folder of its own; a hub id as it is."""
    path = folder / Path(name).expanduser()
    return str(path.absolute()) if path.exists() or name.startswith((".", "~", "/")) else name


def _combine(grid: dict[str, Any], features: dict[str, Part], classifiers: dict[str, Part]) -> Iterator[Entry]:
    _check_names(grid, ("key", "features", "classifiers", "resampling", "distances"), "[[models]]")

    def listed(name: str, default: Any = None) -> list[Any]:
        if (value := grid.get(name, default)) is None:
            raise Refused(f"each [[models]] table needs {name}")
        return value if isinstance(value, list) else [value]

    axes = listed("features"), listed("distances", False), listed("resampling", "none"), listed("classifiers")
    _check_names(axes[0], features, "features in [[models]]")
    _check_names(axes[2], RESAMPLING, "resampling in [[models]]")
    _check_names(axes[3], classifiers, "classifiers in [[models]]")
    key = grid.get("key", "")
    if key != "" and not (isinstance(key, str) and KEY.fullmatch(key)):
        raise Refused("a key in [[models]] may have only up to 40 of a-z, 0-9, _ and -")
    for feature, distances, resampling, classifier in product(*axes):
        _setting("distances", distances, False, "distances in [[models]]")
        recipe = Recipe(features[feature], classifiers[classifier], resampling, distances)
        if distances and FEATURES[recipe.features.kind].forms[0] not in ("sparse", "dense"):
            raise Refused(f"there are no distances between the features {feature}")
        if recipe.form not in CLASSIFIERS[recipe.classifier.kind].forms:
            raise Refused(f"the classifier {classifier} cannot learn from the features {feature}")
        if recipe.form not in RESAMPLING[resampling].forms:
            raise Refused(f"{resampling} cannot be applied to the features {feature}")
        yield Entry(recipe, feature, classifier, key)
