"""One HTTP client for every tool, so that none pays more than another for the measuring."""

import json
import select
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

HOST = "127.0.0.1"
BOUNDARY = "b0a7c41e9d5f4c62"


class RequestFailed(Exception):
    def __init__(self, status: int, request: str) -> None:
        super().__init__(f"{status} for {request}")
        self.status = status


class Client:
    """One person's cookies, and a connection that is kept open if the server allows it. Follows no redirect."""

    def __init__(self, port: int, seconds: float) -> None:
        self.connection = HTTPConnection(HOST, port, timeout=seconds)
        self.cookies: dict[str, str] = {}

    def send(self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> bytes:
        link = self.connection
        # An idle connection is readable only once the server has closed it.
        if link.sock and select.select([link.sock], [], [], 0)[0]:
            link.close()
        identity = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
        }
        try:
            link.request(method, path, body, identity | (headers or {}))
            response = link.getresponse()
            answer = response.read()
        except BaseException:
            link.close()
            raise
        for cookie in response.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name.strip()] = value
        if response.status >= 400:
            raise RequestFailed(response.status, f"{method} {path}")
        return answer

    def get(self, path: str) -> Any:
        return json.loads(self.send("GET", path))

    def post(self, path: str, body: object, headers: dict[str, str] | None = None) -> Any:
        """Sends JSON. Returns the answer's JSON, or None if it is something else."""
        headers = {"Content-Type": "application/json"} | (headers or {})
        answer = self.send("POST", path, json.dumps(body).encode(), headers)
        return json.loads(answer) if answer[:1] in (b"{", b"[") else None

    def submit(self, path: str, fields: dict[str, str]) -> bytes:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.send("POST", path, urlencode(fields).encode(), headers)

    def upload(self, path: str, field: str, name: str, content: bytes, beside: str | None = None) -> bytes:
        """`beside` is a plain value to send first under the same field."""
        head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{field}"'
        start = (f"{head}\r\n\r\n{beside}\r\n" if beside else "") + f'{head}; filename="{name}"\r\n\r\n'
        body = start.encode() + content + f"\r\n--{BOUNDARY}--\r\n".encode()
        return self.send("POST", path, body, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"})
