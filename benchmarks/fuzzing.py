"""Fuzzes the readers and the scrubber: `python -m benchmarks.fuzzing TARGET [SECONDS]`.

`files` and `comments` are guided by coverage, and need `pip install atheris`. `file-growth` and `comment-growth`
repeat a random piece of an input, and report where four times the input takes over ten times as long.
Each new kind of fault is printed once, with its input.
"""

import os
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

faults: set[object] = set()


def _shortened(arguments: object) -> str:
    return re.sub(r"(.{1,200}?)\1{20,}+", r"«\1»…", ascii(arguments)[:4000])[:600]


def _too_slow(*_: object) -> None:
    raise TimeoutError


def attempt(check: Callable[..., object], *arguments: Any) -> float:
    """The seconds of CPU time that the check took."""
    start = time.process_time()
    signal.signal(signal.SIGPROF, _too_slow)
    signal.setitimer(signal.ITIMER_PROF, 2)
    try:
        check(*arguments)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in a Rust library is no `Exception`.
        frames = traceback.extract_tb(error.__traceback__)
        place = [each for each in frames if "/lib/" not in each.filename and each.name != "_too_slow"][-1]
        if (fault := (type(error).__name__, Path(place.filename).name, place.lineno)) not in faults:
            faults.add(fault)
            print("FAULT", *fault, ascii(error)[:150], _shortened(arguments), flush=True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - start


def guided(target: str, seconds: int) -> None:
    import atheris

    with atheris.instrument_imports(include=["corpus"]):
        from tests import fuzzing

    def one(data: bytes) -> None:
        if target == "files":
            attempt(fuzzing.check_file, *fuzzing.mangled_file(data[4:], Random(data[:4])))
        else:
            name, _, text = data.decode(errors="ignore").replace("\0", "").rpartition("|")
            attempt(fuzzing.check_comment, text, name)

    seeds = [os.urandom(4) + each for each in fuzzing.FILES * 20]
    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(seeds if target == "files" else map(str.encode, fuzzing.COMMENTS)):
            Path(folder, str(number)).write_bytes(seed)
        options = [f"-max_total_time={seconds}", "-timeout=20", "-verbosity=0", f"-artifact_prefix={folder}/"]
        atheris.Setup([sys.argv[0], folder, "-print_final_stats=1", *options], one)
        atheris.Fuzz()


def growth(target: str, seconds: int) -> None:
    from tests import fuzzing

    random, end, tried = Random(), time.process_time() + seconds, 0
    while time.process_time() < end:
        seed: Any = random.choice(fuzzing.FILES if target == "file-growth" else fuzzing.COMMENTS)
        start = random.randrange(len(seed))
        stop = start + random.choice([1, 1, 2, 3, random.randint(1, 60)])
        piece, name = seed[start:stop], random.choice(["a.csv", "a.txt", "a.json"])
        if random.random() < 0.6:
            piece = random.choice(fuzzing.PIECES)
            piece, stop = piece.encode() if isinstance(seed, bytes) else piece, start
        check, rest = (fuzzing.check_file, (name, {})) if target == "file-growth" else (fuzzing.check_comment, ("Ana",))
        times = []
        for size in (8_000, 32_000, 128_000):
            times.append(attempt(check, seed[:start] + piece * (size // len(piece)) + seed[stop:], *rest))
            if times[-1] > 1.9 or (len(times) > 1 and times[-1] < 9 * times[-2]):
                break
        else:
            if times[-1] > 0.1:
                print("SLOW", [round(each, 3) for each in times], ascii((seed[:start][-60:], piece, name)), flush=True)
        tried += 1
    print(f"{tried:,} inputs")


if __name__ == "__main__":
    (growth if "growth" in sys.argv[1] else guided)(sys.argv[1], int([*sys.argv, "60"][2]))
