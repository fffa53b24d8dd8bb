"""A PostgreSQL, a Redis and a mock S3 of a test's own, on free ports, which it is free to kill."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.install import free_port, until


def descendants(pid):
    listed = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    parents = dict(map(int, line.split()) for line in listed.splitlines())
    found = [pid]
    for each in found:
        found += [child for child, parent in parents.items() if parent == each]
    return found[1:]


def kill_outright(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


class Service:
    def __init__(self, command, url, **options):
        self.port = free_port()
        self.command = [str(word).replace("PORT", str(self.port)) for word in command]
        self.url, self.options = url.replace("PORT", str(self.port)), options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.process = None
        until(self._answers)

    def _answers(self):
        # PostgreSQL does not start until the last of a killed one's processes has gone.
        if not self.process or self.process.poll() is not None:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            self.process = subprocess.Popen(self.command, **quiet, **self.options)
        with suppress(OSError, psycopg.Error):
            postgres = self.url.startswith("postgresql")
            (psycopg.connect(self.url) if postgres else socket.create_connection(("127.0.0.1", self.port))).close()
            return True
        return False

    def kill(self):
        if self.process.poll() is None:
            # Stopped first, so that it starts no more.
            self.process.send_signal(signal.SIGSTOP)
            kill_outright(*descendants(self.process.pid), self.process.pid)
        self.process.wait()


def _program(name):
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    return found or pytest.skip(f"{name} is not installed")


@contextmanager
def postgres(disk=None):
    """Its files go under `disk`, if that is given."""
    with tempfile.TemporaryDirectory(dir=disk) as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        setup = [_program("initdb"), "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync", "data"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        command = [_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", "PORT", "-k", ""]
        # Shared memory of these kinds goes with its processes or its folder, even when it is killed.
        command += ["-c", "shared_buffers=32MB", "-c", "dynamic_shared_memory_type=mmap"]
        with Service(command, "postgresql://postgres@127.0.0.1:PORT/postgres", **options) as service:
            yield service
            service.process.send_signal(signal.SIGQUIT)
            service.process.wait()


def redis():
    command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", "PORT", "--save", ""]
    return Service(command, "redis://127.0.0.1:PORT/0", cwd=tempfile.gettempdir())


@contextmanager
def bucket():
    """The mock, a client for it, and the variables that point Mandram at it."""
    import boto3

    quiet = {"AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", "PORT"]
    with (
        Service(command, "http://127.0.0.1:PORT", env=os.environ | quiet) as mock,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in quiet.items():
            patch.setenv(name, value)
        client = boto3.client(
            "s3", "us-east-1", endpoint_url=mock.url, aws_access_key_id="dummy", aws_secret_access_key="dummy"
        )
        client.create_bucket(Bucket="study")
        keys = dict.fromkeys(["MANDRAM_S3_ACCESS_KEY", "MANDRAM_S3_SECRET_KEY"], "dummy")
        yield mock, client, quiet | keys | {"MANDRAM_S3_BUCKET": "study/one", "MANDRAM_S3_ENDPOINT": mock.url}
        client.close()
