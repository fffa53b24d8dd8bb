from pathlib import Path
from typing import Any

import click
lazy from django.conf import settings

from corpus.errors import Refused
from mandram.cli.output import prints
from mandram.cli.progress import showing_progress
lazy from mandram import peers, startup
lazy from mandram.backup.archive import Backup, is_backup
lazy from mandram.backup.keys import Keys
lazy from mandram.backup.restoring import restore_backup
lazy from mandram.backup.saving import log_backup, write_backup
lazy from mandram.home import KEYS, secret
lazy from mandram.storages import whole_file


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Write over FILE if it is an earlier backup.")
@prints
def backup(file: Path, replace: bool) -> tuple[dict[str, Any], str]:
    """Save the whole installation, keys included, in one file. The server can keep running."""
    if file.exists() and not (replace and is_backup(file)):
        raise Refused(f"{file} exists. Choose another name, or add --replace if it is an earlier backup.")
    if not file.parent.is_dir():
        raise Refused(f"There is no folder {file.parent}.")
    # Without migrating, so that a backup can be made between installing an upgrade and starting it.
    startup.load_django()
    with startup.explaining_database(), showing_progress() as show:
        with startup.schema_lock():
            peers.check_agreement()
        peers.check_hash_key()
        with whole_file(file) as draft:
            saved = write_backup(draft, {name: secret(settings.HOME / name) for name in KEYS}, show)
        log_backup()
    saved |= {"file": str(file), "bytes": file.stat().st_size}
    lines = [
        f"Saved {saved['rows']:,} rows, {saved['files']:,} files and the keys in {file} ({saved['bytes']:,} bytes).",
        *(f"Left out {name}, which is a backup, a link to a folder or not a plain file." for name in saved["left_out"]),
        "It is not encrypted. Keep it as private as the server.",
    ]
    return saved, "\n".join(lines)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Restore over an installation that is not empty, setting it aside first.")
@click.option("--check", is_flag=True, help="Only say whether the file is whole.")
@prints
def restore(file: Path, replace: bool, check: bool) -> tuple[dict[str, Any], str]:
    """Bring a backup back, on either database. Later erasures, maskings and withdrawals are applied again."""
    with file.open("rb") as stream, showing_progress() as show, startup.explaining_database():
        show("Checking the backup")
        whole = Backup(stream)
        if check:
            made = {name: whole.manifest[name] for name in ("created", "version")}
            return made, f"The backup is whole. Mandram {made['version']} made it at {made['created']}."
        keys = Keys(whole.keys)
        startup.load_django(alone=True)
        done = restore_backup(whole, keys, replace, show)
    lines = [
        f"Restored {done['rows']:,} rows, as of {done['created']}. Projects: {', '.join(done['projects']) or 'none'}.",
        f"Comments erased again: {done['erased_again']:,}. Masked again: {done['masked_again']:,}.",
        f"Holds, exclusions, changes of role and revoked links or tokens applied again: {done['withdrawn_again']:,}.",
        "Passwords and second factors are as they were then.",
    ]
    if done["without_ledger"]:
        lines.append(
            "This home had no ledger, so anything erased or withdrawn after the backup is back. If the old home's "
            "ledger/ survives, copy it into this one and restore again with --replace."
        )
    if done["absent_projects"]:
        lines.append(
            f"Projects that the ledger knows and the backup lacks: {done['absent_projects']}. "
            "If you make one again, repeat its erasures and maskings."
        )
    if done["set_aside"]:
        lines.append(f"What was replaced is in {done['set_aside']}. Erasure does not reach it, so delete it soon.")
    return done, "\n".join(lines)
