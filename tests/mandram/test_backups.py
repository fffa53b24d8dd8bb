import io
import json
import math
import shutil
import subprocess
import sys
import threading
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from django.conf import settings
from django.db import connection, models
from django.test.utils import isolate_apps

from adjudication import sessions
from annotation.labellers import change_member, leave_project
from annotation.models import Labeller
from annotation.queueing import hold_comment
from corpus import ledger
from corpus.accounts import issue_token, revoke_tokens
from corpus.errors import Refused
from corpus.jobs import finish_job
from corpus.models import Job
from mandram import curation
from mandram.backup.archive import Backup, writing
from mandram.backup.replaying import Replay
from mandram.backup.saving import write_backup
from mandram.backup.tables import dump_table, load_table
from releases.sharing import accept_terms, issue_share, revoke_share
from tests.install import Install, until
from tests.mandram.test_homes import VERSIONS, unpack_home
from tests.study import HD, HOPE, NONE, scrape, table

KEPT = VERSIONS[-1] / "backup.zip"
SECRET = "my zanzibar marmalade confession tonight"
THREAD = scrape(
    ("t", "Oriel Vantry", SECRET),
    ("u", "Quillon Marsh", "ask Tamsin Orlow about it"),
    ("v", "Quillon Marsh", "N works at the Brindlewick mill"),
    ("w.1", "", "I think peregrin ashdown is right"),
    ("x", "", "nothing to hide"),
)


def back_up(progress=lambda *_: None):
    write_backup(file := io.BytesIO(), {"hash.key": settings.HASH_KEY, "secret.key": settings.SECRET_KEY}, progress)
    return file.getvalue()


def rows_in(content, table):
    names, *chunks = map(json.loads, Backup(io.BytesIO(content)).open("tables", table))
    return [dict(zip(names, row, strict=True)) for chunk in chunks for row in chunk]


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


def refusal(install, *arguments):
    result = install.run(*arguments)
    assert (result.returncode, result.stdout, "Traceback" in result.stderr) == (1, "", False), result.stderr
    return result.stderr.splitlines()[-1]


@pytest.mark.sqlite_only
def test_what_was_erased_or_masked_since_a_backup_stays_so(study, tmp_path):
    study.load(THREAD)
    for person, vote in zip(study.annotators(), [HD, HOPE, HOPE], strict=True):
        person.label_all(lambda text, vote=vote: vote if "mill" in text else NONE)
    sessions.decide(study.session(), 0, study.owner.member, [HOPE], "Brindlewick is where TAMSIN ORLOW is")
    study.freeze()
    study.start_import("text\nstill unscrubbed 9840054321")
    (tmp_path / "old.zip").write_bytes(back_up())
    study.finish_jobs()

    later = scrape(("w", "Peregrin Ashdown", "hello"), ("y", "", "short quixlet"), ("z", "Ysolde Fenn", "hers"))
    study.load(later)
    curation.mask_name(study.project, "tamsin orlow")
    curation.mask_span(study.comment("mill"), "Brindlewick", "[ADDRESS]")
    curation.erase(study.project, curation.plan_erasure(study.project, origin_ids=["t", "y"], names=["Ysolde Fenn"]))

    # On SQLite whichever database made the backup. Only the ledger has outlived the old machine.
    with Install(tmp_path / "new") as new:
        shutil.copytree(settings.HOME / "ledger", new.home / "ledger")
        done = new.json("restore", "old.zip")
        assert (done["erased_again"], done["masked_again"]) == (1, 3)
        words = [b"zanzibar", b"tamsin", b"brindlewick", b"peregrin", b"quixlet", b"ysolde", b"unscrubbed"]
        assert [word for word in words if word in stored_bytes(new.home)] == []
        assert new.query("SELECT reason FROM adjudication_decision") == [("[ADDRESS] is where [NAME] is",)]
        [(error,)] = new.query("SELECT error FROM corpus_job WHERE state <> 'done'")
        assert "Import the files again" in error

        more = scrape(("z2", "Ysolde Fenn", "hers too"), ("z3", "", "where is tamsin orlow"))
        (tmp_path / "again.json").write_text(THREAD + later + more)
        new.json("import", "study", "again.json")
        assert [each["text"] for each in new.comments("study")] == [
            *("ask [NAME] about it", "N works at the [ADDRESS] mill", "I think [NAME] is right", "nothing to hide"),
            *("hello", "where is [NAME]"),
        ]


