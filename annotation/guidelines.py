"""Versioned guidelines: Markdown, a glossary for each language, and the taxonomy."""

import difflib
from collections.abc import Mapping
from copy import copy
from functools import cache
from typing import Any

from django.utils.safestring import SafeString
lazy from markdown_it import MarkdownIt

from annotation.models import Guideline, Scheme
from annotation.schemes import edit_definition, parse
from annotation.taxonomy import Taxonomy
from annotation.withdrawn import Edit
from corpus.errors import Conflict, Refused
from corpus.forms import written_note
from corpus.models import Project
from corpus.sql import locked

LONGEST = 100_000


def current_guideline(project: Project) -> Guideline:
    return project.guidelines.latest("version")


def as_shown(guideline: Guideline, edit: Edit) -> Guideline:
    """A copy for its readers. `edit` is from `without_withdrawn`."""
    shown = copy(guideline)
    shown.text, shown.definition = edit(shown.text), edit_definition(shown.definition, edit)
    shown.glossary = {language: edit(lines) for language, lines in shown.glossary.items()}
    return shown


def shown_taxonomy(project: Project, edit: Edit) -> Taxonomy:
    return parse(edit_definition(project.scheme.definition, edit))


def glossary_terms(lines: str) -> list[tuple[str, str]]:
    terms = []
    for line in filter(str.strip, lines.splitlines()):
        term, _, meaning = line.partition(":")
        if not term.strip() or not meaning.strip():
            raise Refused("Each line of a glossary is a term, a colon and its meaning.")
        terms.append((term.strip(), meaning.strip()))
    return terms


def publish(
    project: Project,
    based_on: int,
    change: str,
    text: str | None = None,
    glossary: Mapping[str, str] | None = None,
    taxonomy: Taxonomy | None = None,
) -> Guideline:
    """Makes a new version from these parts and the last one's others, unless nothing would differ."""
    with locked(project.pk):
        last = current_guideline(project)
        if last.version != based_on:
            raise Conflict("Someone else has changed the guidelines since you opened them. Copy your text, and reload.")
        parts: dict[str, Any] = {
            "text": last.text if text is None else text.replace("\r\n", "\n").replace("\0", "").strip(),
            "glossary": last.glossary if glossary is None else _tidy(glossary),
            "definition": taxonomy.stored() if taxonomy else last.definition,
        }
        if len(str(parts)) > LONGEST * 3 or len(parts["text"]) > LONGEST:
            raise Refused(f"Guidelines can have at most {LONGEST:,} characters.")
        if all(getattr(last, name) == value for name, value in parts.items()):
            return last
        project.scheme.definition, project.scheme.version = parts["definition"], last.version + 1
        Scheme.objects.filter(project=project).update(definition=parts["definition"], version=last.version + 1)
        return project.guidelines.create(version=last.version + 1, change=written_note(change), **parts)


def _tidy(glossary: Mapping[str, str]) -> dict[str, str]:
    terms = {language: glossary_terms(lines.replace("\0", "")) for language, lines in glossary.items()}
    return {language: "\n".join(map(": ".join, pairs)) for language, pairs in terms.items() if pairs}


@cache
def _renderer() -> Any:
    # Markup stays text. An image would be a request to someone else's server.
    return MarkdownIt("js-default", {"html": False}).disable("image")


def as_html(markdown: str) -> SafeString:
    renderer = _renderer()
    tokens = renderer.parse(markdown)
    levels = sorted({token.tag for token in tokens if token.type == "heading_open"})
    for token in tokens:
        # The page has the first level to itself.
        if token.type.startswith("heading"):
            token.tag = f"h{min(levels.index(token.tag) + 2, 6)}"
    return SafeString(renderer.renderer.render(tokens, renderer.options, {}))


def _lines(guideline: Guideline) -> list[str]:
    taxonomy, lines = parse(guideline.definition), guideline.text.splitlines()
    for label in taxonomy.walk():
        name = " › ".join(taxonomy.labels[key].name for key in reversed(taxonomy.lineage[label.key]))
        if taxonomy.is_retired(label.key):
            lines.append(f"- {name} (retired)")
        else:
            lines.append(f"- {name}: {label.definition}".removesuffix(": "))
            lines += [f"  - “{example}”" for example in label.examples]
    return lines + [f"- {line}" for terms in guideline.glossary.values() for line in terms.splitlines()]


def as_markdown(guideline: Guideline) -> str:
    lines, prose = _lines(guideline), len(guideline.text.splitlines())
    return "\n".join([f"# Guidelines, version {guideline.version}", "", *lines[:prose], "", *lines[prose:], ""])


def differences(old: Guideline, new: Guideline) -> list[tuple[bool, str]]:
    """The lines that were removed and added, in order, each with whether it was added."""
    before, after = _lines(old), _lines(new)
    changes = []
    for kind, *spans in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            changes += [(False, line) for line in before[spans[0] : spans[1]]]
            changes += [(True, line) for line in after[spans[2] : spans[3]]]
    return [(added, line.lstrip("#- ").replace("**", "")) for added, line in changes if line.strip()]
