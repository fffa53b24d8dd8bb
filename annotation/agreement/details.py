"""Where the disagreement lies: between which labels, which people and when. All for one language and level."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

from django.db.models import QuerySet

from annotation.agreement.alpha import Agreement, Table, cohen, measure
from annotation.agreement.metrics import metric_for, metrics_on_offer
from annotation.agreement.report import IN_STUDY, at_level, count_patterns, usable_levels
from annotation.models import Task
from annotation.patterns import choices_in, signed_votes_in
from annotation.progress import study_rounds, tally_tasks, tasks_among
from annotation.schemes import taxonomy_of
from annotation.taxonomy import split
from corpus.models import ALL, Comment, Project
from corpus.projects import comment_languages
from corpus.sql import fetch, marks


@dataclass
class Matrix:
    """The coincidence matrix, with its values in the taxonomy's order."""

    values: list[str]
    cells: list[list[float]]


@dataclass
class CostliestPair:
    first: str
    second: str
    # Its share of all the disagreement, and alpha if the two were one label.
    share: float
    merged: float | None


class Details:
    def __init__(self, project: Project, language: str = "", level: str = "", metric: str = "") -> None:
        """A language, level or metric that is not on offer gives way to the default."""
        self.project, self.taxonomy = project, taxonomy_of(project)
        self.language = language if language in comment_languages(project) else ALL
        self.all_tallies = tally_tasks(project, with_replaced=True)
        self.tallies = [each for each in self.all_tallies if not each.replaced]
        self.raw = count_patterns(self.tallies, self.language)
        self.levels = usable_levels(self.taxonomy, self.raw) or self.taxonomy.levels[:1]
        self.level = next((each for each in self.levels if each.name == level), self.levels[-1])
        self.metrics = metrics_on_offer(self.taxonomy)
        self.metric_name = metric if metric in self.metrics else "nominal"
        self.metric = metric_for(self.taxonomy, self.level, self.metric_name)
        self.patterns = at_level(self.taxonomy, self.level, self.raw)
        self.class_of = cache(lambda choice: self.taxonomy.at(self.level, choice))

    def _measure(self, raw: Mapping[str, int]) -> Agreement:
        return measure(at_level(self.taxonomy, self.level, raw), self.metric)

    def _relabelled(self, name: Any) -> Counter[tuple[str, ...]]:
        counts: Counter[tuple[str, ...]] = Counter()
        for votes, items in self.patterns.items():
            counts[tuple(sorted(map(name, votes)))] += items
        return counts

    def by_label(self) -> list[tuple[str, int, Agreement]]:
        """Each label's votes, and agreement on whether it applies."""
        rows = []
        for key in self.level.keys:
            binary = self._relabelled(lambda vote, key=key: "yes" if key in split(vote) else "no")
            votes = sum(pattern.count("yes") * items for pattern, items in binary.items() if len(pattern) > 1)
            rows.append((key, votes, measure(binary)))
        return rows

    def matrix(self, most: int = 15) -> Matrix:
        """Of the commonest values, since sets of labels can be many."""
        table = Table(self.patterns)
        if not table.values:
            return Matrix([], [])
        cells = table.coincidences()
        kept = sorted(range(len(cells)), key=lambda at: -cells[at].sum())[:most]
        kept.sort(key=lambda at: [self.level.keys.index(key) for key in split(table.values[at])])
        return Matrix([table.values[at] for at in kept], cells[kept][:, kept].tolist())

    def costliest_pair(self) -> CostliestPair | None:
        table = Table(self.patterns, self.metric)
        if len(table.values) < 3 or not (cost := table.coincidences() * table.distances).any():
            return None
        first, second = (table.values[at] for at in divmod(int(cost.argmax()), len(cost)))
        merged = self._relabelled(lambda vote: first if vote == second else vote)
        # On a scale, joining two steps would move all the others.
        alpha = measure(merged, self.metric, False).alpha if self.metric.name == "nominal" else None
        # Joining two labels also makes agreement by chance likelier, so it may gain nothing.
        if alpha is not None and alpha <= (measure(self.patterns, self.metric, False).alpha or 0):
            alpha = None
        return CostliestPair(first, second, float(2 * cost.max() / cost.sum()), alpha)

    def tasks_with(self, first: str, second: str) -> QuerySet[Task]:
        """Those that can be shown on which one person chose the first value and another the second."""
        wanted = Counter([first, second])
        patterns = {each for each in self.raw if wanted <= Counter(map(self.class_of, choices_in(each)))}
        ready = (each for each in self.tallies if each.state == Comment.State.READY and each.blind_pattern in patterns)
        tasks = tasks_among([each for each in ready if self.language in (ALL, each.language)])
        return tasks.filter(blind_pattern__in=patterns)

    def _grouped(self, columns: str, condition: str) -> list[tuple[Any, ...]]:
        """Counts of tasks by these columns, which a partial index on the condition has in order."""
        rounds = [each.pk for each in study_rounds(self.project)]
        return fetch(
            f"""
            SELECT {columns}, COUNT(*) FROM annotation_task WHERE round_id IN ({marks(rounds)}) AND {condition}
            GROUP BY round_id, {columns}
            """,
            *rounds,
        )

    def _in_scope(self, state: str, language: str) -> bool:
        return state in IN_STUDY and self.language in (ALL, language)

    def by_annotator(self) -> tuple[list[tuple[Any, ...]], list[tuple[Any, ...]]]:
        """Each member with their comments, raw agreement and kappa against the rest, and alpha without them;
        and each two members with the comments that they share, their raw agreement and Cohen's kappa."""
        rows = self._grouped("replaced, state, language, signed_pattern", "signed_pattern > ''")
        comments: Counter[int] = Counter()
        without: dict[int, Counter[tuple[str, ...]]] = defaultdict(self.patterns.copy)
        pairs: dict[tuple[int, int], Counter[tuple[str, str]]] = defaultdict(Counter)
        for replaced, state, language, pattern, items in rows:
            votes = [(member, own) for member, choice in signed_votes_in(pattern) if (own := self.class_of(choice))]
            if replaced or len(votes) < 2 or not self._in_scope(state, language):
                continue
            classes = sorted(own for _, own in votes)
            for member, own in votes:
                comments[member] += items
                at = classes.index(own)
                without[member][tuple(classes)] -= items
                without[member][(*classes[:at], *classes[at + 1 :])] += items
            for (one, first), (other, second) in combinations(votes, 2):
                pairs[one, other][first, second] += items

        against: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
        for (one, other), counts in pairs.items():
            against[one].update(counts)
            against[other].update({(second, first): items for (first, second), items in counts.items()})
        each = [
            (member, comments[member], _same(rest), cohen(rest), measure(+without[member], self.metric, False).alpha)
            for member, rest in against.items()
        ]
        return each, [(*people, counts.total(), _same(counts), cohen(counts)) for people, counts in pairs.items()]

    def by_round(self) -> list[tuple[str, Agreement]]:
        own = {
            each: [tally for tally in self.all_tallies if tally.round == each] for each in study_rounds(self.project)
        }
        return self._each({each.name: count_patterns(tallies, self.language) for each, tallies in own.items()}.items())

    def by_day_and_version(self) -> tuple[dict[str, Counter[str]], list[tuple[str, Agreement]]]:
        """Patterns by the day of a comment's last vote; and agreement on comments voted wholly under one version."""
        days: dict[str, Counter[str]] = defaultdict(Counter)
        versions: dict[int, Counter[str]] = defaultdict(Counter)
        for state, language, day, version, pattern, items in self._grouped(
            "state, language, day, guideline, blind_pattern", "day > ''"
        ):
            if self._in_scope(state, language):
                days[day][pattern] += items
                versions[version][pattern] += items
        versions.pop(0, None)
        return days, self._each((f"Version {number}", versions[number]) for number in sorted(versions))

    def over_time(self, days: dict[str, Counter[str]], most: int = 12) -> list[tuple[str, Agreement]]:
        """By day, or by runs of days so that there are at most `most`."""
        ordered, size = sorted(days), -(-len(days) // most) or 1
        runs = [ordered[at : at + size] for at in range(0, len(ordered), size)]
        names = [" to ".join(dict.fromkeys([run[0], run[-1]])) for run in runs]
        return self._each(zip(names, (sum((days[day] for day in run), Counter[str]()) for run in runs), strict=True))

    def _each(self, parts: Iterable[tuple[str, Counter[str]]]) -> list[tuple[str, Agreement]]:
        usable = ((name, raw) for name, raw in parts if self.level in usable_levels(self.taxonomy, raw))
        return [(name, found) for name, raw in usable if (found := self._measure(raw)).items]


def _same(pairs: Counter[tuple[str, str]]) -> float | None:
    return sum(items for (a, b), items in pairs.items() if a == b) / pairs.total() if pairs else None
