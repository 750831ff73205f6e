"""A seeded run of faults against workers and learners under load, on a broker of its own."""

import asyncio
import base64
import itertools
import json
import random
import threading
import time
import zlib
from collections import Counter, deque

from tellstream.streams.registry import ModelRegistry

from .kafka_rig import Broker, Stream, replayed, until
from .simulated import werewolf_game

PARTITIONS = 4
FULL = {
    "kill a worker": 6,
    "kill the learner": 3,
    "freeze a worker": 3,
    "add a worker": 5,
    "stop a worker": 5,
    "kill the broker": 2,
    "change the model": 6,
    "restore from compacted state": 1,
    "publish again": 7,
    "publish without keys": 6,
    "publish to the wrong partition": 6,
}
SHORT = dict.fromkeys(FULL, 1)


class Load(threading.Thread):
    """Plays games without pause. Every other one has no `seq`, so that an event handled twice would show."""

    def __init__(self, stream, rng, events_a_tick=12):
        super().__init__(daemon=True)
        self.games, self.poison, self.sent = {}, [], 0
        self.orders = deque()
        self.finish = threading.Event()
        self._stream, self._rng, self._events_a_tick = stream, rng, events_a_tick
        self._retriable = deque(maxlen=100)

    def run(self):
        asyncio.run(self._publish())

    async def _publish(self):
        async with self._stream.producer() as producer:
            playing = [self._game("keyed") for _ in range(30)]
            while playing:
                records = []
                order = self.orders.popleft() if self.orders else None
                if order == "again":
                    records += self._retriable
                elif order:
                    playing += [self._game(order) for _ in range(3)]
                for _ in range(1000 if self.finish.is_set() else self._events_a_tick):
                    if playing and (record := next(game := self._rng.choice(playing), None)):
                        records.append(record)
                    elif playing:
                        playing.remove(game)
                        if len(playing) < 30 and not self.finish.is_set():
                            playing.append(self._game("keyed"))
                if self._rng.random() < 0.1:
                    self.poison.append(b"\xff poison %d" % len(self.poison))
                    records.append({"value": self.poison[-1]})
                await asyncio.gather(*[await producer.send(self._stream.settings.events, **r) for r in records])
                self.sent += len(records)
                await asyncio.sleep(0.04)

    def _game(self, placing):
        name, with_seq = f"{placing}-{len(self.games)}", placing == "keyless" or len(self.games) % 2
        events = self.games[name] = werewolf_game(name, seed=self._rng.random())
        for event in events:
            event["seq"] = event["seq"] if with_seq else None
        place = {
            "keyed": {"key": name.encode()},
            "keyless": {},
            "crc32": {"key": name.encode(), "partition": zlib.crc32(name.encode()) % PARTITIONS},
        }[placing]

        def records():
            for event in events:
                record = {"value": json.dumps(event).encode(), **place}
                if with_seq:
                    self._retriable.append(record)
                yield record

        return records()


