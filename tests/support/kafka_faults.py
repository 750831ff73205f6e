"""A seeded run of faults against workers, a learner and `serve --kafka` under load, on three brokers of its own."""

import asyncio
import base64
import itertools
import json
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from tellstream.streams.kafka.compacted import Mirror
from tellstream.streams.registry import ModelRegistry

from .kafka_load import HOMES, HttpLoad, KafkaLoad
from .kafka_rig import SMALL_JVM, Cluster, Stream, replayed, until
from .server import Server
from .simulated import werewolf_game

# What each fault of a publisher is called in `KafkaLoad`.
PUBLISHERS = {
    "publish again": "again",
    "publish without keys": "keyless",
    "publish by CRC32": "crc32",
    "publish a broken header": "header",
    "publish from the future": "future",
    "publish with a time in seconds": "past",
    "publish and abort": "aborted",
    "publish a slow message": "slow",
}
FULL = {
    "kill a worker": 20,
    "stop a worker": 8,
    "add a worker": 8,
    "freeze a worker": 6,
    "fence a partition": 60,
    "kill the learner": 3,
    "kill the server": 5,
    "kill a leader": 5,
    "kill every broker": 1,
    "change the model": 15,
    "add a partition": 2,
    "restore from compacted state": 2,
    "delete old events": 10,
    **dict.fromkeys(PUBLISHERS, 50),
    "publish a slow message": 5,
}
SHORT = dict.fromkeys(FULL, 1)
_BROKER_SETTINGS = (
    "replica.fetch.wait.max.ms=3000",
    "auto.create.topics.enable=true",
)
# Publishers choose the time, whatever it is.
_EVENTS = {"message.timestamp.type": "CreateTime", "message.timestamp.after.max.ms": str(1 << 62), "retention.ms": "-1"}
_STATE = {"cleanup.policy": "compact", "segment.ms": "20000", "min.cleanable.dirty.ratio": "0.01"}


