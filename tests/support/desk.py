"""A server inside the test's own event loop, over SQLite alone or in front of Kafka.

`say` puts predictions with chosen flags straight into the store, or onto the predictions topic, so that tests of the
desk depend on no model's judgement and need no worker.
"""

import asyncio
import json
import time
import uuid
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from aiohttp.test_utils import TestClient, TestServer

from tellstream.app.server.http.access import Access
from tellstream.app.server.http.server import create_app
from tellstream.app.server.store import moderators
from tellstream.app.server.store.store import Store
from tellstream.models import Analyzer, Expiry, Model
from tellstream.schemas.moderation import JournalEntry, Moderator
from tellstream.streams.kafka.settings import KafkaSettings
from tellstream.streams.kafka.writer import Writer
from tellstream.streams.sqlite.kafka_front import KafkaFront
from tellstream.streams.sqlite.standalone import Standalone

from .server import MODERATE_TOKEN, PUBLISH_TOKEN, Reply

YEAR = 365 * 86400
_CHOSEN = ("flags", "suspicion", "flagged_names")


async def soon(check, seconds=120):
    """The first true result of an async `check`."""
    async with asyncio.timeout(seconds):
        while not (result := await check()):
            await asyncio.sleep(0.05)
    return result


def line(game, player, text, *flags, **fields):
    return {"game": game, "player": player, "text": text, "flags": list(flags), **fields}


def start(game, *players, **fields):
    return {"game": game, "type": "game_start", "players": list(players), **fields}


def end(game):
    return {"game": game, "type": "game_end"}


class Desk(AsyncExitStack):
    """`beside` is given the store, and returns more chores to run."""

    def __init__(self, folder, kafka=None, access=None, beside=lambda store: [], idle=Expiry.idle):
        super().__init__()
        self.folder = Path(folder)
        self.kafka = kafka
        self._access = access or Access(PUBLISH_TOKEN, MODERATE_TOKEN)
        self._beside = beside
        self._idle = idle
        self._analyzer = Analyzer()

    async def __aenter__(self):
        self.store = Store(self.folder / "history.db", YEAR, self._idle)
        self.callback(self.store.close)
        if self.kafka:
            self.runtime = KafkaFront(self.store, self.kafka)
        else:
            self.runtime = Standalone(self.store, Model.shipped(), Expiry(), learn=False)
        chores = [*self.runtime.chores(), *self.store.chores(), *self._beside(self.store)]
        self._chores = [asyncio.ensure_future(chore()) for chore in chores]
        self.push_async_callback(self._stop_chores)
        server = TestServer(create_app(self.runtime, self.store, self._access), host="127.0.0.1")
        self.client = await self.enter_async_context(TestClient(server))
        await soon(self._is_healthy)
        return self

    async def _is_healthy(self):
        assert not [chore.exception() for chore in self._chores if chore.done()]
        return (await self.call("GET", "/healthz")).status == 200

    async def _stop_chores(self):
        for chore in self._chores:
            chore.cancel()
        for outcome in await asyncio.gather(*self._chores, return_exceptions=True):
            assert isinstance(outcome, asyncio.CancelledError), repr(outcome)

    async def call(self, method, path, body=None, token=MODERATE_TOKEN):
        async with self.open(method, path, body, token) as reply:
            return Reply(reply.status, reply.headers, await reply.read())

    def open(self, method, path, body=None, token=MODERATE_TOKEN):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.client.request(method, path, data=body and json.dumps(body), headers=headers)

    async def get(self, path, **options):
        reply = await self.call("GET", path, **options)
        assert reply.status == 200, reply.body
        return reply.json

    async def alerts(self, query="", **options):
        return (await self.get(f"/alerts?{query}", **options))["alerts"]

    async def decide(self, alert, decision, token=MODERATE_TOKEN, **more):
        reply = await self.call("POST", f"/alerts/{alert['id']}/decision", {"decision": decision, **more}, token)
        assert reply.status == 200, reply.body
        return reply.json

    async def add_moderator(self, name, **rights):
        token = moderators.new_token()
        await self.runtime.journal([JournalEntry.of(Moderator(name, moderators.token_hash(token), **rights))])
        return token

    async def say(self, *events):
        """An event's `flags`, `flagged_names` and `suspicion` go into its prediction, in place of the models'."""
        predictions, now = [self._predict(event) for event in events], time.time()
        if not self.kafka:
            await self.runtime.catch_up()
            async with self.store.database.transaction() as db:
                games = self.store.record(db, [(json.dumps(it).encode(), now) for it in predictions])
            self.store.committed(games)
            return
        records = [(it["game"].encode(), json.dumps(it).encode()) for it in predictions]
        async with Writer(self.kafka) as writer:
            await writer.write({(self.kafka.predictions, 0): records})
        await self.caught_up()

    async def caught_up(self):
        """On Kafka, until the store has all the predictions that there are."""
        marker = {"game": f"marker-{uuid.uuid4().hex}", "type": "private", "seq": None, "n": 0, "model": "m"}
        async with Writer(self.kafka) as writer:
            await writer.write({(self.kafka.predictions, 0): [(b"marker", json.dumps(marker).encode())]})
        await soon(lambda: self.store.database.scan("SELECT 1 FROM games WHERE game = ?", marker["game"]))

    def _predict(self, event):
        prediction = self._analyzer.analyze({name: it for name, it in event.items() if name not in _CHOSEN})
        if prediction["type"] == "private" and event.get("flags"):
            prediction |= {name: event[name] for name in ("player", "channel", "text")}
        for name in (*_CHOSEN, "harm", "rude"):
            prediction.pop(name, None)
        return prediction | {name: event[name] for name in _CHOSEN if event.get(name)}

    def on_disk(self, text):
        files = [file for file in self.folder.iterdir() if file.suffix != ".lock"]
        return any(text.lower().encode() in file.read_bytes().lower() for file in files)


@pytest.fixture
async def desk(tmp_path):
    async with Desk(tmp_path / "data") as desk:
        yield desk


@pytest.fixture
def cluster(kafka, prefix):
    return KafkaSettings(kafka, prefix, partitions=1)


@pytest.fixture(params=["alone", pytest.param("on_kafka", marks=pytest.mark.kafka)])
async def either_desk(request, tmp_path):
    cluster = request.getfixturevalue("cluster") if request.param == "on_kafka" else None
    async with Desk(tmp_path / "data", cluster) as desk:
        yield desk
