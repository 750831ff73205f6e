"""Real partitions over topics that are lists, with a clock that moves only when told."""

import json
from collections import defaultdict
from functools import cache
from types import SimpleNamespace

from aiokafka import TopicPartition

from tellstream.models import Model
from tellstream.streams.kafka.compacted import Mirror
from tellstream.streams.kafka.layout import Layout
from tellstream.streams.kafka.partition import Clock, Partition, Shared
from tellstream.streams.kafka.settings import KafkaSettings
from tellstream.streams.kafka.writer import place_of
from tellstream.streams.metrics import Metrics

SETTINGS = KafkaSettings("127.0.0.1:9092")
START = 1_800_000_000.0


@cache
def _two_models():
    return Model.shipped(), Model.shipped().with_parts({"note.txt": b"other"})


class MemoryReader:
    def __init__(self, kafka, number):
        self.place, self._kafka = TopicPartition(SETTINGS.events, number), kafka

    async def read(self, start, most=1000):
        assert start >= await self.first()
        records = self._kafka.topics[self.place][start : start + most]
        return records, start + len(records)

    async def first(self):
        return self._kafka.deleted[self.place.partition]

    async def end(self):
        return len(self._kafka.topics[self.place])

    def count_partitions(self):
        return self._kafka.partitions


class MemoryKafka:
    """The topics and one worker. Each reading of the stopwatch takes `slowness` seconds, which is the work done."""

    def __init__(self, expiry, homes=1):
        self.now, self.slowness, self._spent = START, 1e-6, 0.0
        self.partitions, self.transactions = homes, 0
        self.topics, self.deleted, self.held = defaultdict(list), defaultdict(int), {}
        self.models = _two_models()
        self._models_topic = Mirror(TopicPartition(SETTINGS.models, 0))
        self.shared = Shared(
            SETTINGS,
            Layout(homes, homes, homes),
            self._models_topic,
            {model.version: model for model in self.models}.__getitem__,
            self.models[0],
            expiry,
            Metrics(),
            Clock(lambda: self.now, self._stopwatch),
        )

    def _stopwatch(self):
        self._spent += self.slowness
        return self.now - START + self._spent

    def publish(self, event, at=None, partition=None):
        home = place_of(event["game"], self.shared.layout.events)[1]
        self._append(
            (SETTINGS.events, home if partition is None else partition), None, json.dumps(event).encode(), at=at
        )

    async def write(self, outbox):
        self.transactions += 1
        for place, records in sorted(outbox.items()):
            for record in records:
                self._append(place, *record)
            if place == self._models_topic.partition:
                self._models_topic.apply(records)

    def _append(self, place, key, value, headers=(), at=None):
        log = self.topics[place]
        where = {"topic": place[0], "partition": place[1], "offset": len(log)}
        timestamp = int((self.now if at is None else at) * 1000)
        log.append(SimpleNamespace(**where, timestamp=timestamp, key=key, value=value, headers=headers))

    def saved(self, number=0):
        mirror = Mirror(TopicPartition(SETTINGS.state, number))
        mirror.apply((record.key, record.value) for record in self.topics[mirror.partition])
        return mirror

    def crash(self):
        self.held.clear()

    async def step(self, number=0, most=1000, snapshot=False):
        """One batch, after a restore if need be."""
        if number not in self.held:
            self.held[number] = await Partition.restore(
                self.shared, MemoryReader(self, number), self, self.saved(number)
            )
        partition = self.held[number]
        await partition.commit(*await partition.reader.read(partition.offset, most), snapshot=snapshot)

    def read(self, topic):
        return [json.loads(it.value) for (name, _), log in sorted(self.topics.items()) if name == topic for it in log]

    def numbers(self, game):
        return [it["n"] for it in self.read(SETTINGS.predictions) if it["game"] == game]

    def open_games(self, number=0):
        return {game.id for game in self.held[number].processor.analyzer.games.values() if game.table}
