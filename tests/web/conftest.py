import http.client
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: object  # parsed, if it is JSON


class Server:
    """`hiero serve` on a free port of loopback, with its own copy of the demo model."""

    def __init__(self, process, model, key):
        self.process, self.model, self.key = process, model, key
        greeting = process.stderr.readline()
        match = re.search(r"http://127\.0\.0\.1:(\d+)/", greeting)
        assert match, greeting
        self.url, self.port = match[0], int(match[1])

    def ask(self, path, fields=None, headers=(), *, body=None, method="POST"):
        if fields is not None:
            body, headers = json.dumps(fields), {"Content-Type": "application/json", **dict(headers)}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            content = response.read().decode()
        finally:
            connection.close()
        is_json = response.headers.get_content_type() == "application/json"
        return Answer(response.status, response.headers, json.loads(content) if is_json else content)

    def translate(self, q, headers=(), **fields):
        return self.ask("/translate", {"q": q, "source": "zh", "target": "en", **fields}, headers)

    def stop(self):
        """All that it logged."""
        self.process.terminate()
        return "".join(self.process.communicate(timeout=60))


@pytest.fixture(scope="session")
def serving(demo_model, tmp_path_factory):
    @contextmanager
    def start(*options, key=""):
        model = shutil.copytree(demo_model, tmp_path_factory.mktemp("served") / "model")
        process = subprocess.Popen(
            [sys.executable, "-m", "hiero", "serve", str(model), "--port", "0", "--threads", "2", *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            cwd=Path(__file__).resolve().parents[2],
            env=os.environ | {"HIERO_API_KEY": key},
        )
        with process:
            try:
                yield Server(process, model, key)
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def server(serving):
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def locked_server(serving):
    with serving("--read-only", "--allow-host", "hiero.test", key="a-key-for-these-tests") as running:
        yield running