class FaultRun(ExitStack):
    """`run` raises AssertionError if anything is lost, doubled, different from a replay, or stuck."""

    def __init__(self, plan, seed, engine="aiokafka", say=print):
        super().__init__()
        self._rng = random.Random(seed)
        self._faults = list(Counter(plan).elements())
        self._rng.shuffle(self._faults)
        self._engine, self._say = engine, say
        self._notes = itertools.count()
        self._probes = {}

    def run(self):
        with self:
            self._start()
            try:
                for number, fault in enumerate(self._faults, 1):
                    self._say(
                        f"{time.strftime('%X')} {number}: {fault}, after {self.load.sent + self.posts.sent} records"
                    )
                    assert self.load.is_alive() and self.posts.is_alive()
                    if fault in PUBLISHERS:
                        self.load.obey(PUBLISHERS[fault])
                    else:
                        getattr(self, fault.replace(" ", "_"))()
            finally:
                self.load.finish.set()
                self.posts.finish.set()
            until(lambda: not (self.load.is_alive() or self.posts.is_alive()), "the last events to be published")
            return self._check()

    def _start(self):
        self.cluster = self.enter_context(Cluster(*_BROKER_SETTINGS)).start()
        stream = self.stream = self.enter_context(Stream(self.cluster.address))
        until(lambda: len(self._ask(lambda admin: admin.describe_cluster())["brokers"]) == 3, "the cluster")
        stream.create(stream.settings.events, HOMES, _EVENTS)
        stream.create(stream.settings.state, HOMES, _STATE)
        self.workers = []
        self.add_a_worker()
        self.learner = stream.start("learner")
        self.server = self.enter_context(Server(self.enter_context(tempfile.TemporaryDirectory()), *stream.options))
        self.load = KafkaLoad(stream, random.Random(self._rng.random()))
        self.posts = HttpLoad(self.server, random.Random(self._rng.random()))
        self.load.start()
        self.posts.start()
        self._busy_worker()

    def _ask(self, action):
        """An admin request, which may go to a broker that is still starting."""

        def answer():
            with suppress(KafkaError):
                return self.stream.admin(action)

        return until(answer, "an answer from the cluster", pause=1)

    def _busy_worker(self):
        """A worker that has just been seen to commit, at about the moment when it has the next batch in hand."""
        before = {worker: worker.metric("tellstream_events_total") for worker in self.workers}

        def busy():
            self.stream.check_for_crashes()
            return [worker for worker in self.workers if worker.metric("tellstream_events_total") > before[worker]]

        self.load.obey()
        worker = self._rng.choice(until(busy, "any worker to make progress", pause=0.5))
        self.load.obey()
        time.sleep(self._rng.random() / 10)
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
        def moved():
            return sum(other.metric("tellstream_partitions") for other in self.workers) == self.load.partitions

        def freeze(worker):
            with worker.frozen():
                until(moved, "the frozen worker's partitions to move", pause=0.5)
                self._busy_worker()
            self.workers.append(worker)

        self._remove(freeze)

    def fence_a_partition(self):
        """As a stale owner does that wakes up."""

        async def fence(number):
            async with self.stream.producer(transactional_id=self.stream.settings.writer_of(number)):
                pass

        self._busy_worker()
        asyncio.run(fence(self._rng.randrange(HOMES)))

    def kill_the_learner(self):
        until(lambda: self.learner.metric("tellstream_learner_lessons"), "the learner to have a lesson", pause=0.5)
        self.learner.kill()
        self.learner = self.stream.start("learner")

    def kill_the_server(self):
        self._posts_go_through()
        self.server.kill()
        self.server.start()

    def kill_a_leader(self):
        """Everything must go on without it."""
        topics = self._all_in_sync()
        broker = self.cluster.brokers[self._rng.choice(topics[self.stream.settings.events])["leader"]]
        self._busy_worker()
        broker.process.kill()
        self._posts_go_through()
        broker.start(SMALL_JVM)
        self._all_in_sync()

    def kill_every_broker(self):
        self._busy_worker()
        for broker in self.cluster.brokers.values():
            broker.process.kill()
        self.cluster.start()
        self._posts_go_through()
        self._all_in_sync()

    def _all_in_sync(self):
        def in_sync():
            topics = {it["topic"]: it["partitions"] for it in self._ask(lambda admin: admin.describe_topics())}
            return all(len(it["isr"]) == 3 for partitions in topics.values() for it in partitions) and topics

        return until(in_sync, "every replica to be in sync", pause=1)

    def _posts_go_through(self):
        """Waits until lines posted now, to enough games to reach every home, show in the server's history."""
        names = [f"probe-{next(self._notes)}" for _ in range(8)]
        events = [werewolf_game(name)[0] for name in names]
        self._probes |= {event["game"]: [event] for event in events}
        until(lambda: self.posts.post(events), "the server to take events", pause=1)
        for name in names:
            until(lambda name=name: self.server.count(name), "a prediction to reach the server", pause=0.5)

    def change_the_model(self):
        self._busy_worker()
        self.stream.serve_variant(f"variant {next(self._notes)}")

    def add_a_partition(self):
        """The server starts again too, so that it could take up the new count."""
        self.stream.add_partitions(self.load.partitions + 1)
        self.load.obey("more partitions")
        self.kill_the_server()

    def restore_from_compacted_state(self):
        def compacted():
            records = self.stream.read(self.stream.settings.state)
            # Each partition began with a checkpoint, which only the cleaner removes.
            return len({record.partition for record in records}) == HOMES and all(r.offset for r in records)

        until(compacted, "the state topic to be compacted", pause=2)
        self.kill_a_worker()

    def delete_old_events(self):
        """All of a partition's events up to its snapshot."""
        number = self._rng.randrange(HOMES)
        saved = Mirror(TopicPartition(self.stream.settings.state, number))
        saved.apply((it.key, it.value) for it in self.stream.read(saved.partition.topic) if it.partition == number)
        self.stream.delete_events(number, json.loads(saved[f"{number}/checkpoint"])["snapshot_offset"])

    def _check(self):
        stream, games = self.stream, self.load.games | self.posts.games | self._probes
        events = sum(map(len, games.values()))
        stream.predictions(events)
        stream.rejected(len(self.load.poison))
        for worker in self.workers:
            assert worker.stop() == 0, worker.output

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
            until(lambda name=name: self.server.count(name) == len(got[name]), f"the server to have all of {name}")
            assert self.server.history(name) == heads, name
        self._say(f"{events} predictions equal a replay and the server's history")
        assert sorted(base64.b64decode(record["value"]) for record in stream.rejected()) == sorted(self.load.poison)
        self._check_lessons(games)
        assert self.learner.stop() == 0, self.learner.output
        stream.check_for_tracebacks()
        return {"faults": len(self._faults), "events": events, "games": len(games), "models": len(used)}

    def _check_lessons(self, games):
        def lessons():
            return sum(s.lessons for s in self.stream.on_registry(ModelRegistry.standings) if s.task == "deception")

        # A keyless game's end may come before its start, and then there is nothing in it to learn.
        certain = sum(not name.startswith(("keyless", "probe")) for name in games)
        until(lambda: lessons() >= certain, "the learner to catch up", pause=2)
        assert lessons() <= sum(not name.startswith("probe") for name in games)
