"""The parts of a release that people wrote, and that may therefore quote a comment."""

from collections.abc import Callable
from functools import partial
from typing import Any

from annotation.schemes import edit_definition
from annotation.withdrawn import Edit
from releases.statement import QUESTIONS


def prose_edits(edit: Edit) -> dict[str, Callable[[Any], Any]]:
    """For each such field of a release, a function that makes this edit in it."""

    def in_summary(summary: dict[str, Any]) -> dict[str, Any]:
        return summary | {"exclusions": list(map(edit, summary["exclusions"]))}

    def in_statement(answers: dict[str, str]) -> dict[str, str]:
        return {name: edit(answer) if name in QUESTIONS else answer for name, answer in answers.items()}

    return {"taxonomy": partial(edit_definition, edit=edit), "statement": in_statement, "summary": in_summary}
