"""An S3-compatible store whose failures are `OSError`s, as a folder's are, so that no caller need know boto3."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, Boto3Error, ClientError) as error:
        cause = error.response["Error"].get("Code") if isinstance(error, ClientError) else type(error).__name__
        number = errno.ENOENT if cause in ("404", "NoSuchKey") else errno.EIO
        raise OSError(number, f"The S3 store cannot be used ({cause})", "MANDRAM_S3_BUCKET") from None


class Bucket(S3Storage):  # type: ignore[misc]
    # A larger download goes to an unnamed file in this machine's scratch folder.
    max_memory_size = 8 * 2**20
    client_config = Config(connect_timeout=5, read_timeout=20, retries={"mode": "standard", "total_max_attempts": 2})

    @_as_os_errors()
    def _open(self, name: str, mode: str = "rb") -> File[bytes]:
        # Downloads now, so that a failure is raised here and not at the first read.
        return File(super()._open(name, mode).file, name)

    _save: Any = _as_os_errors()(S3Storage._save)
    delete: Any = _as_os_errors()(S3Storage.delete)
    exists: Any = _as_os_errors()(S3Storage.exists)
    listdir: Any = _as_os_errors()(S3Storage.listdir)
    size: Any = _as_os_errors()(S3Storage.size)
    get_modified_time: Any = _as_os_errors()(S3Storage.get_modified_time)
