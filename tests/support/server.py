"""Runs `tellstream serve` as users do: as its own process, reached over HTTP."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from tellstream.models import Analyzer

PUBLISH_TOKEN = "publish-0123456789abcdef"
MODERATE_TOKEN = "moderate-0123456789abcdef"
TOKENS = {"TELLSTREAM_PUBLISH_TOKEN": PUBLISH_TOKEN, "TELLSTREAM_MODERATE_TOKEN": MODERATE_TOKEN}
RUDE = "shut up you stupid idiot, you useless moron"
TELLSTREAM = [sys.executable, "-m", "tellstream.app"]


def eventually(check, seconds=120):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


def environment(**more):
    return {name: value for name, value in os.environ.items() if not name.startswith("TELLSTREAM_")} | more


def analysed(events):
    """What the analyzer alone makes of the events."""
    analyzer = Analyzer()
    return [analyzer.analyze(event) for event in events]


class Reply(NamedTuple):
    status: int
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """A context manager. After `kill`, `start` brings it back on the same port and data."""

    def __init__(self, folder, *options, command="serve", env=None):
        self.data = Path(folder) / "data"
        self.log = Path(folder) / "server.log"
        self.port = 0
        self.options = [*(["--data", str(self.data)] if command == "serve" else []), *options]
        self._command = command
        self._env = environment(**(env or {}))

    def start(self):
        with self.log.open("wb") as log:
            command = [*TELLSTREAM, self._command, "--port", str(self.port), *self.options]
            self.process = subprocess.Popen(command, env=self._env, stdout=log, stderr=log)

        def announced():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"http://127\.0\.0\.1:(\d+) ", self.log.read_text())

        self.port = int(eventually(announced, 500)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.kill()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    @contextmanager
    def open(self, method, path, body=None, token=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body if isinstance(body, bytes | None) else json.dumps(body), headers)
            yield connection.getresponse()

    def request(self, method, path, body=None, **options):
        with self.open(method, path, body, **options) as response:
            return Reply(response.status, response.headers, response.read())

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, events, **options):
        return self.request("POST", "/events", events, **options)

    def game(self, game):
        reply = self.get(f"/games/{quote(game, safe='')}")
        return reply.json if reply.status == 200 else None

    def count(self, game):
        """How many events the game has had."""
        return summary["n"] + 1 if (summary := self.game(game)) else 0

    def publish(self, events):
        """Posts the events, and waits until the history has them, which over Kafka is later."""
        counts = Counter(event["game"] for event in events)
        wanted = {game: self.count(game) + more for game, more in counts.items()}
        assert self.post(events).json["accepted"] == len(events)
        for game, count in wanted.items():
            eventually(lambda game=game, count=count: self.count(game) >= count)

    @contextmanager
    def stream(self, headers=None, **query):
        """Gives an iterator of each server-sent event's id and prediction."""

        def events(response):
            place = None
            for line in response:
                if line.startswith(b"id: "):
                    place = int(line[4:])
                elif line.startswith(b"data: "):
                    yield place, json.loads(line[6:])

        with self.open("GET", f"/stream?{urlencode(query)}", **(headers or {})) as response:
            assert response.status == 200
            yield events(response)

    def history(self, game):
        count = self.count(game)
        with self.stream(game=game) as events:
            return [next(events)[1] for _ in range(count)]

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.get("/metrics").body.decode(), re.MULTILINE)
        return found and float(found[1])


@contextmanager
def kafka_server(folder, brokers):
    """A server in front of Kafka, with a worker behind it."""
    options = ["--kafka", brokers, "--prefix", f"test-{uuid.uuid4().hex[:10]}", "--partitions", "2"]
    with (Path(folder) / "worker.log").open("wb") as log:
        worker = subprocess.Popen([*TELLSTREAM, "worker", *options], env=environment(), stdout=log, stderr=log)
    try:
        with Server(folder, *options) as server:
            eventually(lambda: server.get("/healthz").status == 200 and server.get("/models").json["serving"], 300)
            yield server
    finally:
        worker.kill()
        worker.wait()
