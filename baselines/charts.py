"""Lays out the SVG bar chart and word cloud of a class's terms."""

import unicodedata
from collections import deque
from collections.abc import Sequence
from typing import Any

from baselines.terms import Term

CLOUD_WIDTH, CLOUD_HEIGHT, LINE_HEIGHT = 460, 330, 1.35
SMALLEST, LARGEST = 13, 42
# Terms of nearly equal strength would otherwise all be large.
FADING = 0.92
BARS, BAR_HEIGHT, LONGEST_BAR = 12, 26, 150
LABEL_EMS = 13


def bar_chart(terms: Sequence[Term]) -> dict[str, Any]:
    """`terms` come strongest first."""
    bars = [
        {
            "term": term,
            "y": at * BAR_HEIGHT,
            "width": max(round(LONGEST_BAR * term.strength / terms[0].strength), 1),
            "squeezed": _ems(term.text) > LABEL_EMS,
        }
        for at, term in enumerate(terms[:BARS])
    ]
    return {"bars": bars, "height": len(bars) * BAR_HEIGHT}


def word_cloud(terms: Sequence[Term]) -> dict[str, Any]:
    """Lines of words, the strongest in the middle. The browser spaces a line itself, so no script can overlap."""
    lines: list[deque[tuple[str, int]]] = []
    room, height = 0.0, 0.0
    for rank, term in enumerate(terms):
        ems = _ems(term.text)
        wanted = SMALLEST + (LARGEST - SMALLEST) * term.strength / terms[0].strength * FADING**rank
        size = int(min(wanted, CLOUD_WIDTH / ems))
        if ems * size > room:
            if (height := height + size * LINE_HEIGHT) > CLOUD_HEIGHT:
                break
            # Outer lines are shorter, which rounds the cloud.
            room = CLOUD_WIDTH * (1 - 0.4 * (height / CLOUD_HEIGHT) ** 2)
            lines.append(deque())
        room -= ems * size
        (lines[-1].append if len(lines[-1]) % 2 else lines[-1].appendleft)((term.text, size))
    placed, bottom = [], 0
    for line in [*lines[1::2][::-1], *lines[::2]]:
        tallest = max(size for _, size in line)
        placed.append({"words": list(line), "y": bottom + tallest})
        bottom += round(tallest * LINE_HEIGHT)
    return {"lines": placed, "width": CLOUD_WIDTH, "middle": CLOUD_WIDTH // 2, "height": bottom + 6}


def _ems(text: str) -> float:
    """A generous guess at a word's width, with the space after it."""
    widths = (0.62 if letter < "\u0530" else 0.15 if unicodedata.category(letter) == "Mn" else 1.0 for letter in text)
    return sum(widths) + 0.6
