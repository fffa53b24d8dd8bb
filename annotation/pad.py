"""The taxonomy laid out as buttons, with a key for each label that can be chosen."""

from dataclasses import dataclass, field
from itertools import chain, repeat

from django.utils.translation import get_language

from annotation.taxonomy import Label, Taxonomy

# Physical keys, so that they work on any layout. The letters that are left out belong to commands.
KEYS = "1234567890QWERTYIOAFGJKCVB"


@dataclass
class Button:
    label: Label
    key: str
    # The name without what its heading already says.
    short: str


@dataclass
class Branch:
    parent: Label | None
    colour: int
    # The names above the parent, in a deeper tree.
    above: str
    buttons: list[Button] = field(default_factory=list)


def label_pad(taxonomy: Taxonomy) -> list[Branch]:
    branches: list[Branch] = []
    labels = {key: label.translated(get_language()) for key, label in taxonomy.labels.items()}
    for each, key in zip(taxonomy.choosable, chain(KEYS, repeat("")), strict=False):
        leaf, parent = labels[each.key], labels.get(each.parent)
        if not branches or branches[-1].parent != parent:
            above = "".join(f"{labels[key].name} › " for key in reversed(taxonomy.lineage[each.key][2:]))
            branches.append(Branch(parent, len(branches) % 5, above))
        short = leaf.name.removeprefix(f"{parent.name} " if parent else "")
        branches[-1].buttons.append(Button(leaf, key, short if short == leaf.name else short[0].upper() + short[1:]))
    return branches
