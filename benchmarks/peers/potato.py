import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from benchmarks.peers.client import HOST, RequestFailed
from benchmarks.peers.tool import VOTES_EACH, Annotator, Peer
from benchmarks.pipeline import LABELS

SHOWN = re.compile(rb'<input[^>]*id="instance_id"[^>]*value="([^"]+)"')
SCHEME = {"annotation_type": "radio", "name": "label", "description": "Label", "labels": LABELS}
CONFIG = {
    "annotation_task_name": "bench",
    "task_dir": ".",
    "data_files": ["comments.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "output_annotation_dir": "votes",
    "user_config": {"allow_all_users": True},
    "annotation_schemes": [SCHEME | {"sequential_key_binding": True}],
    "num_annotators_per_item": VOTES_EACH,
    "max_annotations_per_user": -1,
}


class Potato(Peer):
    name, title = "potato", "Potato 2.12.1"
    requirements = ("potato-annotation==2.12.1",)
    setup = (
        "`potato start` on its own files, with three annotators an item. Tuned with `max_annotations_per_user: -1`, "
        "or the first three people would be given every comment. Its import is its start, which reads the file into "
        "memory, and its export is written to the server's disk and not downloaded."
    )
    text_selector, keys, labelling_path = "#text-content", ("1", "ArrowRight"), "/annotate"

    def start(self) -> None:
        with (self.setting.scratch / "comments.jsonl").open("w", encoding="utf-8") as file:
            for at, text in enumerate(self.setting.texts()):
                print(json.dumps({"id": f"c{at}", "text": text}, ensure_ascii=False), file=file)
        # JSON is also YAML.
        (self.setting.scratch / "config.yaml").write_text(json.dumps(CONFIG | {"admin_api_key": self.password}))
        self.as_admin = {"X-API-Key": self.password}

    def import_comments(self) -> None:
        self.wait_for(self.launch("potato", "start", "config.yaml", "--host", HOST, "-p", self.port), "/health")

    def count_comments(self) -> int:
        overview = json.loads(self.client().send("GET", "/admin/api/overview", headers=self.as_admin))
        return overview["overview"]["total_items"]

    def join(self, name: str) -> Annotator:
        client = self.client()
        client.submit("/register", {"action": "signup", "email": name, "pass": self.password})
        return Annotator(name, client)

    def open(self, person: Annotator) -> None:
        shown = SHOWN.search(person.client.send("GET", "/annotate"))
        person.item = shown and shown[1].decode()

    def vote(self, person: Annotator, label: str) -> None:
        item = {"instance_id": person.item}
        answers = {"annotations": {f"label:{label}": label}, "span_annotations": []}
        if person.client.post("/updateinstance", item | answers).get("status") == "error":
            raise RequestFailed(200, "POST /updateinstance, with an error inside")
        person.client.post("/annotate", item | {"action": "next_instance"}, {"X-Potato-Navigation": "1"})
        self.open(person)

    def settle(self, person: Annotator) -> None:
        client, item = person.client, {"instance_id": person.item}
        client.post("/api/track_interactions", item | {"events": [], "focus_time": {}})
        change = {"schema_name": "label", "label_name": LABELS[0], "action": "select"}
        client.post("/api/track_annotation_change", item | change)
        # The page asks, though that feature is off.
        with suppress(RequestFailed):
            client.send("GET", "/pocket/api/routing")
        repeats = {"schemas": 1, "colors": 2, f"spans/{person.item}": 2, f"keyword_highlights/{person.item}": 3}
        for route, times in repeats.items():
            for _ in range(times):
                client.send("GET", f"/api/{route}")

    def label_everything(self, voters: list[Annotator]) -> None:
        """Its export reads each person's file, not the server's memory."""
        folder = self.setting.scratch / "votes"
        files = [folder / voter.name / "user_state.json" for voter in voters]
        states = [json.loads(file.read_bytes()) | {"instance_id_to_label_to_value": {}} for file in files]
        for at, voter, label in self.setting.votes():
            states[voter]["instance_id_to_label_to_value"][f"c{at}"] = [[{"schema": "label", "name": label}, label]]
        for other in set(folder.glob("*/user_state.json")) - set(files):
            shutil.rmtree(other.parent)
        for file, state in zip(files, states, strict=True):
            file.write_text(json.dumps(state))

    def export(self) -> bytes:
        written = self.client().post("/admin/api/export", {"format": "jsonl"}, self.as_admin)["files_written"]
        return Path(self.setting.scratch, written[0]).read_bytes()

    def count_votes(self, exported: bytes) -> int:
        return sum(bool(json.loads(line).get("labels")) for line in exported.splitlines())
