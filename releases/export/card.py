"""A release for people: its dataset card and data statement."""

from django.conf import settings
from django.template.loader import render_to_string

from annotation.models import Task
from corpus.tables import Table, as_plain_markdown
from releases import tables
from releases.export import metadata
from releases.export.data import Data
from releases.options import SPLITS, TOGETHER
from releases.sharing import TERMS
from releases.statement import QUESTIONS, authors_of

NOT_STATED = "*Not stated.*"


def _words(text: str) -> str:
    lines = (as_plain_markdown(line) for line in text.splitlines() if line.strip())
    # A line of dashes would end the header for a careless reader.
    return "\n\n".join(line.replace("---", "—") for line in lines) or NOT_STATED


def _table(table: Table, number: int | None = None) -> str:
    title = as_plain_markdown(f"Table {number}. {table.title}" if number else table.title)
    body = table.as_file("md").decode() if table.rows else "There is nothing to show.\n"
    return f"**{title}.** {table.note}".strip() + f"\n\n{body}"


def _period(ends: list[str]) -> str:
    return " to ".join(dict.fromkeys(ends))


def dataset_card(data: Data, files: list[str]) -> bytes:
    release = data.release
    summary, answers, options = release.summary, release.statement, release.summary["options"]
    corpus = [_table(table, number) for number, table in enumerate(tables.corpus_tables(release), 1)]
    corpus.insert(2, _table(tables.background_table(release)))
    # Everything that a person wrote is escaped here, since the template is Markdown and escapes nothing.
    context = {
        "header": metadata.hub_header(data),
        "title": as_plain_markdown(metadata.title_of(release)),
        "authors": _words("; ".join(f"{given} {name}".strip() for name, given in authors_of(answers))),
        "answers": {name: _words(answers.get(name, "")) for name in ("contact", "licence", "url", *QUESTIONS)},
        "further_terms": "terms" in answers,
        "release": release,
        "summary": summary,
        "data": data,
        "rows": data.rows.total(),
        "splits": [(part, data.rows[part]) for part in SPLITS if data.rows[part]],
        "fields": [(field, metadata.meaning(field)) for field in data.fields],
        "together": TOGETHER[options["together"]],
        "formats": [(as_plain_markdown(name), rows) for name, rows in sorted(summary["formats"].items())],
        "periods": {name: _period(summary[name]) for name in ("posted", "imported", "labelled")},
        "exclusions": list(map(as_plain_markdown, summary["exclusions"])),
        "warnings": list(map(as_plain_markdown, summary["warnings"])),
        "drawn": [(Task.Drawn(how).label, size) for how, size in sorted(summary["drawn"].items())],
        "steered": tables.is_steered(release),
        "prevalence": _table(tables.prevalence_table(release)),
        "scrubbing": as_plain_markdown(metadata.SCRUBBING),
        "protocol": metadata.protocol(release),
        "corpus_tables": corpus,
        "losses": _table(tables.loss_table(release)),
        "agreement": _table(tables.agreement_table(release)),
        "fold_tables": list(map(_table, tables.fold_tables(release))),
        "files": files,
        "attached": [name for name in files if name.startswith("baselines/")],
        "terms": TERMS,
        "bibtex": "\n".join(f"    {line}" for line in metadata.bibtex(release).splitlines()),
        "mandram": settings.VERSION,
    }
    return render_to_string("releases/card.md", context).encode()
