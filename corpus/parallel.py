"""Helper processes for the pure, CPU-bound steps of a long job. They load no Django and touch no database."""

import fcntl
import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing import get_context, parent_process
from typing import Any

type Calls[Note] = Iterable[tuple[Note, tuple[Any, ...]]]

# More than this outrun the one process that writes to the database.
PROCESSES = min(os.cpu_count() or 1, 4)
IN_WORKER = "MANDRAM_IN_WORKER"
_pool: ProcessPoolExecutor | None = None
_starting = threading.Lock()


def stand_back(niceness: int) -> None:
    """For a child process: people who are labelling come first, and Ctrl-C is the parent's to handle."""
    os.nice(max(niceness - os.nice(0), 0))
    # A vote then takes the core at once, where niceness alone has it wait for a time slice to end. A command's own
    # helpers have no votes to make way for, and any busy program would starve them.
    if os.environ.get(IN_WORKER):
        with suppress(AttributeError, OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _become_helper(warm_up: Callable[[], object]) -> None:
    stand_back(5)
    warm_up()
    # The word lists stay for good, and a chunk's objects die with it, so the collector has little to find.
    gc.freeze()
    gc.set_threshold(50_000)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)


def _widen_pipes(pool: Any) -> None:
    """With the usual 64 kB, a helper waits many times over for this busy process to take one result. Linux only."""
    with suppress(AttributeError, OSError):
        for queue in (pool._call_queue, pool._result_queue):
            fcntl.fcntl(queue._reader, fcntl.F_SETPIPE_SZ, 2**20)


def start_helpers(warm_up: Callable[[], object]) -> None:
    """Starts the helpers unless they are running. Each loads what it will need, and stays for later jobs."""
    global _pool
    with _starting:
        _pool = _pool or ProcessPoolExecutor(PROCESSES, get_context("spawn"), _become_helper, (warm_up,))
        _widen_pipes(_pool)
        # The pool starts a process only when there is work for it.
        for _ in range(PROCESSES):
            submit(os.getpid)


def submit[Result](function: Callable[..., Result], *arguments: Any) -> Future[Result]:
    """Runs the function in a helper, or here and now if there are none."""
    global _pool
    try:
        if _pool:
            return _pool.submit(function, *arguments)
    except BrokenProcessPool:
        _pool = None
    done: Future[Result] = Future()
    done.set_result(function(*arguments))
    return done


def spread[Result, Note](
    function: Callable[..., Result], calls: Calls[Note], pool: ProcessPoolExecutor | None = None
) -> Iterator[tuple[Note, Result]]:
    """For each note and arguments, in order, the note and the result."""
    ahead: deque[tuple[Note, Future[Result]]] = deque()
    for note, arguments in calls:
        ahead.append((note, (pool.submit if pool else submit)(function, *arguments)))
        if len(ahead) > (2 * PROCESSES if pool or _pool else 0):
            first, future = ahead.popleft()
            yield first, future.result()
    yield from ((note, future.result()) for note, future in ahead)


def spread_apart[Result, Note](function: Callable[..., Result], calls: Calls[Note]) -> Iterator[tuple[Note, Result]]:
    """As `spread`, in helpers of its own. For calls that take minutes, behind which an import would have to wait."""
    pool = ProcessPoolExecutor(PROCESSES, get_context("spawn"), stand_back, (10,))
    try:
        yield from spread(function, calls, pool)
    finally:
        pool.terminate_workers()
