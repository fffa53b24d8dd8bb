"""How far apart two choices are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from annotation.taxonomy import NUMBER, Level, Taxonomy, split
from corpus.errors import Refused

EXPLANATIONS = {
    "nominal": "Any two different labels are equally far apart.",
    "tree": "Labels on the same branch of the taxonomy count as partly agreeing.",
    "ordinal": "Only if the labels, as listed, are steps on a scale: neighbours count as nearly agreeing.",
    "interval": "Only if the labels are numbers or evenly spaced steps: they differ by the squared gap.",
    "masi": "This level has sets of labels, so MASI is used: they agree as far as they overlap.",
}


@dataclass(frozen=True)
class Metric:
    name: str
    distance: Callable[[str, str], float]
    rank: Callable[[str], Any] = str
    # Its distances come from how often each value was used, in the order of `rank`.
    ordinal: bool = False


def masi(a: str, b: str) -> float:
    """Passonneau's distance between two choices as sets: overlap, discounted by how they differ."""
    first, second = set(split(a)), set(split(b))
    if first == second:
        return 0.0
    weight = 2 / 3 if first <= second or second <= first else 1 / 3
    return 1 - weight * len(first & second) / len(first | second)


NOMINAL = Metric("nominal", lambda a, b: float(a != b))
MASI = Metric("masi", masi)


def on_scale(name: str, position: Callable[[str], float]) -> Metric:
    return Metric(name, lambda a, b: (position(a) - position(b)) ** 2, position, ordinal=name == "ordinal")


def in_tree(taxonomy: Taxonomy) -> Metric:
    """The share of the longer path from the top of the taxonomy that two labels do not have in common."""

    def distance(a: str, b: str) -> float:
        first, second = set(taxonomy.lineage[a]), set(taxonomy.lineage[b])
        return 1 - len(first & second) / max(len(first), len(second))

    return Metric("tree", distance)


def metrics_on_offer(taxonomy: Taxonomy) -> list[str]:
    """Only a flat list can be a scale, and only a tree has branches."""
    return ["nominal", "tree"] if taxonomy.leaves != taxonomy.children[""] else ["nominal", "ordinal", "interval"]


def metric_for(taxonomy: Taxonomy, level: Level, name: str = "nominal") -> Metric:
    """Sets of labels are compared only by MASI. Labels that are not numbers are scaled in the order listed."""
    if name not in (*metrics_on_offer(taxonomy), "masi"):
        raise Refused(f"The metric {name} does not fit these labels; use {' or '.join(metrics_on_offer(taxonomy))}.")
    if level.multi_label or name == "masi":
        return MASI
    if name in ("ordinal", "interval"):
        numbers = all(map(NUMBER.fullmatch, level.keys))
        positions = {key: float(key) if numbers else at for at, key in enumerate(level.keys)}
        return on_scale(name, positions.__getitem__)
    return in_tree(taxonomy) if name == "tree" else NOMINAL
