import json
import sys
from pathlib import Path

import click

from mandram import ASSETS
from mandram.cli.output import listed
lazy from corpus.readers import Columns
lazy from releases import audit


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        click.echo("\r\033[K" + f"Checking comments {done * 100 // total}%" * (done < total), err=True, nl=False)


@click.command("audit")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--text", metavar="COL", help="The column of comments.")
@click.option("--label", metavar="COL", help='The column of labels, or "" for none.')
@click.option("--flags", metavar="COL,COL", help="A 0/1 column for each label.")
@click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write the report as one page.")
@click.option("--repair", type=click.Path(file_okay=False, path_type=Path), help="A new folder for repaired files.")
@click.option("--folds", default=5, show_default=True, type=click.IntRange(2, 100))
@click.option("--seed", default=0, show_default=True)
@click.option("--rewordings", is_flag=True, help="Also count comments that share most of their words as copies.")
def audit_files(
    files: tuple[Path, ...],
    text: str | None,
    label: str | None,
    flags: str | None,
    as_json: bool,
    html: Path | None,
    repair: Path | None,
    folds: int,
    seed: int,
    rewordings: bool,
) -> None:
    """Check any dataset, one file per split, for leaks, conflicting labels, personal data and rare classes."""
    if html:
        audit.check_page(html)
    if repair:
        audit.check_folder(repair)
    dataset = audit.read_dataset(files, Columns(text, label=label, flags=tuple(listed(flags)) if flags else None))
    examined = audit.examine_texts(dataset.texts, rewordings, _show_progress)
    findings = audit.find_faults(dataset, examined, folds) | {"rewordings": rewordings}
    if repair:
        findings["repaired"] = audit.write_repaired(dataset, examined.groups, repair, folds, seed)
    report = audit.Report(findings)
    if html:
        html.write_text(report.as_html(ASSETS), "utf-8", "replace")
    click.echo(json.dumps(findings, ensure_ascii=False) if as_json else report.as_text())
