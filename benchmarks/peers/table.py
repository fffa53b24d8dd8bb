"""The rows, their targets, and how results are printed."""

from dataclasses import dataclass

from benchmarks.peers.measuring import CROWD, Figure, Result

OURS = "mandram"


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    unit: str
    # How many times better than the best rival.
    target: int
    rivals: tuple[str, ...] = ("label-studio", "potato", "doccano")
    more_is_better: bool = False

    def show(self, figure: Figure) -> str:
        places = 0 if figure.value >= 100 else 1 if figure.value >= 10 else 2
        return f"{'over ' * figure.cut_short}{figure.value:,.{places}f} {self.unit}".strip()


# Potato has no database to import into or export from.
STORING = ("label-studio", "doccano")
ROWS = [
    Row("vote", "Save a vote and get the next, p50", "ms", 5),
    Row("crowd", f"Votes a second, {CROWD} annotators", "", 5, more_is_better=True),
    Row("key", "Key press to next comment, p50", "ms", 3),
    Row("import", "Import", "s", 2, STORING),
    Row("export", "Export of a fully labelled project", "s", 5, STORING),
    Row("load", "First load of the labelling page", "kB", 7),
]


@dataclass
class Verdict:
    best: str
    ratio: float
    # The best peer was stopped, so the true ratio is higher.
    at_least: bool
    # None when a missing or stopped figure could change the answer.
    met: bool | None


def judge(row: Row, results: dict[str, Result]) -> Verdict | None:
    figures = {name: result.figures[row.key] for name, result in results.items() if row.key in result.figures}
    ours = figures.get(OURS)
    rivals = {name: figures[name].value for name in row.rivals if name in figures}
    if not ours or ours.cut_short or not rivals:
        return None
    ratios = {name: ours.value / value if row.more_is_better else value / ours.value for name, value in rivals.items()}
    best = min(ratios, key=ratios.__getitem__)
    at_least, reached = figures[best].cut_short, ratios[best] >= row.target
    certain = len(rivals) == len(row.rivals) if reached else not at_least
    return Verdict(best, ratios[best], at_least, reached if certain else None)


def one_tool(result: Result) -> str:
    found = [(row, result.figures[row.key]) for row in ROWS if row.key in result.figures]
    lines = [f"  {row.title}: {row.show(figure)} ({figure.detail})" for row, figure in found]
    return "\n".join(lines + [f"  FAILED, {step}: {reason}" for step, reason in result.failures.items()])


def comparison(size: int, results: dict[str, Result], titles: dict[str, str]) -> str:
    """Markdown. A figure in brackets does not count towards the target."""
    lines = [[f"{size:,} comments", *(titles[name] for name in results), "Best peer", "Ratio", "Target", "Met"]]
    for row in ROWS:
        cells = [row.title]
        for name, result in results.items():
            figure, form = result.figures.get(row.key), "{}" if name in (OURS, *row.rivals) else "({})"
            cells.append(form.format(row.show(figure)) if figure else "failed")
        if verdict := judge(row, results):
            # Rounded down, so that a near miss does not read as the target.
            scale = 100 if verdict.ratio < 1 else 10
            ratio = f"{'over ' * verdict.at_least}{int(verdict.ratio * scale) / scale}x"
            met = {True: "yes", False: "no", None: "unknown"}[verdict.met]
            lines.append([*cells, titles[verdict.best], ratio, f"{row.target}x", met])
        else:
            lines.append([*cells, "", "", f"{row.target}x", "unknown"])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, cells, widths, strict=True))} |" for cells in lines)