@pytest.mark.services_only
def test_what_was_withdrawn_since_a_backup_stays_so(study, tmp_path):
    study.load(THREAD)
    study.load(table(["text", "label"], ["one", HD], ["two", NONE]))
    study.add("from another file", name="other.csv")
    leaver, deputy = study.person("leaver"), study.person("deputy", "coordinator")
    Labeller.objects.update(background={"community": "yes"})
    share, _ = issue_share(release := study.freeze(), "A lab", 3)
    issue_token(deputy.member.user, "kept")
    revoked = issue_token(study.owner.member.user, "lost")
    (tmp_path / "old.zip").write_bytes(back_up())

    for words in ("mill", "nothing to hide"):
        hold_comment(study.comment(words), "a test")
    curation.clear_comment(study.comment("nothing to hide"))
    curation.exclude_source(study.comment("another file").source, "a private video")
    leave_project(leaver.member)
    change_member(deputy.member, "annotator", [], active=True)
    revoke_tokens(study.owner.member.user)
    for link, name in ((share, "Ada"), (issue_share(release, "Later", 3)[0], "Bo")):
        accept_terms(link, name, f"{name}@example.org", "")
    accept_terms(issue_share(study.freeze(), "Newest", 3)[0], "Cy", "cy@example.org", "")
    revoke_share(share)

    with Install(tmp_path / "new") as new:
        shutil.copytree(settings.HOME / "ledger", new.home / "ledger")
        done = new.json("restore", "old.zip")
        assert (done["withdrawn_again"], done["without_ledger"]) == (6, False)
        assert {each["text"]: each["state"] for each in new.comments("study") if each["state"] != "ready"} == {
            "N works at the Brindlewick mill": "held",
            "from another file": "excluded",
        }
        people = "SELECT alias, role, active, background FROM corpus_member, annotation_labeller WHERE member_id = id"
        assert sorted(new.query(people)) == [
            ("deputy", "annotator", 1, '{"community": "yes"}'),
            ("leaver", "annotator", 0, "{}"),
        ]
        assert new.query("SELECT name FROM corpus_token") == [("kept",)]
        told = "SELECT name, revoked FROM releases_download, releases_share s WHERE share_id = s.id ORDER BY name"
        assert new.query(told) == [("Ada", 1), ("Bo", 1)]
        assert new.query("SELECT actor FROM corpus_event WHERE action = 'download'") == [("cy@example.org",)]
        assert [word for word in (b"private video", revoked.encode()) if word in stored_bytes(new.home)] == []


@pytest.mark.sqlite_only
def test_the_ledger_changes_nothing_that_already_has_it(study):
    study.load(THREAD)
    curation.mask_span(study.comment("mill"), "N", "[NAME]")
    curation.mask_name(study.project, "tamsin orlow")
    curation.erase(study.project, curation.plan_erasure(study.project, names=["Oriel Vantry"]))
    before = list(study.project.comments.values())
    assert len(list(ledger.entries(study.project, ledger.SPAN, ledger.NAME, ledger.ERASURE))) == 3
    assert (Replay(study.project).run().total(), list(study.project.comments.values())) == (0, before)


