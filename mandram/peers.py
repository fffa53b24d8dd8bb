"""The other processes that use this installation: whether there are any, and whether they have the same keys.

In one home they share a file lock. On PostgreSQL they may be on other machines, so each also names its connections
after its keys and its file store. Either sign ends with its process, and so is never stale.
"""

import fcntl
import hashlib
import os

from django.conf import settings
from django.db import connection

from corpus.errors import Refused
from corpus.sql import OTHER_CLIENTS, OUTAGES, fetch
from mandram.home import home_folder, private_folder, secret
from mandram.storages import bucket_address
lazy from corpus.models import Project
lazy from corpus.projects import hasher_for

HOME_ID = "home.id"
_IN_USE = "Mandram is using this installation. Stop every server, worker and command, on every machine, and try again."
_ADVICE = {
    "hash key": "Give all of them the same MANDRAM_HASH_KEY, or the same hash.key.",
    "secret key": "Give all of them the same MANDRAM_SECRET_KEY, or the same secret.key.",
    "file store": "Give all of them the same MANDRAM_S3_BUCKET, or the same home folder.",
}


def enter_home(alone: bool) -> None:
    # Never closed, and inherited, so that it lasts as long as this process or the worker that it turns into.
    lock = os.open(private_folder(home_folder()) / "use.lock", os.O_RDWR | os.O_CREAT, 0o600)
    os.set_inheritable(lock, True)
    try:
        fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refused(_IN_USE if alone else "A backup is being restored. Try again when it has finished.") from None


def introduce() -> None:
    """Names the PostgreSQL connections of this process and its children."""
    if connection.vendor == "postgresql":
        shared = (settings.HASH_KEY, settings.SECRET_KEY, bucket_address() or secret(settings.HOME / HOME_ID))
        marks = [hashlib.sha256(f"peer {each}".encode()).hexdigest()[:10] for each in shared]
        os.environ["PGAPPNAME"] = " ".join(["mandram", *marks])


def stay_visible() -> None:
    """An idle server has no connection after the database restarts, and would then be taken for stopped."""
    if connection.vendor == "postgresql":
        try:
            fetch("SELECT 1")
        except OUTAGES:
            connection.close()


def _others() -> list[list[str]]:
    if connection.vendor != "postgresql":
        return []
    # One that still waits for the schema lock has yet to be checked itself.
    admitted = "query NOT LIKE 'SELECT pg_advisory_lock%%'"
    names = fetch(f"SELECT application_name {OTHER_CLIENTS} AND application_name LIKE 'mandram %%' AND {admitted}")
    return [name.split()[1:] for (name,) in names]


def check_alone() -> None:
    if _others():
        raise Refused(_IN_USE)


def check_agreement() -> None:
    for theirs in _others():
        for (what, advice), own, other in zip(
            _ADVICE.items(), os.environ["PGAPPNAME"].split()[1:], theirs, strict=False
        ):
            if own != other:
                raise Refused(f"Another Mandram process uses this database with a different {what}. {advice}")


def check_hash_key() -> None:
    """With no other process to compare with, the projects say which key is the right one."""
    if Project._meta.db_table in connection.introspection.table_names():
        for project in Project.objects.only("installation"):
            hasher_for(project)
