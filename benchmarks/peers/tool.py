"""What the measurements ask of a tool, and what the three peers share."""

import json
import os
import secrets
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen
from typing import Any

from benchmarks.peers.client import HOST, Client
from benchmarks.peers.processes import Processes
from tests.install import free_port

VOTES_EACH = 3


@dataclass
class Setting:
    # Kept between runs: environments and logs.
    folder: Path
    # Empty at first, and deleted afterwards.
    scratch: Path
    comments: Path
    # The same comments, from `with_votes`.
    voted: Path
    # A proxy that refuses every connection.
    dead_end: str
    # The most seconds for one step.
    limit: float

    def texts(self) -> list[str]:
        with self.comments.open(encoding="utf-8") as lines:
            return [json.loads(line)["text"] for line in lines]

    def votes(self) -> Iterator[tuple[int, int, str]]:
        """The comment's position, the voter's, and the label."""
        with self.voted.open(encoding="utf-8") as lines:
            for position, row in enumerate(map(json.loads, lines)):
                for voter in range(VOTES_EACH):
                    yield position, voter, row[f"annotator{voter + 1}"]


@dataclass
class Annotator:
    name: str
    client: Client
    # The id of the comment on their screen, if there is one.
    item: Any = None
    position: int = 0


class Tool(ABC):
    name: str
    title: str
    # How it is run, and what was changed from its defaults.
    setup: str
    # On the labelling page: the element with the comment's text, and the keys that label it and move on.
    text_selector: str
    keys: tuple[str, ...]
    labelling_path: str
    # What the link to that page leaves in the browser.
    local_storage: dict[str, str] = {}

    def __init__(self, setting: Setting, processes: Processes) -> None:
        self.setting, self.processes = setting, processes
        self.port = free_port()

    def client(self) -> Client:
        # Longer than the limit, so that a slow step is reported as slow and not as broken.
        return Client(self.port, self.setting.limit + 5)

    @abstractmethod
    def start(self) -> None:
        """Leaves an empty project, and a file ready to import. Not timed."""

    @abstractmethod
    def import_comments(self) -> None:
        """Returns once they can be labelled."""

    @abstractmethod
    def count_comments(self) -> int: ...

    @abstractmethod
    def join(self, name: str) -> Annotator: ...

    @abstractmethod
    def open(self, person: Annotator) -> None:
        """Gets the comment that the labelling page would open with."""

    @abstractmethod
    def vote(self, person: Annotator, label: str) -> None:
        """Saves a vote and gets the next comment, with the requests that the page makes."""

    def settle(self, person: Annotator) -> None:  # noqa: B027
        """The page's requests once the next comment has arrived. They load the server, but nobody waits for them."""

    @abstractmethod
    def label_everything(self, voters: list[Annotator]) -> None:
        """Leaves a project with exactly the setting's votes. The voters have each voted before. Not timed."""

    @abstractmethod
    def export(self) -> bytes: ...

    @abstractmethod
    def count_votes(self, exported: bytes) -> int: ...


class Peer(Tool):
    requirements: tuple[str, ...]

    def __init__(self, setting: Setting, processes: Processes) -> None:
        super().__init__(setting, processes)
        self.venv = setting.folder / self.name / "venv"
        self.password = secrets.token_urlsafe() + "aA1"
        home, proxy = str(setting.scratch), setting.dead_end
        # Nothing is inherited, since a DATABASE_URL meant for Mandram would be obeyed here too.
        self.env = {"PATH": f"{self.venv / 'bin'}{os.pathsep}{os.defpath}", "HOME": home, "LANG": "C.UTF-8"}
        self.env |= {"TMPDIR": home, "http_proxy": proxy, "https_proxy": proxy, "no_proxy": HOST}

    @classmethod
    def install(cls, folder: Path, python: str, processes: Processes) -> None:
        venv, wanted = folder / cls.name / "venv", "\n".join(cls.requirements)
        # Written last, so that an interrupted install is taken up again.
        receipt = venv / "installed.txt"
        if receipt.exists() and receipt.read_text() == wanted:
            return
        print(f"Installing {cls.title} in {venv}", flush=True)
        processes.run(python, "-m", "venv", venv, cwd=folder)
        processes.run(venv / "bin/python", "-m", "pip", "install", *cls.requirements, cwd=folder)
        receipt.write_text(wanted)

    def launch(self, program: str, *arguments: object) -> Popen[bytes]:
        return self.processes.start(self.venv / "bin" / program, *arguments, cwd=self.setting.scratch, env=self.env)

    def run(self, program: str, *arguments: object) -> None:
        self.processes.run(self.venv / "bin" / program, *arguments, cwd=self.setting.scratch, env=self.env)

    def wait_for(self, server: Popen[bytes], path: str) -> None:
        client = self.client()
        while server.poll() is None:
            with suppress(ConnectionError):
                client.send("GET", path)
                return
            time.sleep(0.05)
        raise RuntimeError(f"it did not start; see {self.processes.log}")

    @contextmanager
    def database(self, name: str) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.setting.scratch / name, timeout=60)) as connection, connection:
            yield connection


def replace_rows(database: sqlite3.Connection, table: str, columns: list[str], rows: Iterator[tuple[Any, ...]]) -> None:
    """Replaces a table's rows. Every other column is copied from a row that the tool itself wrote.

    Three votes for every comment would take hours through the peers' own requests.
    """
    found = database.execute(f"SELECT * FROM {table} LIMIT 1")
    model = dict(zip((column[0] for column in found.description), found.fetchone(), strict=True))
    rest = {name: value for name, value in model.items() if name not in ("id", *columns)}
    names = [f'"{name}"' for name in (*columns, *rest)]
    database.execute(f"DELETE FROM {table}")
    insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    database.executemany(insert, ((*row, *rest.values()) for row in rows))