class FaultRun:
    """`run` raises AssertionError if anything is lost, doubled, different from a replay, or stuck."""

    def __init__(self, plan, seed, engine="aiokafka", say=print):
        self._rng = random.Random(seed)
        self._faults = list(Counter(plan).elements())
        self._rng.shuffle(self._faults)
        self._engine, self._say = engine, say
        self._notes = itertools.count()

    def run(self):
        with Broker("log.cleaner.backoff.ms=500") as self.broker:
            self.broker.start({"KAFKA_JIT_LEVEL": "1"})
            with Stream(self.broker.address) as self.stream:
                settings = self.stream.settings
                self.stream.create(settings.events, PARTITIONS)
                eager = {"cleanup.policy": "compact", "segment.ms": "2000", "min.cleanable.dirty.ratio": "0.01"}
                self.stream.create(settings.state, PARTITIONS, eager)
                self.workers = []
                self.add_a_worker()
                self.learner = self.stream.start("learner")
                self.load = Load(self.stream, random.Random(self._rng.random()))
                self.load.start()
                try:
                    for fault in self._faults:
                        time.sleep(self._rng.random() / 2)
                        self._say(f"{time.strftime('%X')} {fault}, after {self.load.sent} records")
                        assert self.load.is_alive()
                        getattr(self, fault.replace(" ", "_"))()
                finally:
                    self.load.finish.set()
                until(lambda: not self.load.is_alive(), "the last events to be published")
                return self._check()

    def _busy_worker(self):
        """A worker that has just been seen to commit, so that the fault lands in the middle of its work."""
        before = {worker: worker.metric("tellstream_events_total") for worker in self.workers}

        def busy():
            self.stream.check_for_crashes()
            return [worker for worker in self.workers if worker.metric("tellstream_events_total") > before[worker]]

        worker = self._rng.choice(until(busy, "any worker to make progress"))
        time.sleep(self._rng.random() / 20)
        return worker

    def _remove(self, end):
        if len(self.workers) < 2:
            self._start_worker()
        worker = self._busy_worker()
        self.workers.remove(worker)
        end(worker)

    def _start_worker(self):
        self.workers.append(self.stream.start("worker", "--engine", self._engine))

    def add_a_worker(self):
        if len(self.workers) == 3:
            self.stop_a_worker()
        self._start_worker()
        self.workers[-1].says("Assigned partitions")

    def kill_a_worker(self):
        self._remove(lambda worker: worker.kill())

    def stop_a_worker(self):
        def stop(worker):
            assert worker.stop() == 0, worker.output

        self._remove(stop)

    def freeze_a_worker(self):
        def freeze(worker):
            with worker.frozen():
                until(
                    lambda: sum(other.metric("tellstream_partitions") for other in self.workers) == PARTITIONS,
                    "the frozen worker's partitions to move",
                )
                self._busy_worker()
            self.workers.append(worker)

        self._remove(freeze)

    def kill_the_learner(self):
        until(lambda: self.learner.metric("tellstream_learner_lessons"), "the learner to have a lesson")
        self.learner.kill()
        self.learner = self.stream.start("learner")

    def kill_the_broker(self):
        self._busy_worker()
        self.broker.process.kill()
        self.broker.start({"KAFKA_JIT_LEVEL": "1"})
        self._busy_worker()

    def change_the_model(self):
        self._busy_worker()
        self.stream.serve_variant(f"variant {next(self._notes)}")

    def restore_from_compacted_state(self):
        def compacted():
            records = self.stream.read(self.stream.settings.state)
            # Each partition began with a checkpoint, which only the cleaner removes.
            return len({record.partition for record in records}) == PARTITIONS and all(r.offset for r in records)

        until(compacted, "the state topic to be compacted", pause=1)
        self.kill_a_worker()

    def publish_again(self):
        self.load.orders.append("again")

    def publish_without_keys(self):
        self.load.orders.append("keyless")

    def publish_to_the_wrong_partition(self):
        self.load.orders.append("crc32")

    def _check(self):
        stream, games = self.stream, self.load.games
        events = sum(map(len, games.values()))
        stream.predictions(events)
        stream.rejected(len(self.load.poison))

        def lessons():
            return sum(s.lessons for s in stream.on_registry(ModelRegistry.standings) if s.task == "deception")

        # A keyless game's end may come before its start, and then there is nothing in it to learn.
        certain = sum(not name.startswith("keyless") for name in games)
        until(lambda: lessons() >= certain, "the learner to catch up", pause=1)
        for process in [*self.workers, self.learner]:
            assert process.stop() == 0, process.output
            assert "Traceback" not in process.output, process.output
        assert certain <= lessons() <= len(games)

        got = stream.predictions()
        models = stream.on_registry(lambda kept: {version: kept.get(version) for version in kept.versions()})
        assert got.keys() == games.keys()
        used = set()
        for name, published in games.items():
            heads = [json.loads(prediction) for prediction in got[name]]
            if name.startswith("keyless"):
                # Kafka keeps no order across partitions, so any order will do that has each event once.
                assert sorted(head["seq"] for head in heads) == list(range(len(published))), name
                published = [published[head["seq"]] for head in heads]
            used.add(heads[0]["model"])
            assert got[name] == replayed(published, models[heads[0]["model"]])[name], name
        assert sorted(base64.b64decode(record["value"]) for record in stream.rejected()) == sorted(self.load.poison)
        return {"faults": len(self._faults), "events": events, "games": len(games), "models": len(used)}
