"""Starts programs that cannot outlive the run."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path


def kill_descendants(leader: int) -> None:
    """Kills every process group under a process that called setsid. Mandram's children each lead their own."""
    for pid in map(int, subprocess.run(["ps", "-A", "-o", "pid="], capture_output=True).stdout.split()):
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == leader:
                os.killpg(os.getpgid(pid), signal.SIGKILL)


class Processes:
    """Programs that are killed on leaving, with their children. If this process is killed first, a watcher does it."""

    def __init__(self, log: Path) -> None:
        self.log = log
        self.running: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Processes:
        command = [sys.executable, "-I", __file__]
        self.watcher = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.running[::-1]:
            self.stop(process)
        self.watcher.communicate()

    def adopt(self, process: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
        """The process must have been started with `start_new_session`."""
        self.running.append(process)
        self._tell_watcher()
        return process

    def stop(self, process: subprocess.Popen[bytes]) -> None:
        # No data is kept, so nothing needs a gentle stop.
        kill_descendants(process.pid)
        process.wait()
        self.running.remove(process)
        self._tell_watcher()

    def _tell_watcher(self) -> None:
        assert self.watcher.stdin
        self.watcher.stdin.write(" ".join(str(process.pid) for process in self.running).encode() + b"\n")

    def start(self, *command: object, cwd: Path, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            words = list(map(str, command))
            return self.adopt(subprocess.Popen(words, cwd=cwd, env=env, start_new_session=True, **streams))

    def run(self, *command: object, cwd: Path, env: Mapping[str, str] | None = None) -> None:
        process = self.start(*command, cwd=cwd, env=env)
        status = process.wait()
        self.stop(process)
        if status:
            raise RuntimeError(f"`{' '.join(map(str, command))}` ended with {status}; see {self.log}")


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises Overdue in the main thread, whatever it is waiting for."""

    def ring(*_: object) -> None:
        raise Overdue(f"not done in {seconds:g} s")

    before = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


class Overdue(Exception):
    pass


if __name__ == "__main__":
    # The watcher. Its input ends when the run does, and the last line names the programs that were left.
    for leader in ["", *sys.stdin][-1].split():
        kill_descendants(int(leader))
