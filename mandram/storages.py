"""Where files are kept, as Django's `STORAGES` setting: in the home, or in a bucket that machines share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from django.core.files.storage import FileSystemStorage

from corpus.errors import Refused
from mandram.home import given_secret, private_folder

# Each storage's folder, in the home or under the bucket's prefix.
FOLDERS = {"default": "files", "uploads": "staging", "ledger": "ledger"}
DRAFT = ".draft"


@contextmanager
def whole_file(path: Path, sync: bool = True) -> Iterator[IO[bytes]]:
    """A private file that takes its name only once it is complete."""
    with NamedTemporaryFile(dir=path.parent, suffix=DRAFT, delete=False) as draft:
        try:
            yield draft
            draft.flush()
            if sync:
                os.fsync(draft)
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    if sync:
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


class Folder(FileSystemStorage):
    """Behaves as a bucket does: saving replaces a file whole, and a folder that was never made is empty."""

    def __init__(self, location: Path, sync: bool = True) -> None:
        super().__init__(location, allow_overwrite=True)
        self.sync = sync

    def _save(self, name: str, content: IO[bytes]) -> str:
        path = Path(self.path(name))
        private_folder(Path(self.location))
        private_folder(path.parent)
        with whole_file(path, self.sync) as file:
            shutil.copyfileobj(content, file, 2**20)
        return name

    def listdir(self, path: Any) -> tuple[list[str], list[str]]:
        try:
            return super().listdir(path)
        except FileNotFoundError:
            return [], []


def bucket_address() -> str:
    """The bucket and the prefix in it; empty when files are kept in the home."""
    return os.environ.get("MANDRAM_S3_BUCKET", "").removeprefix("s3://").strip("/")


def configured_storages(home: Path) -> dict[str, Any]:
    storages = {alias: _bucket(folder) or _folder(home, alias) for alias, folder in FOLDERS.items()}
    return storages | {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}


def _folder(home: Path, alias: str) -> dict[str, Any]:
    # An upload that a power cut loses can be chosen again, so it does not wait for the disk.
    options = {"location": home / FOLDERS[alias], "sync": alias != "uploads"}
    return {"BACKEND": "mandram.storages.Folder", "OPTIONS": options}


def _bucket(folder: str) -> dict[str, Any] | None:
    if not bucket_address():
        return None
    if not (find_spec("storages") and find_spec("boto3")):
        raise Refused('An S3 store needs an extra: in the checkout, run pip install ".[s3]".')
    access, secret = given_secret("MANDRAM_S3_ACCESS_KEY"), given_secret("MANDRAM_S3_SECRET_KEY")
    # Given none, boto3 would search the machine and its network for credentials.
    if not (access and secret):
        raise Refused("An S3 store needs MANDRAM_S3_ACCESS_KEY and MANDRAM_S3_SECRET_KEY.")
    bucket, _, location = f"{bucket_address()}/{folder}".partition("/")
    options = {
        "bucket_name": bucket,
        "location": location,
        "access_key": access,
        "secret_key": secret,
        "endpoint_url": os.environ.get("MANDRAM_S3_ENDPOINT") or None,
        "region_name": os.environ.get("MANDRAM_S3_REGION") or None,
    }
    return {"BACKEND": "mandram.bucket.Bucket", "OPTIONS": options}