@pytest.mark.sqlite_only
def test_an_erasure_that_the_ledger_cannot_take_is_refused(study, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    study.load(THREAD)
    monkeypatch.setattr("mandram.storages.os.fsync", full)
    with pytest.raises(Refused, match=r"Nothing was changed.*No space left"):
        curation.erase(study.project, curation.plan_erasure(study.project, origin_ids=["t"]))
    assert (SECRET in study.texts(), list(ledger.entries(study.project, ledger.ERASURE))) == (True, [])


def test_a_backup_sees_one_moment_and_holds_up_neither_votes_nor_an_erasure(study):
    study.load(THREAD)
    person, reading, resume, made = study.person("reader"), threading.Event(), threading.Event(), []

    def pause(*_):
        reading.set()
        resume.wait(60)

    def in_thread(work):
        thread = threading.Thread(target=lambda: (made.append(work()), connection.close()))
        thread.start()
        return thread

    threads = [in_thread(lambda: back_up(pause))]
    try:
        assert reading.wait(60)
        purge = curation.erase(study.project, curation.plan_erasure(study.project, origin_ids=["t"]))
        threads.append(in_thread(lambda: finish_job(purge)))
        until(lambda: "Waiting for a backup" in Job.objects.get(pk=purge.pk).step)
        assert len(person.label_all()) == 4
        assert made == []
    finally:
        resume.set()
        for thread in threads:
            thread.join()
    content, purged = made
    assert purged.state == "done"
    assert rows_in(content, "annotation_vote") == rows_in(content, "annotation_assignment") == []
    assert SECRET in [row["text"] for row in rows_in(content, "corpus_comment")]


@pytest.mark.sqlite_only
def test_a_running_server_can_be_backed_up_but_not_restored_over(install, tmp_path):
    unpack_home(KEPT.parent, install)
    shutil.copy(KEPT, install.home / "first.zip")
    install.serve("--processes", 1, "--no-worker")
    (install.home / "staging/waiting").write_text("unscrubbed")
    assert install.json("backup", "b.zip")["left_out"] == ["first.zip"]
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        others = {name for name in archive.namelist() if not name.startswith(("tables/", "ledger/"))}
    assert others == {"manifest.json", "keys/hash.key", "keys/secret.key", "home/notes/mine.txt"}
    assert (tmp_path / "b.zip").stat().st_mode & 0o777 == 0o600
    assert "Stop every server" in refusal(install, "restore", "b.zip", "--replace")
    assert install.query("SELECT COUNT(*) FROM corpus_event WHERE detail LIKE 'Made a backup%'") == [(2,)]


@pytest.mark.services_only
def test_restoring_over_a_study_sets_it_aside_and_gives_out_no_id_again(install, tmp_path):
    (tmp_path / "one.txt").write_text("a comment from after the backup")
    unpack_home(KEPT.parent, install)
    moved = tmp_path / install.json("restore", KEPT)["set_aside"]
    assert list(install.home.rglob("mandram.sqlite3")) == [moved / "mandram.sqlite3"]
    install.json("import", "study", "one.txt")
    (install.home / "notes/mine.txt").write_text("edited since")
    highest = "SELECT (SELECT MAX(id) FROM corpus_comment), MAX(id) FROM corpus_job"
    [(comment, job)] = install.query(highest)
    assert "not empty" in refusal(install, "restore", KEPT)
    aside = tmp_path / install.json("restore", KEPT, "--replace")["set_aside"]
    assert (aside / "notes/mine.txt").read_text() == "edited since"
    assert len(rows_in((aside / "before.zip").read_bytes(), "corpus_comment")) == 10
    assert install.json("import", "study", "one.txt")["imported"] == 1
    assert install.query("SELECT COUNT(*) FROM corpus_event WHERE detail LIKE 'Restored%'") == [(1,)]
    assert install.query(highest) == [(comment + 1, job + 1)]


@pytest.mark.services_only
@pytest.mark.long
def test_a_backup_of_an_older_schema_is_migrated_and_one_that_fails_changes_nothing(install, tmp_path):
    with Install(tmp_path / "old") as old:
        manage = [sys.executable, "-m", "django"]
        env = old.env | {"DJANGO_SETTINGS_MODULE": "mandram.settings"}
        subprocess.run([*manage, "migrate", "auth", "0001"], env=env, check=True, capture_output=True)
        old.query(
            "INSERT INTO auth_user VALUES (7, '', '2020-01-01 00:00:00', 0, 'kept', '', '', '', 0, 1, '2020-01-01')"
        )
        old.json("backup", "old.zip")
        old.query("INSERT INTO auth_user_groups VALUES (1, 7, 99)")
        old.json("backup", "dangling.zip")
    install.json("restore", "old.zip")
    assert "does not accept" in refusal(install, "restore", "dangling.zip", "--replace")
    assert list(install.home.rglob("*.zip")) == []
    assert install.query("SELECT id, username, (SELECT COUNT(*) FROM annotation_vote) FROM auth_user") == [
        (7, "kept", 0)
    ]


@pytest.mark.sqlite_only
def test_a_ruined_database_and_other_keys_are_kept_aside(install, tmp_path):
    (install.home / "mandram.sqlite3").write_text("ruined " * 1000)
    (install.home / "hash.key").write_text("k" * 40)
    aside = tmp_path / install.json("restore", KEPT, "--replace")["set_aside"]
    assert {path.name: path.read_text()[:6] for path in aside.iterdir()} == {
        "mandram.sqlite3": "ruined",
        "hash.key": "kkkkkk",
    }
    assert (install.home / "hash.key").read_text() == Backup(io.BytesIO(KEPT.read_bytes())).keys["hash.key"]


def forged(manifest, *names):
    with writing(file := io.BytesIO(), {"migrations": []} | manifest) as writer:
        for name in ("keys/hash.key", "keys/secret.key", *names):
            writer.add(name, [b"k" * 40])
    return file.getvalue()


def test_a_cut_or_later_backup_touches_nothing(tmp_path):
    install = Install(tmp_path / "home")
    (tmp_path / "cut.zip").write_bytes(KEPT.read_bytes()[:-100])
    assert "cut short" in refusal(install, "restore", "cut.zip")
    assert not install.home.exists()
    (tmp_path / "later.zip").write_bytes(forged({"migrations": [["corpus", "9999_later"]]}))
    assert "later version" in refusal(install, "restore", "later.zip")
    assert [path.name for path in install.home.rglob("*") if path.is_file() and path.stat().st_size] == []
    assert "exists" in refusal(install, "backup", "cut.zip", "--replace")


def test_no_changed_byte_goes_unnoticed():
    def contents(content):
        backup = Backup(io.BytesIO(content))
        return backup.manifest, [backup.archive.read(name) for name in backup.manifest["checksums"]]

    whole, refused = forged({}, "home/a"), 0
    for at in range(len(whole)):
        try:
            assert contents(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]) == contents(whole)
        except Refused:
            refused += 1
    assert refused > len(whole) / 2
    for name in ("home/../outside", "home//etc/outside"):
        with pytest.raises(Refused, match="damaged"):
            Backup(io.BytesIO(forged({}, name)))


