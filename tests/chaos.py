"""Twenty annotators label while one part after another fails. benchmarks/chaos.py runs the longer version."""

import itertools
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from tests import services
from tests.install import Install, until

ANNOTATORS = 20
SETUP = """
import json, sys
from mandram.startup import start_django
start_django()
from annotation.labellers import record_consent
from annotation.schemes import create_project
from annotation.taxonomy import presets
from corpus.accounts import add_member, issue_token
from corpus.models import Project
project = create_project("study", presets()["homotransphobia"])
Project.objects.update(daily_limit=10**6)
members = [add_member(project, f"person{number}", "annotator") for number in range(int(sys.argv[1]))]
[record_consent(member.pk) for member in members]
print(json.dumps([issue_token(member.user, "chaos") for member in members]))
"""


class Annotator(threading.Thread):
    """Does as static/outbox.js does: sends one vote until it is answered, and drops it only on a 400 or 409."""

    def __init__(self, port, token, pause):
        super().__init__(daemon=True)
        self.port, self.token, self.pause = port, token, pause
        self.acknowledged, self.dropped, self.failures = [], [], Counter()
        self.finish = threading.Event()

    def send(self, route, body):
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        while True:
            connection = HTTPConnection("127.0.0.1", self.port, timeout=20)
            try:
                connection.request("POST", f"/api/v1/projects/study/{route}/", json.dumps(body).encode(), headers)
                response = connection.getresponse()
                if response.status in (200, 400, 409):
                    return response.status, json.load(response)
                self.failures[str(response.status)] += 1
            except OSError, HTTPException:
                self.failures["no answer"] += 1
            finally:
                connection.close()
            time.sleep(0.5)

    def run(self):
        items = []
        while not self.finish.wait(self.pause):
            if items:
                request = f"{self.name}-{len(self.acknowledged)}-{len(self.dropped)}"
                vote = {"item": items[0]["id"], "labels": ["hope-speech"], "request_id": request}
                status, answer = self.send("votes", vote)
                (self.acknowledged if status == 200 else self.dropped).append(request)
            else:
                _, answer = self.send("next", {})
            items = answer.get("items", [])


@contextmanager
def small_disk(megabytes):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


class Chaos:
    def __init__(self, install, disk, postgres, redis, pause):
        self.install, self.disk, self.postgres, self.redis = install, disk, postgres, redis
        self.files, self.imports = itertools.count(), []
        command = [sys.executable, "-c", SETUP, str(ANNOTATORS)]
        tokens = json.loads(subprocess.check_output(command, env=install.env))
        self.people = [Annotator(install.port, token, pause) for token in tokens]

    def votes(self):
        return sum(len(person.acknowledged) for person in self.people)

    def everyone_labels(self):
        """Waits until each annotator has had one more vote acknowledged."""
        before = [len(person.acknowledged) for person in self.people]
        until(lambda: all(len(each.acknowledged) > was for each, was in zip(self.people, before, strict=True)), 90)

    def everyone_is_turned_away(self):
        before = [person.failures.total() for person in self.people]
        until(lambda: all(each.failures.total() > was for each, was in zip(self.people, before, strict=True)), 90)

    def start_import(self, rows):
        number = next(self.files)
        path = self.install.log.with_name(f"comments{number}.txt")
        path.write_text("\n".join(f"this is comment {at} of file {number}" for at in range(rows)))
        self.imports.append(self.install.start("import", "study", path))
        until(lambda: len(self.install.query("SELECT id FROM corpus_job WHERE kind = 'import'")) > number)

    def jobs(self):
        return self.install.query("SELECT state, error, attempt FROM corpus_job ORDER BY id")

    def jobs_end(self):
        until(lambda: {state for state, *_ in self.jobs()} <= {"done", "failed"}, 180)

    def child(self, word):
        """The oldest process with this word in its command that `serve` has started."""
        for pid in services.descendants(self.install.server.pid):
            if f" {word} " in subprocess.run(["ps", "-o", "args=", str(pid)], capture_output=True, text=True).stdout:
                return pid
        raise LookupError(word)

    def kill_web_server(self):
        # Only its first process, which leaves the others with nobody to stop them.
        left = services.descendants(first := self.child("granian"))
        services.kill_outright(first)
        until(lambda: not set(left) & set(self._living()))

    def _living(self):
        listed = subprocess.check_output(["ps", "-A", "-o", "pid=,stat="], text=True).splitlines()
        return [int(pid) for pid, state in map(str.split, listed) if "Z" not in state]

    def kill_worker(self):
        services.kill_outright(self.child("celery"))

    def kill_redis(self):
        self.redis.kill()
        self.start_import(10)
        self.everyone_labels()
        self.redis.start()

    def kill_postgres(self):
        self.postgres.kill()
        self.everyone_is_turned_away()
        self.postgres.start()

    def fill_disk(self, seconds=0):
        with (self.disk / "ballast").open("wb", buffering=0) as ballast:

            def top_up():
                with suppress(OSError):
                    while ballast.write(bytes(2**20)):
                        pass

            # A database has some room inside its files, and uses that up first.
            failed, end = sum(person.failures.total() for person in self.people), time.monotonic() + seconds
            until(lambda: top_up() or sum(each.failures.total() for each in self.people) > failed + ANNOTATORS, 120)
            until(lambda: top_up() or time.monotonic() > end, seconds + 60)
        (self.disk / "ballast").unlink()
        # PostgreSQL stops if it cannot write its log. Starting it again is its own supervisor's work.
        if self.postgres:
            until(self.postgres._answers)

    def check(self):
        self.jobs_end()
        for person in self.people:
            person.finish.set()
        until(lambda: not any(person.is_alive() for person in self.people))
        query = self.install.query
        acknowledged = sorted(request for person in self.people for request in person.acknowledged)
        assert sorted(request for (request,) in query("SELECT request_id FROM annotation_vote")) == acknowledged
        assert [request for person in self.people for request in person.dropped] == []
        slots = """
            SELECT DISTINCT t.open_slots
                + (SELECT COUNT(*) FROM annotation_vote v WHERE v.task_id = t.id AND v.standing = 'counted')
                + (SELECT COUNT(*) FROM annotation_assignment a WHERE a.task_id = t.id AND a.state = 'leased')
            FROM annotation_task t
        """
        assert query(slots) == [(3,)]
        assert all(error for state, error, _ in self.jobs() if state == "failed")
        until(lambda: not query("SELECT id FROM corpus_batch WHERE NOT stored"), 120)
        [(comments, distinct)] = query("SELECT COUNT(*), COUNT(DISTINCT text) FROM corpus_comment")
        assert [(comments,)] == [(distinct,)] == query("SELECT COUNT(*) FROM annotation_task")
        assert self.install.server.poll() is None
        assert "this is comment" not in self.install.log.read_text()


@contextmanager
def under_load(folder, on_services, disk=None, comments=3000, pause=0.5):
    """A server with its annotators at work. With a `disk`, the home and the database are on it."""
    with ExitStack() as stack:
        postgres = stack.enter_context(services.postgres(disk)) if on_services else None
        redis = stack.enter_context(services.redis()) if on_services else None
        addresses = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url} if on_services else {}
        install = stack.enter_context(Install((disk or folder) / "home", **addresses))
        install.log = folder / "server.log"
        chaos = Chaos(install, disk, postgres, redis, pause)
        chaos.start_import(comments)
        install.serve()
        chaos.jobs_end()
        for person in chaos.people:
            person.start()
            stack.callback(person.finish.set)
        chaos.everyone_labels()
        yield chaos
