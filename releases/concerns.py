"""What a researcher should be warned of. The checklist says it before a freeze, and the release after."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from annotation.agreement.alpha import TENTATIVE
from annotation.taxonomy import Level, Taxonomy
from corpus.language import language_name
from corpus.models import ALL

FEW_VOTES = "To accept fewer imported votes, choose another rule on the Consensus page, or with `mandram consensus`."


def in_language(language: str) -> str:
    return "" if language == ALL else f" in {language_name(language)}"


def low_alphas(taxonomy: Taxonomy, agreement: Iterable[Mapping[str, Any]]) -> list[str]:
    titles = {level.name: level.title for level in taxonomy.levels}
    low = [
        f"{row['alpha']:.2f} at {titles[row['level']]}{in_language(row['language'])}"
        for row in agreement
        if row["alpha"] is not None and row["alpha"] < TENTATIVE
    ]
    return [f"Alpha is below {TENTATIVE}, too low to rely on: {'; '.join(low)}."] if low else []


def at(level: Level) -> str:
    return f"At {level.title}" if level.name.isdigit() else f"On the level “{level.title}”"


def unused_classes(taxonomy: Taxonomy, level: Level, used: Container[str]) -> list[str]:
    names = [taxonomy.labels[key].name for key in level.keys if key not in used and not taxonomy.is_retired(key)]
    return [f"{at(level)}, no comment is labelled {' or '.join(names)}."] if names else []


def rare_classes(
    taxonomy: Taxonomy, level: Level, rare: Iterable[tuple[str, str]], place: str = "every fold"
) -> list[str]:
    """Takes a language and a label's key for each."""
    languages: dict[str, list[str]] = defaultdict(list)
    for language, key in sorted(rare):
        languages[key] += [language_name(language)] * (language != ALL)
    names = [
        taxonomy.labels[key].name + f" ({', '.join(languages[key])})" * bool(languages[key])
        for key in level.keys
        if key in languages
    ]
    return [f"{at(level)}, too rare to be in {place}: {', '.join(names)}."] if names else []


def conflicting_groups(taxonomy: Taxonomy, labelled: Sequence[tuple[str, Iterable[int]]]) -> list[int]:
    """Takes choices, each with groups of copies that have it. A coarser label does not conflict with one below it."""
    conflicts: set[int] = set()
    for level in taxonomy.levels:
        having, seen = defaultdict[str, set[int]](set), set[int]()
        for choice, groups in labelled:
            if classes := taxonomy.at(level, choice):
                having[classes].update(groups)
        for groups in having.values():
            conflicts |= seen.intersection(groups)
            seen.update(groups)
    return sorted(conflicts)


def conflict_warning(groups: int) -> list[str]:
    sets = "1 set of copies has" if groups == 1 else f"{groups:,} sets of copies have"
    return [f"{sets} conflicting labels."] if groups else []
