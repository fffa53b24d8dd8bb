"""Runs the web server and the worker as child processes, restarts one that dies, and stops both together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

from corpus.errors import Refused
from corpus.importing.staging import clear_scratch
from corpus.jobs import SHARED_AT_ONCE, forget_worker
from corpus.parallel import IN_WORKER
from corpus.sql import OUTAGES
from mandram.peers import stay_visible

ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
# Celery objects to running as root because of pickles, which it is not set to accept; and a worker that is
# stopped short leaves semaphores, which their tracker frees.
WORKER_ENVIRONMENT = {"C_FORCE_ROOT": "1", "PYTHONWARNINGS": "ignore:::celery.platforms,ignore:resource_tracker"}
WORKER_ENVIRONMENT[IN_WORKER] = "1"


def public_url() -> str:
    """Where people reach this installation: as configured, or else where it was last served."""
    noted = Path(settings.HOME) / "address"
    return str(settings.PUBLIC_URL or (noted.read_text() if noted.exists() else "http://127.0.0.1:8000"))


def _worker_name() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def worker_command(jobs: int = 3, kinds: Sequence[str] = ()) -> list[str]:
    return [
        *(sys.executable, "-P", "-m", "celery", "--quiet", "--app", "mandram.celery", "worker"),
        *("--concurrency", str(jobs + SHARED_AT_ONCE), "--hostname", _worker_name(), "--loglevel", "WARNING"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        # Nobody watches a purge, so it must never be left without a worker.
        *(("--queues", ",".join({*kinds, "purge"})) if kinds else ()),
    ]


def web_command(host: str, port: int, processes: int) -> list[str]:
    return [
        *(sys.executable, "-P", "-m", "granian", "--interface", "wsgi", "--host", host, "--port", str(port)),
        *("--workers", str(processes), "--blocking-threads", "4", "--backpressure", "1024", "--no-ws"),
        *("--log-level", "error", "--respawn-failed-workers", "--workers-kill-timeout", "1"),
        "mandram.wsgi:application",
    ]


def _end_with_parent() -> None:
    """On Linux, a child is told to stop even when this process is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGTERM)  # 1 is PR_SET_PDEATHSIG


def check_port(host: str, port: int) -> None:
    # The web server shares ports, so it would silently split the visitors with whatever is there.
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "no such address"
        raise Refused(
            f"Cannot listen on {host} port {port} ({reason}). Choose another with --port or --host."
        ) from None


def _answers(host: str, port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, port, timeout=5)) as probe:
        probe.request("GET", "/healthz", headers={"Host": "localhost"})
        return probe.getresponse().status == 200
    return False


def serve(host: str, port: int, processes: int, with_worker: bool, announce: Callable[[str], None]) -> None:
    check_port(host, port)
    local = ANY_ADDRESS.get(host, host)
    (settings.HOME / "address").write_text(f"http://{f'[{local}]' if ':' in local else local}:{port}")
    hosts = "*" if host in ANY_ADDRESS and not settings.PUBLIC_URL else host
    environment = {"MANDRAM_HOSTS": hosts, **WORKER_ENVIRONMENT, **os.environ}
    commands = [web_command(host, port, processes), *([worker_command()] if with_worker else [])]
    connection.close()

    def spawn(command: list[str]) -> subprocess.Popen[bytes]:
        # In a group of its own, so that Ctrl-C reaches only this process, which then stops it quietly.
        options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "process_group": 0, "preexec_fn": _end_with_parent}
        # It inherits the lock on the home, and so keeps a restore out even if this process is killed.
        return subprocess.Popen(command, env=environment, close_fds=False, **options)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    children = [spawn(command) for command in commands]
    try:
        while not _answers(local, port):
            if children[0].poll() is not None:
                raise Refused("The web server could not start; its reason is printed above.")
            time.sleep(0.05)
        announce(public_url())
        while True:
            time.sleep(1)
            for at, child in enumerate(children):
                if child.poll() is not None:
                    if at == 0:
                        _kill_group(child)
                    children[at] = spawn(commands[at])
            stay_visible()
            clear_scratch()
    except KeyboardInterrupt:
        pass
    finally:
        _stop(*children)


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    """A web server that is killed leaves its processes running, with nobody to restart or stop them."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _stop(web: subprocess.Popen[bytes], *workers: subprocess.Popen[bytes]) -> None:
    """The web server finishes its requests. A job may take hours, so it is cut short and starts again next time."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    web.terminate()
    with suppress(subprocess.TimeoutExpired):
        web.wait(5)
    _kill_group(web)
    for child in (web, *workers):
        child.kill()
        child.wait()
    if workers:
        with suppress(*OUTAGES):
            connection.close()
            forget_worker(_worker_name())
