import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from tests.install import Install, until

ROOT = Path(__file__).parents[2]


def test_the_wheel_has_every_file_and_serves_outside_the_checkout(tmp_path, migrated):
    def run(*command):
        subprocess.run(command, check=True, cwd=ROOT, capture_output=True)

    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    # Lends the dependencies. A folder named in a .pth file has its own .pth files ignored, so the checkout stays out.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    apps = ("mandram", "corpus", "annotation", "adjudication", "releases", "baselines")
    places = dict.fromkeys(apps, packages) | dict.fromkeys(("templates", "static"), packages / "mandram")
    sources = [path for name in places for path in (ROOT / name).rglob("*.*") if path.suffix != ".pyc"]
    names = [path.relative_to(ROOT) for path in sources]
    assert [name for name in names if not (places[name.parts[0]] / name).exists()] == []

    with Install(tmp_path / "home", program=[tmp_path / "venv/bin/mandram"], template=migrated) as install:
        assert install.serve("--no-worker", "--processes", 1)
        status, page = install.get("/login/")
        assert (status, b"Sign in" in page) == (200, True)
        files = [*re.findall(r'"(/static/[^"]+)"', page.decode()), "/static/label.js", "/static/outbox.js"]
        assert len(files) > 4
        assert {install.get(file)[0] for file in files} == {200}
        install.json("create", "study", "--labels", "a,b", "--languages", "en,ta-en")
        (tmp_path / "comments.txt").write_text("romba nalla irukku nanba, call 9840054321")
        install.json("import", "study", "comments.txt")
        assert [(each["text"][-7:], each["language"]) for each in install.comments("study")] == [("[PHONE]", "ta-en")]


@pytest.mark.services_only
@pytest.mark.long
def test_the_compose_files_commands_and_health_checks_run_natively(install):
    text = (ROOT / "docker-compose.yml").read_text()
    services = yaml.safe_load(text)["services"]
    assert [name for name, each in services.items() if each["healthcheck"] and each["volumes"]] == [
        *("web", "worker", "postgres", "redis")
    ]
    assert set(re.findall(r"\$\{POSTGRES_PASSWORD(..)", text)) == {":?"}

    def native(command):
        return [word.replace("8000", str(install.port)).replace("0.0.0.0", "127.0.0.1") for word in command]

    def healthy(name):
        _, program, *arguments = native(services[name]["healthcheck"]["test"])
        command = [*(install.program if program == "mandram" else [sys.executable]), *arguments]
        return subprocess.run(command, env=install.env, capture_output=True).returncode == 0

    for name in ("web", "worker"):
        assert not healthy(name)
        install.start(*native(services[name]["command"])[1:])
        until(lambda name=name: healthy(name))
