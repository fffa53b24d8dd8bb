"""The agreement pages' tables and charts. Each tab's function gives what both its page and its downloads show."""

from datetime import date
from operator import itemgetter
from typing import Any
from urllib.parse import urlencode

from annotation.agreement.alpha import Agreement
from annotation.agreement.details import Details, Matrix
from annotation.agreement.report import measure_project
from corpus.language import language_name
from corpus.models import ALL
from corpus.tables import Table

ALPHA = ["Alpha", "Low", "High"]
CELL, MARGIN = 58, 210


def overall(details: Details) -> dict[str, Any]:
    report = measure_project(details.project, details.tallies, details.metric_name)
    others = {(row["language"], row["level"]): row["alpha"] for row in report["with_set_aside"]}
    rows = []
    for row in report["results"]:
        row |= {
            "commonest": details.taxonomy.describe(row["commonest"]),
            "with": others.get((row["language"], row["level"])),
        }
        language = "All" if row["language"] == ALL else language_name(row["language"])
        figures = [row[name] for name in ("alpha", "low", "high", "raw", "fleiss", "items", "votes")]
        rows.append([language, row["level"], row["metric"], *figures, *[row["with"]] * bool(others)])
    header = ["Language", "Level", "Metric", *ALPHA, "Raw agreement", "Fleiss' kappa", "Comments", "Votes"]
    table = Table("alpha", "Agreement", "", header + ["Alpha including votes set aside"] * bool(others), rows)
    if len({row["language"] for row in report["results"]} - {ALL}) == 1:
        # The one language's figures would be shown twice.
        report["results"] = [row for row in report["results"] if row["language"] != ALL]
    return report | {"tables": [table]}


def labels(details: Details) -> dict[str, Any]:
    describe, matrix = details.taxonomy.describe, details.matrix()
    names = list(map(describe, matrix.values))
    rows = [[describe(key), found.alpha, found.low, found.high, votes] for key, votes, found in details.by_label()]
    note = "How well people agree on whether each label applies. A low one needs a clearer definition."
    cells = [[name, *row] for name, row in zip(names, matrix.cells, strict=True)]
    return {
        "tables": [
            Table("labels", "Each label", note, ["Label", *ALPHA, "Votes"], rows),
            Table("matrix", "Coincidences", "", ["Label", *names], cells),
        ],
        "chart": _heat_map(details, matrix, names) if names else None,
    }


def _heat_map(details: Details, matrix: Matrix, names: list[str]) -> dict[str, Any]:
    """Disagreements have a scale of their own, or the diagonal would wash them all out."""
    size = len(names)
    flat = [(row, column, matrix.cells[row][column]) for row in range(size) for column in range(size)]
    most = {same: max((count for a, b, count in flat if (a == b) == same), default=0) or 1 for same in (True, False)}
    scope = {"language": details.language, "level": details.level.name}
    cells = [
        {
            "x": MARGIN + column * CELL,
            "y": MARGIN + row * CELL * 2 // 3 - 60,
            "text": f"{count:,.0f}" if count >= 100 or count == int(count) else f"{count:.1f}",
            "colour": "#56b4e9" if row == column else "#e69f00",
            "opacity": f"{0.5 * count / most[row == column] + 0.08 if count else 0.02:.2f}",
            "title": f"{names[row]} and {names[column]}",
            "query": count and urlencode(scope | {"first": matrix.values[row], "second": matrix.values[column]}),
        }
        for row, column, count in flat
    ]
    axes = [(name, MARGIN + at * CELL + CELL // 2, MARGIN + at * CELL * 2 // 3 - 36) for at, name in enumerate(names)]
    return {"template": "annotation/heat_map.svg", "cells": cells, "axes": axes} | {
        "width": MARGIN + size * CELL + 110,
        "height": MARGIN + size * CELL * 2 // 3 - 50,
    }


def annotators(details: Details) -> dict[str, Any]:
    aliases = dict(details.project.members.values_list("id", "alias"))
    by_member, by_pair = details.by_annotator()
    each = sorted(([aliases[member], *figures] for member, *figures in by_member), key=itemgetter(0))
    pairs = [[*sorted([aliases[one], aliases[other]]), *figures] for one, other, *figures in by_pair]
    pairs.sort(key=itemgetter(0, 1))
    note = "Kappa, like alpha, is agreement beyond chance. If alpha rises much without someone, talk with them."
    header = ["Annotator", "Comments", "Raw agreement with the rest", "Kappa with the rest", "Alpha without them"]
    pair_header = ["Annotator", "And", "Comments", "Raw agreement", "Cohen's kappa"]
    return {
        "tables": [
            Table("annotators", "Each annotator against the rest", note, header, each),
            Table("pairs", "Each pair", "On the comments that both labelled.", pair_header, pairs),
        ]
    }


def trends(details: Details) -> dict[str, Any]:
    def table(name: str, title: str, note: str, heading: str, parts: list[tuple[str, Agreement]]) -> Table:
        rows = [[part, found.alpha, found.low, found.high, found.items] for part, found in parts]
        return Table(name, title, note, [heading, *ALPHA, "Comments"], rows)

    days, versions = details.by_day_and_version()
    periods = details.over_time(days)
    return {
        "tables": [
            table("time", "Over time", "A comment counts on the day of its last vote (UTC).", "Days", periods),
            table(
                "rounds",
                "By round",
                "A comment that was labelled again is in both rounds.",
                "Round",
                details.by_round(),
            ),
            table(
                "versions",
                "By guidelines",
                "Comments whose votes were all given under one version.",
                "Guidelines",
                versions,
            ),
        ],
        "chart": _time_chart([(name, found) for name, found in periods if found.alpha is not None]),
    }


def _time_chart(periods: list[tuple[str, Agreement]]) -> dict[str, Any] | None:
    if not periods:
        return None
    floor = min(0.0, *(found.low or 0 for _, found in periods))

    def height(alpha: float | None) -> int:
        return round(20 + 200 * (1 - (alpha or 0)) / (1 - floor))

    points = [
        {
            "x": round(60 + 660 * (at + 0.5) / len(periods)),
            "name": f"{date.fromisoformat(name[:10]):%d %b}",
            "title": f"{name}: {found.alpha:.3f}",
        }
        | {part: height(getattr(found, part)) for part in ("alpha", "low", "high")}
        for at, (name, found) in enumerate(periods)
    ]
    lines = [(f"{mark:g}", height(mark)) for mark in (0, 0.4, 0.667, 0.8, 1)]
    return {"template": "annotation/time_chart.svg", "points": points, "lines": lines, "width": 740, "height": 255}


TABS = {"overall": overall, "labels": labels, "annotators": annotators, "trends": trends}
