import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from corpus.errors import Refused
from mandram import startup
from tests.install import Install, until
from tests.study import table


@pytest.mark.sqlite_only
def test_the_pipeline_through_commands_with_no_worker(install, tmp_path):
    rows = [
        [f"c{at}", f"{'sweet' if at % 2 else 'bitter'} {'x' * at}", *["yes" if at % 2 else "no"] * 3]
        for at in range(1, 21)
    ]
    (tmp_path / "votes.csv").write_text(table(["id", "said", "p", "q", "r"], *rows))
    assert install.json("create", "My Study", "--labels", "yes,no")["project"] == "my-study"
    report = install.json("import", "My Study", "votes.csv", "--text", "said", "--votes", "p,q,r")
    assert [report[count] for count in ("read", "imported", "repeated", "skipped", "rejected", "held")] == [
        20,
        20,
        0,
        0,
        0,
        0,
    ]
    expected = {"id": "1", "source_id": "c1", "parent_id": None, "text": "sweet x", "language": "all", "held": False}
    assert install.comments("my-study")[0].items() >= expected.items()
    [row] = install.json("agreement", "my-study")["results"]
    assert [row[field] for field in ("language", "level", "alpha", "low", "high", "items")] == ["all", "2", 1, 1, 1, 20]
    assert install.json("release", "my-study", "--out", "out").items() >= {"version": 1, "items": 20}.items()
    first = json.loads((tmp_path / "out/data.jsonl").read_text().splitlines()[0])
    assert list(first)[:7] == ["id", "text", "language", "group", "fold", "split", "label_2"]
    install.json("release", "my-study", "--out", "again", "--version", 1)
    assert (tmp_path / "again/manifest.json").read_bytes() == (tmp_path / "out/manifest.json").read_bytes()
    assert install.json("baseline", "my-study")["results"][1].items() >= {"model": "default", "macro_f1": 1}.items()


@pytest.mark.sqlite_only
def test_bad_input_gets_one_plain_sentence(install, tmp_path):
    (tmp_path / "odd.csv").write_text(table(["text", "label"], ["hello there", "maybe"]))
    install.json("create", "study", "--labels", "yes,no", "--languages", "en")
    for command, cause in {
        "create study --labels a,b": "already exists",
        "create other --taxonomy missing": "neither a file nor a preset",
        "create other --labels a,b --annotators 2": "3 to 25 annotators",
        "import nowhere odd.csv": "the projects are study",
        "import study absent.csv": "does not exist",
        "import study odd.csv": "“maybe”",
        "import study odd.csv --text body": "the columns are text, label",
        "import study odd.csv --language ta": "not one of this project's languages",
        "import study odd.csv --map maybe=perhaps": "the labels are yes, no",
        "token nobody": "no account called nobody",
        "release study --out odd.csv/x": "not a folder",
        "baseline study": "no release",
    }.items():
        result = install.run(*command.split(), "--json")
        assert (result.returncode != 0, result.stdout) == (True, ""), command
        assert cause in result.stderr.splitlines()[-1] and "Traceback" not in result.stderr, result.stderr
    assert list((install.home / "staging").iterdir()) == []


@pytest.mark.sqlite_only
def test_two_installations_have_their_own_private_secrets(install, migrated):
    install.json("create", "study", "--labels", "a,b")
    homes = [migrated.home, install.home]
    assert len({(home / name).read_text() for home in homes for name in ("secret.key", "hash.key")}) == 4
    assert [path.name for path in [homes[0], *homes[0].iterdir()] if path.stat().st_mode & 0o077] == []


def test_help_and_the_web_process_load_nothing_heavy(tmp_path):
    def loaded(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], env=Install(tmp_path).env, text=True).split())

    assert "django" not in loaded("mandram.cli")
    assert loaded("mandram.wsgi") & {"pandas", "sklearn", "scipy", "nltk"} == set()


def processes():
    """Each living process's parent."""
    rows = map(str.split, subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True).splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if "Z" not in state}


@pytest.mark.sqlite_only
def test_a_connection_is_kept_after_a_request_whose_body_is_not_needed(install):
    install.json("create", "study", "--labels", "a,b")
    api = install.annotator("study", "anbu")
    install.serve("--no-worker", "--processes", 1)
    for _ in range(3):
        api.connection.putrequest("POST", api.base + "consent/")
        for header in (api.headers | {"Content-Length": 2}).items():
            api.connection.putheader(*header)
        api.connection.endheaders()
        time.sleep(0.2)
        api.connection.send(b"{}")
        assert json.loads(api.connection.getresponse().read()) == {"consented": True}
    api.close()


@pytest.mark.sqlite_only
def test_ctrl_c_stops_everything(install):
    install.serve()
    assert install.get("/healthz") == (200, b"ok\n")
    busy = install.run("serve", "--port", install.port)
    assert "address already in use" in busy.stderr
    until(lambda: install.query("SELECT 1 FROM corpus_worker"))
    family = {install.server.pid}
    for _ in range(3):
        family |= {pid for pid, parent in processes().items() if parent in family}
    assert len(family) > 4
    os.killpg(install.server.pid, signal.SIGINT)
    assert install.server.wait(30) == 0

    until(lambda: not family & processes().keys())
    socket.create_server(("127.0.0.1", install.port)).close()
    assert install.log.read_text().split("/join/")[1].split()[1:] == []
    assert install.run("worker", "--check").returncode == 1


@pytest.mark.parametrize(
    ("variable", "value", "extra"),
    [("DATABASE_URL", "postgresql:///study", "postgres"), ("MANDRAM_OIDC_ISSUER", "https://login.invalid", "oidc")],
)
def test_a_setting_that_needs_a_missing_extra_is_refused_at_the_start(monkeypatch, variable, value, extra):
    monkeypatch.setenv(variable, value)
    monkeypatch.setattr(startup, "find_spec", lambda module: None)
    with pytest.raises(Refused, match=rf"needs an extra.*\[{extra}\]"):
        startup.load_django()