@isolate_apps("corpus")
def test_every_kind_of_field_has_one_form_on_both_databases(transactional_db):
    kinds = [
        (models.BinaryField, b"\0\xff", "AP8="),
        (models.BooleanField, True, True),
        (models.DateTimeField, datetime(2020, 1, 2, 3, 4, 5, 6, UTC), "2020-01-02 03:04:05.000006"),
        (models.DateField, date(2020, 1, 2), "2020-01-02"),
        (models.TimeField, time(3, 4), "03:04:00"),
        (lambda null: models.DecimalField(max_digits=5, decimal_places=2, null=null), Decimal("1.25"), "1.25"),
        (models.JSONField, {"a": [1, None]}, '{"a": [1, null]}'),
        (models.FloatField, -math.inf, "-inf"),
        (models.UUIDField, UUID(int=1), "0" * 31 + "1"),
        (models.DurationField, timedelta(days=1, microseconds=1), 86_400_000_001),
        (models.GenericIPAddressField, "2001:db8::1", "2001:db8::1"),
        (models.BigIntegerField, -(2**63), -(2**63)),
        (models.TextField, "\\N\t\r\n🌈", "\\N\t\r\n🌈"),
    ]
    fields = {f"f{at}": kind(null=True) for at, (kind, _, _) in enumerate(kinds)}
    table = type("Odd", (models.Model,), {"__module__": "corpus.models", **fields})
    with connection.schema_editor() as editor:
        editor.create_model(table)
    try:
        rows = [(1, *(value for _, value, _ in kinds)), (2, *[None] * len(kinds))]
        table.objects.bulk_create(table(*row) for row in rows)
        lines = list(dump_table(table, int))
        assert json.loads(lines[1]) == [[1, *(form for _, _, form in kinds)], [2, *[None] * len(kinds)]]
        table.objects.all().delete()
        load_table(table, iter(lines), int)
        assert list(table.objects.order_by("pk").values_list()) == rows
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(table)
