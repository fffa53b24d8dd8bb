from pathlib import Path
from typing import Any
lazy import tomllib

import click

from corpus.errors import Refused
from mandram.cli.output import reports, table, wait_for
lazy from corpus.projects import find_project
lazy from releases.checklist import checklist
lazy from releases.comparing import KINDS, Comparison
lazy from releases.export.packing import check_destination, write_release
lazy from releases.freezing import find_release, start_freeze
lazy from releases.options import Options
lazy from releases.statement import save_statement
lazy from releases.tables import LOSSES

Report = tuple[dict[str, Any], str]


@click.command("checklist")
@click.argument("project")
@click.option("--folds", default=5, show_default=True)
@reports
def show_checklist(project: str, folds: int) -> Report:
    """What to look at before freezing a release."""
    finished, checks = checklist(find_project(project), folds)
    lines = [f"Look: {' '.join(check.findings)}" if check.findings else f"Fine: {check.fine}" for check in checks]
    found = {check.name: check.findings for check in checks}
    return {"finished": finished, "findings": found}, "\n".join(
        [f"{finished:,} comments have all their votes.", *lines]
    )


@click.command()
@click.argument("project")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A folder, or a file ending in .zip.")
@click.option("--folds", default=5, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--split", default="80,10,10", show_default=True, help="Percentages for train, dev and test.")
@click.option("--together", default="copies", show_default=True, help="Or threads or videos: what shares a fold.")
@click.option("--rewordings", is_flag=True, help="Also keep comments that share most of their words in one fold.")
@click.option("--context", is_flag=True, help="Include what came before each comment, and keep threads together.")
@click.option("--statement", type=click.File("rb"), help="A TOML file of answers for the data statement.")
@click.option("--ids-only", is_flag=True, help="Write the platform's ids in place of the text.")
@click.option("--version", type=int, help="Write this earlier release again, in place of freezing a new one.")
@reports
def release(project: str, out: Path, version: int | None, statement: Any, ids_only: bool, **choices: Any) -> Report:
    """Freeze a release and write its files."""
    found, options = find_project(project), Options(**choices)
    if version is not None and (statement or options != Options()):
        raise Refused("A frozen release cannot be changed. Leave out --version to freeze a new one.")
    check_destination(out)
    if statement:
        try:
            save_statement(found, tomllib.loads(statement.read().decode("utf-8-sig")))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise Refused(f"The statement is not TOML in UTF-8: {error}.") from None
    if version is None:
        version = wait_for(start_freeze(found, options)).result["version"]
    frozen = find_release(found, version)
    items, summary = write_release(frozen, out, ids_only), frozen.summary
    lines = [f"Release {version}: {items:,} comments, written to {out}."]
    left_out = summary["left_out"] | {"since": summary["items"] - items}
    reasons = LOSSES | {"since": f"Erased or withdrawn since the freeze{', or with no id' * ids_only}"}
    lines += [f"Left out ({reasons[why].lower()}): {count:,}." for why, count in left_out.items() if count]
    if summary["moved"]:
        lines.append(f"Moved to join a new copy: {summary['moved']:,}. The manifest lists them.")
    data = {"version": version, "items": items, "left_out": left_out} | {x: summary[x] for x in ("moved", "warnings")}
    return data, "\n".join([*lines, *summary["warnings"]])


@click.command()
@click.argument("project")
@click.argument("old", type=int)
@click.argument("new", type=int)
@reports
def compare(project: str, old: int, new: int) -> Report:
    """What changed between two releases."""
    found = find_project(project)
    changed = Comparison(find_release(found, old), find_release(found, new))
    lines = [f"{KINDS[kind]}: {size:,}" for kind, size in changed.counts.items()]
    for each in changed.tables():
        if each.rows:
            lines += ["", table([dict(zip(each.header, row, strict=True)) for row in each.rows], each.header)]
    return {"counts": changed.counts, "changes": [each.as_data() for each in changed.changes()]}, "\n".join(lines)
