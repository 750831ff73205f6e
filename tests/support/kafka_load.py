"""Games played by publishers of every sort, for the fault run."""

import asyncio
import json
import queue
import threading
import time
import zlib
from collections import deque
from contextlib import suppress
from http.client import HTTPException

from tellstream.streams.kafka.writer import place_of

from .kafka_rig import PATIENCE, send_with_broken_header
from .simulated import interleave, werewolf_game

HOMES = 4
# Each fault asks for a batch of its own, so the steady load can be light.
PAUSE_SECONDS = 4
_YEAR_MS = 365 * 86_400_000
# Combining marks out of order, which take quadratic time to normalise.
_SLOW_TEXT = "a" + "\u0315" * 38_000 + "\u0316" * 38_000


class KafkaLoad(threading.Thread):
    """Every other game has no `seq`, so that an event handled twice would show. `obey` sends a batch at once."""

    def __init__(self, stream, rng):
        super().__init__(daemon=True)
        self.games, self.poison, self.sent = {}, [], 0
        self.partitions = HOMES
        self.finish = threading.Event()
        self._stream, self._topic, self._rng = stream, stream.settings.events, rng
        self._orders = queue.SimpleQueue()
        self._retriable = deque(maxlen=30)

    def run(self):
        asyncio.run(self._publish())

    def obey(self, order=None):
        """Returns when Kafka has acknowledged the batch."""
        self._orders.put((order, done := threading.Event()))
        assert done.wait(PATIENCE), f"gave up waiting for the batch: {order}"

    def _next_order(self):
        with suppress(queue.Empty):
            return self._orders.get(timeout=0 if self.finish.is_set() else PAUSE_SECONDS)
        return None, threading.Event()

    async def _publish(self):
        async with self._stream.producer(request_timeout_ms=PATIENCE * 1000) as producer:
            playing = []
            while playing or not self.finish.is_set():
                order, done = await asyncio.to_thread(self._next_order)
                if order == "more partitions":
                    while len(await producer.partitions_for(self._topic)) == self.partitions:
                        await asyncio.sleep(0.5)
                        await producer.client.force_metadata_update()
                    self.partitions += 1
                while len(playing) < 12 and not self.finish.is_set():
                    playing.append(self._game("keyed"))
                if order in ("keyless", "crc32", "slow"):
                    playing.append(self._game(order))
                records = self._next_records(playing)
                await self._send(producer, records, order)
                self.sent += len(records)
                done.set()

    def _next_records(self, playing):
        records = []
        while playing and len(records) < (1000 if self.finish.is_set() else max(12, len(playing))):
            if record := next(game := self._rng.choice(playing), None):
                records.append(record)
            else:
                playing.remove(game)
        if self._rng.random() < 0.1:
            self.poison.append(b"\xff poison %d" % len(self.poison))
            records.append({"value": self.poison[-1], "key": None, "partition": self._rng.randrange(HOMES)})
        return records

    async def _send(self, producer, records, order):
        if order == "aborted":
            await self._abort(records)
        elif order == "again":
            records = [*records, *self._retriable]
        elif order in ("future", "past"):
            at = int(time.time() * 1000) + _YEAR_MS if order == "future" else int(time.time())
            records = [record | {"timestamp_ms": at} for record in records]
        if order == "header":
            sent = [await send_with_broken_header(producer, self._topic, **record) for record in records]
        else:
            sent = [await producer.send(self._topic, **record) for record in records]
        await asyncio.gather(*sent)

    async def _abort(self, records):
        async with self._stream.producer(transactional_id=f"{self._topic}.load") as producer:
            await producer.begin_transaction()
            await asyncio.gather(*[await producer.send(self._topic, **record) for record in records])
            await producer.abort_transaction()

    def _game(self, kind):
        name, with_seq = f"{kind}-{len(self.games)}", kind == "keyless" or len(self.games) % 2
        events = self.games[name] = werewolf_game(name, seed=self._rng.random())
        if kind == "slow":
            events[2]["text"] = _SLOW_TEXT
        key, home = place_of(name, HOMES)
        partition = zlib.crc32(key) % self.partitions if kind == "crc32" else home

        def records():
            for event in events:
                event["seq"] = event["seq"] if with_seq else None
                record = {"value": json.dumps(event, ensure_ascii=False).encode(), "key": key, "partition": partition}
                if kind == "keyless":
                    record |= {"key": None, "partition": self._rng.randrange(self.partitions)}
                if with_seq:
                    self._retriable.append(record)
                yield record

        return records()


class HttpLoad(threading.Thread):
    """Posts to `serve --kafka` as the docs ask: with `seq`, and again until there is an acknowledgement."""

    def __init__(self, server, rng):
        super().__init__(daemon=True)
        self.games, self.sent = {}, 0
        self.finish = threading.Event()
        self._server, self._rng = server, rng

    def run(self):
        while not self.finish.is_set():
            names = [f"posted-{len(self.games) + number}" for number in range(5)]
            self.games |= {name: werewolf_game(name, seed=self._rng.random()) for name in names}
            waiting = interleave([self.games[name] for name in names])
            for events in (waiting[start : start + 20] for start in range(0, len(waiting), 20)):
                while not self.post(events):
                    time.sleep(1)
                self.sent += len(events)
                self.finish.wait(PAUSE_SECONDS)

    def post(self, events):
        try:
            reply = self._server.post(events)
        except (OSError, HTTPException):
            return False
        assert reply.status == 503 or reply.json["accepted"] == len(events), reply
        return reply.status != 503
