"""Installs Label Studio, Potato and doccano, and measures them and Mandram on the same comments, one at a time.

Needs the dev extra, Chromium, Python 3.11 and 2 GB in --dir. The comments come from --file, or are generated:
from real text if MANDRAM_TEST_DATA is set, and from made-up text otherwise. Ends with 1 if a measurement failed.
"""

import argparse
import json
import os
import platform
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from benchmarks.comments import made_up_pools, real_pools, scrape
from benchmarks.peers import table
from benchmarks.peers.client import HOST
from benchmarks.peers.doccano import Doccano
from benchmarks.peers.label_studio import LabelStudio
from benchmarks.peers.mandram import Mandram
from benchmarks.peers.measuring import Result, measure
from benchmarks.peers.potato import Potato
from benchmarks.peers.processes import Processes
from benchmarks.peers.tool import Peer, Setting, Tool
from benchmarks.pipeline import with_votes

TOOLS: dict[str, type[Tool]] = {tool.name: tool for tool in (Mandram, Doccano, Potato, LabelStudio)}
TITLES = {name: tool.title for name, tool in TOOLS.items()}
METHOD = """\
- Votes replay each page's own requests, with no pause. Those that follow the next comment's arrival count against
  votes a second, but not against one vote's time.
- A peer needs two keys for a comment, and only the second is timed, to the end of the frame that shows the next.
- The peers import only the text. Their three votes a comment are written straight into their storage before the export.
- A figure in brackets does not count towards the target."""


def sizes(text: str) -> list[int]:
    found = [int(part) for part in text.split(",")]
    if min(found) < 100:
        raise argparse.ArgumentTypeError("the voting needs at least 100 comments")
    return found


def names(text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(TOOLS):
        raise argparse.ArgumentTypeError(f"{', '.join(unknown)} is not one of {', '.join(TOOLS)}")
    return [name for name in TOOLS if name in text.split(",")]


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError("it must be a number of seconds above 0")
    return float(text)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add("--comments", type=sizes, default="10000,100000", metavar="N,...", help="default: %(default)s")
    add("--file", type=Path, help="JSON Lines with a `text` field; each size takes its first lines")
    add("--dir", type=Path, default=user_cache_path("mandram-peers"), help="for the peers and logs: %(default)s")
    add("--python", default="python3.11", help="for the peers, which need an older one: %(default)s")
    add("--only", type=names, default=list(TOOLS), metavar="NAME,...", help=f"of {', '.join(TOOLS)}")
    add("--only-import", action="store_true", help="leave out the other rows")
    add("--json", type=Path, metavar="FILE", help="write the results here too, after each tool")
    add("--seconds", type=positive, default=10, help="for each row that votes: %(default)s")
    add("--limit", type=positive, default=180, help="the most seconds for a start, import or export: %(default)s")
    options = parser.parse_args()
    options.dir = options.dir.resolve()
    if options.json and not options.json.parent.is_dir():
        parser.error(f"{options.json.parent} is not a folder")
    return options


def read_comments(file: Path | None, count: int) -> tuple[list[str], str]:
    """Lines of JSON, and where they are from."""
    if not file:
        data = os.environ.get("MANDRAM_TEST_DATA")
        pools = real_pools(Path(data)) if data else made_up_pools()
        return list(scrape(pools, count)), f"generated from {'real' if data else 'made-up'} text"
    try:
        with file.open(encoding="utf-8") as found:
            lines = list(islice(filter(str.strip, found), count))
        if len(lines) == count and all(isinstance(json.loads(line)["text"], str) for line in lines):
            return lines, f"from {file.name}"
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{file} cannot be read as JSON Lines with a `text` field: {error}")
    sys.exit(f"{file} does not have {count:,} comments with a text.")


@contextmanager
def dead_end() -> Iterator[str]:
    """The address of a port that is ours and never listens. As a proxy, it keeps everything on this machine."""
    with socket.socket() as held:
        held.bind((HOST, 0))
        yield f"http://{HOST}:{held.getsockname()[1]}"


def run_tool(kind: type[Tool], options: argparse.Namespace, comments: Path, voted: Path, size: int) -> Result:
    result, log = Result(), options.dir / f"{kind.name}-{size}.log"
    log.write_bytes(b"")
    with TemporaryDirectory(dir=comments.parent) as scratch, dead_end() as proxy, Processes(log) as processes:
        tool = kind(Setting(options.dir, Path(scratch), comments, voted, proxy, options.limit), processes)
        with result.attempt("install", tool):
            if issubclass(kind, Peer):
                kind.install(options.dir, options.python, processes)
        if not result.failures:
            measure(tool, size, options.seconds, result, options.only_import)
    return result


def as_json(about: str, results: dict[int, dict[str, Result]]) -> str:
    report = {
        size: {
            "tools": {name: asdict(result) for name, result in found.items()},
            "verdicts": {row.key: (verdict := table.judge(row, found)) and asdict(verdict) for row in table.ROWS},
        }
        for size, found in results.items()
    }
    tools = {name: {"title": tool.title, "setup": tool.setup} for name, tool in TOOLS.items()}
    rows = {row.key: asdict(row) for row in table.ROWS}
    return json.dumps({"about": about, "tools": tools, "rows": rows, "comments": report}, indent=2) + "\n"


def main() -> int:
    options = read_options()
    sys.stdout.reconfigure(line_buffering=True)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    lines, source = read_comments(options.file, max(options.comments))
    about = f"{os.cpu_count()} cores, Python {platform.python_version()}, comments {source}"
    print(about)
    options.dir.mkdir(parents=True, exist_ok=True)
    results: dict[int, dict[str, Result]] = {}
    for size in options.comments:
        found = results[size] = {}
        with TemporaryDirectory(prefix="run-", dir=options.dir) as folder:
            comments, voted = Path(folder, "comments.jsonl"), Path(folder, "voted.jsonl")
            comments.write_text("".join(lines[:size]), "utf-8")
            with_votes(comments, voted)
            for name in options.only:
                print(f"\n{TITLES[name]}, {size:,} comments, load average {os.getloadavg()[0]:.1f}")
                start = time.monotonic()
                found[name] = run_tool(TOOLS[name], options, comments, voted, size)
                print(f"{table.one_tool(found[name])}\n  All of that took {time.monotonic() - start:.0f} s.")
                if options.json:
                    options.json.write_text(as_json(about, results))
        print(f"\n{table.comparison(size, found, TITLES)}")
    print(f"\n{METHOD}", *(f"- {TITLES[name]}: {TOOLS[name].setup}" for name in options.only), sep="\n")
    return any(result.failures for found in results.values() for result in found.values())


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("Stopped.")
