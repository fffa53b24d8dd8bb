"""A table of figures, for a page or a paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corpus.spreadsheets import csv_lines

MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|#!&~]")
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {each: "\\" + each for each in "&%$#_{}"}
KINDS = {"csv": "text/csv", "md": "text/markdown", "tex": "application/x-tex"}


def as_plain_markdown(text: str) -> str:
    """Someone's words on one line, so that they stay words in a Markdown file."""
    return MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def as_plain_latex(text: str) -> str:
    return text.translate(str.maketrans(LATEX | {"–": "--", "\n": " "}))


class Chance(float):
    """A p-value, which rounding must not turn into zero."""

    @property
    def shown(self) -> str:
        return "< 0.001" if self < 0.001 else f"{self:.3f}"


def _shown(value: Any) -> str:
    if isinstance(value, Chance):
        return value.shown
    if isinstance(value, float):
        return f"{value:.3f}".replace("-0.000", "0.000")
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


@dataclass
class Table:
    name: str
    title: str
    # One line that explains it to a linguist.
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @property
    def numeric(self) -> list[bool]:
        return [not any(isinstance(row[at], str) for row in self.rows) for at in range(len(self.header))]

    @property
    def columns(self) -> list[tuple[str, bool]]:
        return list(zip(self.header, self.numeric, strict=True))

    @property
    def cells(self) -> list[list[tuple[str, bool]]]:
        numeric = self.numeric
        return [list(zip(map(_shown, row), numeric, strict=True)) for row in self.rows]

    def as_file(self, kind: str) -> bytes:
        """CSV has every digit; the others are rounded as on the page."""
        if kind == "csv":
            return b"".join(csv_lines(self.header, self.rows))
        rows = [list(map(_shown, row)) for row in (self.header, *self.rows)]
        if kind == "md":
            lines = ["| " + " | ".join(map(as_plain_markdown, row)) + " |" for row in rows]
            lines.insert(1, "|" + "|".join("---:" if number else "---" for number in self.numeric) + "|")
        else:
            head, *body = (" & ".join(map(as_plain_latex, row)) + r" \\" for row in rows)
            columns = "".join("r" if number else "l" for number in self.numeric)
            lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"]
        return "\n".join([*lines, ""]).encode()
