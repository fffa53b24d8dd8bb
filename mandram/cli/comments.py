import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
lazy import tempfile
lazy import zipfile

import click
lazy from django.conf import settings

from corpus.errors import Refused
from mandram.cli.output import listed, reports, wait_for, with_database
lazy from corpus.audit_log import record
lazy from corpus.importing.staging import stage
lazy from corpus.listing import json_lines, list_comments
lazy from corpus.models import Event, Job
lazy from corpus.projects import find_project
lazy from corpus.readers.release import MANIFEST, READ
lazy from mandram import curation
lazy from mandram.importing import start_import, tidy_imports

SHOWN_REJECTIONS = 20


def _packed_release(folder: Path) -> Iterator[tuple[str, BinaryIO]]:
    if not (folder / MANIFEST).exists():
        raise Refused(f"{folder} is a folder, and not a release. Name the files in it.")
    with tempfile.TemporaryFile(dir=settings.STAGING) as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for name in filter(lambda name: (folder / name).exists(), READ):
                archive.write(folder / name, name)
        yield folder.resolve().name, file


def _opened(paths: tuple[Path, ...]) -> Iterator[tuple[str, BinaryIO]]:
    for path in paths:
        if path.is_dir():
            yield from _packed_release(path)
            continue
        with path.open("rb") as file:
            if not file.seekable():
                raise Refused(f"{path} is a pipe. Save it as a file first.")
            yield path.name, file


@click.command("import")
@click.argument("project")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--text", metavar="COL", help="The column of comments.")
@click.option("--label", metavar="COL", help='The column of labels, or "" for none.')
@click.option("--votes", metavar="COL,COL", help="A column for each annotator.")
@click.option("--flags", metavar="COL,COL", help="A 0/1 column for each label.")
@click.option("--annotator", metavar="COL", help="Who voted, in a table with a row for each vote.")
@click.option("--id", metavar="COL", help="The column of ids.")
@click.option("--parent", metavar="COL", help="The id of the comment replied to.")
@click.option("--author", metavar="COL", help="The commenter's name, so that it is masked in replies.")
@click.option("--language", metavar="CODE", default="", help="Every comment's language, in place of sorting them.")
@click.option("--map", "mapped", metavar="SPELLING=KEY", multiple=True, help="What an unknown label means.")
@reports
def import_files(
    project: str, files: tuple[Path, ...], language: str, mapped: tuple[str, ...], **columns: Any
) -> tuple[dict[str, Any], str]:
    """Import scrapes, tables or a release. Formats and columns are recognised from the content."""
    if not all("=" in pair for pair in mapped):
        raise Refused("--map takes SPELLING=KEY, such as --map Homo=homophobic.")
    for several in ("votes", "flags"):
        columns[several] = None if columns[several] is None else listed(columns[several])
    found = find_project(project)
    tidy_imports()
    upload = stage(found, _opened(files))
    upload.columns, upload.language = [columns] * len(files), language
    upload.spellings = {spelling.strip(): key.strip() for spelling, _, key in (pair.rpartition("=") for pair in mapped)}
    try:
        report = wait_for(start_import(found, upload)).result
    except Refused as refusal:
        raise Refused(str(refusal).replace("map each to a label", "map each with --map SPELLING=KEY")) from None
    finally:
        # A worker may still be at it, if this command was interrupted.
        if not found.jobs.filter(state__in=Job.OPEN, params__upload=upload.id).exists():
            upload.discard()
    return report, "\n".join(line for file in report["files"] for line in _describe(file))


def _describe(file: dict[str, Any]) -> Iterator[str]:
    counts = ", ".join(f"{file[count]:,} {count}" for count in ("imported", "repeated", "skipped", "rejected"))
    yield f"{file['name']}: {file['format']}. {file['read']:,} rows read: {counts}."
    yield f"  With personal data masked: {file['masked']:,}. Held for review: {file['held']:,}."
    if file["other"]:
        yield f"  In none of the project's languages, and so not to be labelled: {file['other']:,}."
    yield from (f"  Skipped {rows:,}: {reason}" for reason, rows in file["skips"].items())
    yield from (f"  Rejected line {line}: {reason}" for line, reason in file["rejections"][:SHOWN_REJECTIONS])
    if file["rejected"] > SHOWN_REJECTIONS:
        yield f"  The import's page lists the other {file['rejected'] - SHOWN_REJECTIONS:,} rejected rows."
    yield from (f"  {warning}" for warning in file["warnings"])


@click.command()
@click.argument("project")
@click.option("--json", "as_json", is_flag=True, help="The output is JSON Lines either way.")
@with_database
def comments(project: str, as_json: bool) -> None:
    """List a project's comments as JSON Lines, in import order."""
    found = find_project(project)
    record(found.pk, Event.Action.EXPORT, "Every comment")
    sys.stdout.buffer.writelines(json_lines(list_comments(found)))


@click.command()
@click.argument("project")
@click.option(
    "--comment", "ids", metavar="ID", multiple=True, help="Its id on its platform or in its file (source_id)."
)
@click.option("--author", "authors", metavar="NAME", multiple=True, help="A handle, display name or channel id.")
@click.option("--dry-run", is_flag=True, help="Say what would be erased, and change nothing.")
@reports
def erase(project: str, ids: tuple[str, ...], authors: tuple[str, ...], dry_run: bool) -> tuple[dict[str, Any], str]:
    """Erase comments for good, and keep them from being imported again."""
    found = find_project(project)
    plan = curation.plan_erasure(found, origin_ids=ids, names=authors)
    if not dry_run:
        wait_for(curation.erase(found, plan))
    versions = ", ".join(map(str, plan.releases)) or "none"
    erased = f"{len(plan.comments):,} comment{'s' * (len(plan.comments) != 1)}"
    text = f"{'Would erase' if dry_run else 'Erased'} {erased}. Releases affected: {versions}."
    people = [f"Tell {person['name']} <{person['email']}>, who has a copy." for person in plan.to_tell]
    data = {"erased": len(plan.comments), "releases": plan.releases, "to_tell": plan.to_tell}
    return data, "\n".join([text, *people])
