"""A real installation, driven from outside through its command and its port."""

import json
import os
import re
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

import psycopg
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

OWN_VARIABLES = ("DJANGO_SETTINGS_MODULE", "MANDRAM_TRAINERS")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=150):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.05)
    return value


class Install:
    def __init__(self, home, postgres="", redis="", program=(sys.executable, "-m", "mandram"), template=None, **env):
        self.home, self.postgres, self.program, self.template = home, postgres, list(program), template
        self.env = {name: value for name, value in os.environ.items() if name not in OWN_VARIABLES}
        self.env |= {"MANDRAM_HOME": str(home), "REDIS_URL": redis, "DATABASE_URL": ""} | env
        self.log = home.with_name(home.name + ".log")
        self.started = []
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        if self.postgres:
            self.database = f"mandram_test_{secrets.token_hex(6)}"
            like = self.template.database if self.template else "DEFAULT"
            self._administer(f"CREATE DATABASE {self.database} TEMPLATE {like}")
            self.env["DATABASE_URL"] = urlsplit(self.postgres)._replace(path=f"/{self.database}").geturl()
        elif self.template:
            self.home.mkdir(0o700)
            shutil.copy(self.template.home / "mandram.sqlite3", self.home)
        return self

    def __exit__(self, *_):
        for process in self.started:
            self.stop(process)
        if self.postgres:
            self._administer(f"DROP DATABASE {self.database} WITH (FORCE)")

    def _administer(self, statement):
        with psycopg.connect(self.postgres, autocommit=True) as connection:
            connection.execute(statement)

    def query(self, sql):
        database = (
            psycopg.connect(self.env["DATABASE_URL"], autocommit=True)
            if self.env["DATABASE_URL"]
            else sqlite3.connect(self.home / "mandram.sqlite3", timeout=60, isolation_level=None)
        )
        with closing(database):
            return database.execute(sql).fetchall()

    def run(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.env, cwd=self.home.parent, capture_output=True, text=True, timeout=1800)

    def json(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def comments(self, project):
        return [json.loads(line) for line in self.run("comments", project).stdout.splitlines()]

    def start(self, *arguments):
        with self.log.open("ab") as log:
            command = [*self.program, *map(str, arguments)]
            options = {"env": self.env, "cwd": self.home.parent, "stdout": log, "stderr": log}
            self.started.append(subprocess.Popen(command, start_new_session=True, **options))
        return self.started[-1]

    def stop(self, process):
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        self.kill(process)

    def kill(self, process):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def serve(self, *options, command="serve"):
        """Returns the one-time link that it printed, if it printed one."""
        before = len(self.log.read_text()) if self.log.exists() else 0
        self.server = self.start(command, "--port", self.port, *options)
        until(lambda: "is running" in self.log.read_text()[before:] or self.server.poll() is not None)
        assert self.server.poll() is None, self.log.read_text()
        link = re.search(r"http://\S+/(join|demo)/\S+", self.log.read_text()[before:])
        return link and link[0]

    def get(self, path):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()

    def annotator(self, project, alias):
        self.json("invite", project, alias, "--role", "annotator")
        return Api(self.port, project, self.json("token", alias)["token"])


class Api:
    def __init__(self, port, project, token):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=90)
        self.base = f"/api/v1/projects/{project}/"
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}

    def post(self, route, **body):
        self.connection.request("POST", f"{self.base}{route}/", json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        answer = response.read()
        assert response.status == 200, (response.status, answer)
        return json.loads(answer)

    def close(self):
        self.connection.close()


class Visitor:
    """A browser's cookies and forms, on any installation's port."""

    def __init__(self):
        self.cookies = SimpleCookie()

    def _ask(self, install, method, path, body=None, **headers):
        headers["Cookie"] = "; ".join(f"{name}={each.value}" for name, each in self.cookies.items())
        with closing(HTTPConnection("127.0.0.1", install.port, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            for cookie in response.headers.get_all("Set-Cookie", []):
                self.cookies.load(cookie)
            return response.status, response.headers["Location"], response.read().decode()

    def get(self, install, path):
        status, _, page = self._ask(install, "GET", path)
        assert status == 200, (status, page)
        return page

    def post(self, install, path, files=None, **form):
        """Returns where it was sent on to."""
        if "csrftoken" not in self.cookies:
            self.get(install, path)
        form["csrfmiddlewaretoken"] = self.cookies["csrftoken"].value
        form["files"] = [SimpleUploadedFile(name, text.encode()) for name, text in (files or {}).items()]
        body = encode_multipart(BOUNDARY, form)
        status, location, page = self._ask(install, "POST", path, body, **{"Content-Type": MULTIPART_CONTENT})
        assert status == 302, (status, page)
        return location
