import json
from uuid import uuid4

from benchmarks.peers.client import HOST, RequestFailed
from benchmarks.peers.tool import VOTES_EACH, Annotator, Peer, replace_rows
from benchmarks.pipeline import LABELS

CHOICES = "".join(f'<Choice value="{label}"/>' for label in LABELS)
TEMPLATE = f'<View><Text name="text" value="$text"/><Choices name="label" toName="text">{CHOICES}</Choices></View>'
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


def result(label: str) -> list[dict[str, object]]:
    return [{"type": "choices", "from_name": "label", "to_name": "text", "value": {"choices": [label]}}]


class LabelStudio(Peer):
    name, title = "label-studio", "Label Studio 1.23.2"
    requirements = ("label-studio==1.23.2",)
    setup = "`label-studio start` on SQLite, with three annotations a task, in the Label All Tasks stream."
    text_selector, keys = ".lsf-htx-richtext", ("1", "Control+Enter")
    local_storage = {"dm:labelstream:mode": "all"}

    def start(self) -> None:
        self.env |= QUIET | {"LABEL_STUDIO_BASE_DATA_DIR": str(self.setting.scratch)}
        server = self.launch("label-studio", "start", "--no-browser", "--internal-host", HOST, "--port", self.port)
        self.wait_for(server, "/health")
        self.owner = self.join("owner").client
        project = {"title": "bench", "label_config": TEMPLATE, "maximum_annotations": VOTES_EACH}
        self.project = self.owner.post("/api/projects/", project)["id"]
        self.labelling_path = f"/projects/{self.project}/data?labeling=1"
        self.file = json.dumps([{"text": text} for text in self.setting.texts()], ensure_ascii=False).encode()

    def import_comments(self) -> None:
        self.owner.upload(f"/api/projects/{self.project}/import", "file", "comments.json", self.file)

    def count_comments(self) -> int:
        return self.owner.get(f"/api/projects/{self.project}/")["task_number"]

    def join(self, name: str) -> Annotator:
        client = self.client()
        client.send("GET", "/user/signup/")
        form = {"email": f"{name}@example.com", "password": self.password, "how_find_us": "Other"}
        client.submit("/user/signup/", form)
        return Annotator(name, client)

    def open(self, person: Annotator) -> None:
        try:
            # With no filter or selection, which would switch to a queue that does not route.
            task = person.client.post(f"/api/dm/actions?id=next_task&project={self.project}", {"project": self.project})
        except RequestFailed as failure:
            if failure.status != 404:
                raise
            task = {"id": None}
        person.item = task["id"]

    def vote(self, person: Annotator, label: str) -> None:
        annotation = {"result": result(label), "project": self.project, "draft_id": 0, "lead_time": 2.0}
        person.client.post(f"/api/tasks/{person.item}/annotations?project={self.project}", annotation)
        self.open(person)

    def settle(self, person: Annotator) -> None:
        person.client.send("GET", f"/api/label_links?project={self.project}&expand=label")

    def label_everything(self, voters: list[Annotator]) -> None:
        users = [voter.client.get("/api/current-user/whoami")["id"] for voter in voters]
        results = {label: json.dumps(result(label)) for label in LABELS}
        with self.database("label_studio.sqlite3") as database:
            tasks = [pk for (pk,) in database.execute("SELECT id FROM task ORDER BY id")]
            rows = ((tasks[at], users[voter], results[label], uuid4().hex) for at, voter, label in self.setting.votes())
            replace_rows(database, "task_completion", ["task_id", "completed_by_id", "result", "unique_id"], rows)
            database.execute("UPDATE task SET is_labeled = 1, total_annotations = ?", [VOTES_EACH])

    def export(self) -> bytes:
        return self.owner.send("GET", f"/api/projects/{self.project}/export?exportType=JSON")

    def count_votes(self, exported: bytes) -> int:
        return sum(len(task["annotations"]) for task in json.loads(exported))
