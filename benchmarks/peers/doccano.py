import io
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4
from zipfile import ZipFile

from benchmarks.peers.client import HOST, Client
from benchmarks.peers.tool import Annotator, Peer, replace_rows
from benchmarks.pipeline import LABELS
from tests.install import until

KIND = "DocumentClassification"
# Seconds between looks at a running job.
POLL = 0.1


class Doccano(Peer):
    name, title = "doccano", "doccano 1.8.4"
    # It does not start with the newest of these three.
    requirements = ("doccano==1.8.4", "numpy<2", "marshmallow<4", "setuptools<80")
    setup = (
        "Its own gunicorn application, number of workers and task queue, on SQLite. It has no routing, so everyone "
        "labels the same comments, and nobody marks one as done. Its export reads every comment once for each "
        "member, so only the owner and the three voters are left in the project for that."
    )
    text_selector, keys = ".v-card__text.highlight", ("1", "ArrowRight")

    def start(self) -> None:
        home = self.setting.scratch
        self.env |= {
            "DOCCANO_HOME": str(home),
            "MEDIA_ROOT": str(home / "media"),
            "DATABASE_URL": f"sqlite:///{home / 'db.sqlite3'}",
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "STANDALONE": "True",
        }
        self.run("doccano", "init")
        self.run("doccano", "createuser", "--username", "owner", f"--password={self.password}")
        # `doccano webserver` is this, but listens on every interface.
        backend, workers = next(self.venv.glob("lib/*/site-packages/backend")), 2 * (os.cpu_count() or 1) + 1
        options = ["--bind", f"{HOST}:{self.port}", "--workers", workers, "--chdir", backend]
        server = self.launch("gunicorn", *options, "config.wsgi")
        self.launch("doccano", "task")
        self.wait_for(server, "/")
        # A worker loads most of its code at its first request, which should not fall in a measurement.
        with ThreadPoolExecutor(2 * workers) as pool:
            list(pool.map(lambda _: self.client().send("GET", "/"), range(10 * workers)))
        until(lambda: b" ready." in self.processes.log.read_bytes(), self.setting.limit)
        self._create_project()
        rows = (json.dumps({"text": text, "label": []}, ensure_ascii=False) + "\n" for text in self.setting.texts())
        self.file = "".join(rows).encode()

    def _create_project(self) -> None:
        self.owner = self._sign_in("owner")
        kind = {"project_type": KIND, "resourcetype": "TextClassificationProject", "single_class_classification": True}
        project = self.owner.post("/v1/projects", {"name": "bench", "description": "bench"} | kind)["id"]
        self.api, self.labelling_path = f"/v1/projects/{project}", f"/projects/{project}/text-classification?page=1"
        self.labels = {
            label: self.owner.post(f"{self.api}/category-types", {"text": label, "suffix_key": str(key)})["id"]
            for key, label in enumerate(LABELS, 1)
        }
        self.role = next(role["id"] for role in self.owner.get("/v1/roles") if role["name"] == "annotator")

    def _sign_in(self, name: str) -> Client:
        client = self.client()
        client.post("/v1/auth/login/", {"username": name, "password": self.password})
        return client

    def _run_task(self, route: str, body: dict[str, object]) -> str:
        task = self.owner.post(f"{self.api}/{route}", body)["task_id"]
        while not (status := self.owner.get(f"/v1/tasks/status/{task}"))["ready"]:
            time.sleep(POLL)
        if status["error"]:
            raise RuntimeError(status["error"])
        return task

    def import_comments(self) -> None:
        upload = self.owner.upload("/v1/fp/process/", "filepond", "comments.jsonl", self.file, beside="{}").decode()
        columns = {"column_data": "text", "column_label": "label", "encoding": "utf_8"}
        self._run_task("upload", {"uploadIds": [upload], "task": KIND, "format": "JSONL", **columns})

    def count_comments(self) -> int:
        return self.owner.get(f"{self.api}/examples?limit=1")["count"]

    def join(self, name: str) -> Annotator:
        account = {"username": name, "password1": self.password, "password2": self.password}
        user = self.owner.post("/v1/users/create", account)["id"]
        self.owner.post(f"{self.api}/members", {"user": user, "role": self.role})
        return Annotator(name, self._sign_in(name))

    def open(self, person: Annotator) -> None:
        query = f"limit=1&offset={person.position}&q=&confirmed=&ordering="
        found = person.client.get(f"{self.api}/examples?{query}")["results"]
        person.item = found[0]["id"] if found else None
        if found:
            person.client.get(f"{self.api}/examples/{person.item}/categories")

    def vote(self, person: Annotator, label: str) -> None:
        categories = f"{self.api}/examples/{person.item}/categories"
        person.client.post(categories, {"label": self.labels[label]})
        person.position += 1
        person.client.get(categories)
        self.open(person)

    def label_everything(self, voters: list[Annotator]) -> None:
        users = [voter.client.get("/v1/me")["id"] for voter in voters]
        staying = {*users, self.owner.get("/v1/me")["id"]}
        leaving = [(each["id"],) for each in self.owner.get(f"{self.api}/members") if each["user"] not in staying]
        with self.database("db.sqlite3") as database:
            database.executemany("DELETE FROM projects_member WHERE id = ?", leaving)
            examples = [pk for (pk,) in database.execute("SELECT id FROM examples_example ORDER BY id")]
            votes = self.setting.votes()
            rows = ((examples[at], users[voter], self.labels[label], uuid4().hex) for at, voter, label in votes)
            replace_rows(database, "labels_category", ["example_id", "user_id", "label_id", "uuid"], rows)

    def export(self) -> bytes:
        task = self._run_task("download", {"format": "JSONL", "exportApproved": False})
        return self.owner.send("GET", f"{self.api}/download?taskId={task}")

    def count_votes(self, exported: bytes) -> int:
        with ZipFile(io.BytesIO(exported)) as archive:
            lines = (line for name in archive.namelist() for line in archive.read(name).splitlines())
            return sum(len(json.loads(line)["label"]) for line in lines)
