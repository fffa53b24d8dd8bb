import io
from pathlib import Path
from subprocess import Popen
from uuid import uuid4
from zipfile import ZipFile

from benchmarks.peers.client import Client
from benchmarks.peers.processes import Processes
from benchmarks.peers.tool import VOTES_EACH, Annotator, Tool
from benchmarks.pipeline import CREATE, Visitor, serve_with_worker
from tests.install import Install

API = "/api/v1/projects/bench/"


class WatchedInstall(Install):
    """An installation whose processes end with the others."""

    def __init__(self, home: Path, processes: Processes) -> None:
        super().__init__(home)
        self.processes, self.log = processes, processes.log

    def start(self, *arguments: object) -> Popen[bytes]:
        return self.processes.adopt(super().start(*arguments))


class Mandram(Tool):
    name = "mandram"
    title = "Mandram"
    setup = (
        "`mandram serve` on SQLite, with three annotators a comment and no daily limit. Its import also scrubs, "
        "threads, sorts by language and finds copies. Its export freezes a release, with folds, and downloads the zip."
    )
    text_selector, keys, labelling_path = "#comment .text", ("1",), "/p/bench/label/"

    def start(self) -> None:
        self.install = WatchedInstall(self.setting.scratch / "home", self.processes)
        self.port = self.install.port
        self.install.json("create", "bench", *CREATE, "--annotators", VOTES_EACH)
        serve_with_worker(self.install)
        self.owner = Visitor(self.install, "bench")

    def import_comments(self) -> None:
        self.owner.upload(self.setting.comments)

    def count_comments(self) -> int:
        return self.install.query("SELECT count(*) FROM corpus_comment")[0][0]

    def _client_of(self, visitor: Visitor) -> Client:
        client = self.client()
        client.cookies = {cookie.name: cookie.value or "" for cookie in visitor.cookies.cookiejar}
        return client

    def join(self, name: str) -> Annotator:
        # The page votes with a session and a CSRF token, not with an API token.
        visitor = Visitor(self.install, "bench", name, "annotator")
        visitor.send(visitor.base + "label/", b"consent=")
        return Annotator(name, self._client_of(visitor))

    def _ask(self, person: Annotator, route: str, body: dict[str, object]) -> None:
        answer = person.client.post(API + route, body)
        self.guideline = answer["guideline"]
        person.item = answer["items"][0]["id"] if answer["items"] else None

    def open(self, person: Annotator) -> None:
        self._ask(person, "next/", {})

    def vote(self, person: Annotator, label: str) -> None:
        details = {"seconds": 2.0, "guideline": self.guideline, "unsure": False, "note": "", "request_id": uuid4().hex}
        self._ask(person, "votes/", {"item": person.item, "labels": [label], **details})

    def label_everything(self, voters: list[Annotator]) -> None:
        self.install.json("create", "voted", *CREATE)
        self.install.json("import", "voted", self.setting.voted)
        self.releaser = Visitor(self.install, "voted", "releaser")

    def export(self) -> bytes:
        page = self.releaser.run_job(self.releaser.base + "releases/", b"")
        assert self.releaser.url.endswith("/releases/1/"), page
        return self._client_of(self.releaser).send("GET", "/p/voted/releases/1/download/")

    def count_votes(self, exported: bytes) -> int:
        with ZipFile(io.BytesIO(exported)) as archive:
            files = [name for name in archive.namelist() if Path(name).name == "votes.jsonl"]
            return sum(archive.read(name).count(b"\n") for name in files)
