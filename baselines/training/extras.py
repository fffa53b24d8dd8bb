"""The optional packages that some models need."""

from collections.abc import Iterable
from importlib.util import find_spec

from baselines.kinds import EXTRAS
lazy from baselines.suites import Suite


def lacking(modules: Iterable[str]) -> str:
    """A sentence that says how to install whichever of these are missing, or "" if none is."""
    missing = ",".join(sorted({EXTRAS[module] for module in modules if not find_spec(module)}))
    return missing and f'It needs an extra: in the checkout, run pip install ".[{missing}]".'


def suite_lacks(suite: Suite) -> str:
    return lacking([*entry.recipe.modules for entry in suite.entries])
