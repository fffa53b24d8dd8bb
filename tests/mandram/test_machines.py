"""Homes that share a database, a broker, a bucket and their keys, and no disk."""

import json
import re
from contextlib import ExitStack, closing

import pytest
from django.db import OperationalError

from corpus import jobs
from corpus.importing.storing import Store
from tests import services
from tests.corpus.test_jobs import age, state
from tests.install import Api, Install, Visitor, until
from tests.mandram.test_backups import KEPT, refusal
from tests.study import HOPE, scrape

pytestmark = pytest.mark.sqlite_only


def test_two_web_servers_and_two_workers_share_no_disk(tmp_path):
    with ExitStack() as stack:
        database, broker = stack.enter_context(services.postgres()), stack.enter_context(services.redis())
        mock, s3, env = stack.enter_context(services.bucket())
        env |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}

        def machine(name, **more):
            return stack.enter_context(Install(tmp_path / name, **env | more))

        def objects():
            return [each["Key"] for each in s3.list_objects_v2(Bucket="study").get("Contents", [])]

        # The study comes from SQLite and a folder. The first machine gets its keys as files, and the rest from it.
        first = machine("web1")
        first.json("restore", KEPT)
        env["MANDRAM_HASH_KEY_FILE"] = str(first.home / "hash.key")
        env["MANDRAM_SECRET_KEY"] = (first.home / "secret.key").read_text()
        second, importer, other = machine("web2"), machine("importer"), machine("other")
        importer.start("worker", "--queues", "import")
        link = first.json("invite", "study", "chief", "--role", "coordinator")["url"]
        for web in (first, second):
            web.serve("--no-worker", "--processes", 1)
        until(lambda: first.query("SELECT 1 FROM corpus_worker"))

        assert "different hash key" in refusal(machine("lost", MANDRAM_HASH_KEY="k" * 40), "worker")
        assert "different file store" in refusal(machine("apart", MANDRAM_S3_BUCKET=""), "worker")
        assert "Stop every server" in refusal(other, "restore", KEPT, "--replace")

        chief = Visitor()
        chief.post(first, link[link.index("/join/") :], password="a long made-up password")
        files = {"new.json": scrape(("n1", "", "sent to one machine, call 9840054321"), ("n2", "", "and regretted"))}
        upload = chief.post(first, "/p/study/import/", files)
        assert len([name for name in objects() if name.startswith("one/staging/")]) == 2
        assert "call [PHONE]" in chief.get(second, upload)
        chief.post(second, upload, start="")
        until(lambda: not first.query("SELECT 1 FROM corpus_job WHERE state <> 'done'"))
        assert [name for name in objects() if "staging" in name] == []

        for number, web in enumerate([first, second]):
            with closing(Api(web.port, "study", web.json("token", f"study-{number}")["token"])) as api:
                item = api.post("next")["items"][0]
                assert item["text"] == "sent to one machine, call [PHONE]"
                assert api.post("votes", item=item["id"], labels=[HOPE], request_id="r")["standing"] == "counted"

        # No worker takes releases yet, and the job's page says so.
        [(job,)] = first.query(
            "INSERT INTO corpus_job (project_id, kind, params, state, attempt, step, done, total, result, error, "
            "created, heartbeat) SELECT project_id, kind, params, 'queued', 0, '', 0, 0, '{}', '', now(), now() "
            "FROM corpus_job WHERE kind = 'release' RETURNING id"
        )
        assert re.search("no worker", chief.get(second, f"/p/study/jobs/{job}/"), re.I)
        other.start("worker", "--queues", "release,baseline")
        until(lambda: first.query(f"SELECT state FROM corpus_job WHERE id = {job}") == [("done",)])

        # An erasure on one machine outlasts a restore on another.
        second.json("backup", "before.zip")
        chief.post(second, "/p/study/privacy/erase/", origin_id="n2", confirm="")
        ledger = [s3.get_object(Bucket="study", Key=name)["Body"].read() for name in objects() if "erasure" in name]
        assert [len(json.loads(entry)["comments"]) for entry in ledger] == [1, 1]
        for each in (first, second, importer, other):
            each.stop(each.started[-1])
        assert first.json("restore", "before.zip", "--replace")["erased_again"] == 1
        assert [path for each in (second, importer, other) for path in each.home.rglob("*.key")] == []

        mock.kill()
        assert "S3 store cannot be used" in refusal(other, "backup", "after.zip")
        assert list(tmp_path.glob("after*")) + list(tmp_path.glob("*.draft")) == []


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"MANDRAM_SECRET_KEY": "short"}, "at least 32 characters"),
        ({"MANDRAM_HASH_KEY_FILE": "absent.key"}, "No such file or directory: absent.key"),
        ({"MANDRAM_S3_BUCKET": "study", "MANDRAM_S3_ACCESS_KEY": ""}, "needs MANDRAM_S3_ACCESS_KEY"),
    ],
)
def test_a_setting_that_cannot_work_gets_one_sentence(tmp_path, env, message):
    assert message in refusal(Install(tmp_path / "home", **env), "worker", "--check")


def test_a_job_that_no_live_worker_takes_is_shown_and_then_fails(study):
    jobs.note_worker("trainer", ["baseline", "purge"])
    job = study.start_import("text\nwaiting")
    assert "No worker" in study.owner.get(f"jobs/{job.pk}/").text
    age(job, 700)
    jobs.recover_jobs()
    assert (state(job), job.error[:38]) == ("failed", "No worker was running for import jobs.")


def test_an_import_that_loses_the_database_keeps_its_upload_and_starts_again(study, monkeypatch):
    outages, insert = [OperationalError()], Store.insert

    def fail_once(store, comments):
        if outages:
            raise outages.pop()
        insert(store, comments)

    monkeypatch.setattr(Store, "insert", fail_once)
    job = jobs.finish_job(study.start_import("text\nonly once"))
    assert (job.attempt, study.texts()) == (2, ["only once"])
