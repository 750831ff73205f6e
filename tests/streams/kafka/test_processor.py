"""A partition's checkpoints and snapshots, with a list for a topic."""

import json
import random
from types import SimpleNamespace

from aiokafka import TopicPartition
from aiokafka.consumer.fetcher import READ_COMMITTED, PartitionRecords
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords
from hypothesis import given
from hypothesis import strategies as st
from support.simulated import interleave, werewolf_game

from tellstream.models import Expiry, Model
from tellstream.streams.kafka.compacted import Mirror, Pieces
from tellstream.streams.kafka.processor import Checkpoint, Layout, Processor
from tellstream.streams.kafka.settings import KafkaSettings

SETTINGS = KafkaSettings("127.0.0.1:9092")
STATE = TopicPartition(SETTINGS.state, 0)
EXPIRY = Expiry(ended=5, idle=60, marker=100)


def records_of(timed_events):
    return [
        SimpleNamespace(topic="t", partition=0, offset=offset, timestamp=at * 1000, value=json.dumps(event).encode())
        for offset, (at, event) in enumerate(timed_events)
    ]


class Rig:
    def __init__(self, records):
        self.models = [Model.shipped(), Model.shipped().with_parts({"note.txt": b"other"})]
        self.records, self.state, self.results = records, {}, []
        self.restart()

    def restart(self):
        saved = Mirror(STATE)
        saved.apply(self.state.items())
        versions = {model.version: model for model in self.models}
        fresh = Checkpoint(0, 0, self.models[0].version, EXPIRY, 0.0)
        self.processor = Processor(SETTINGS, 0, Layout(1, 1, 1), saved, versions.__getitem__, fresh)
        self._analyse(self.processor.checkpoint.snapshot_offset, self.processor.checkpoint.offset)
        self.processor.discard_work()

    def commit(self, count, snapshot_with=None):
        processor, checkpoint = self.processor, self.processor.checkpoint
        start, checkpoint.offset = checkpoint.offset, min(checkpoint.offset + count, len(self.records))
        self._analyse(start, checkpoint.offset)
        if snapshot_with is not None:
            processor.sweep()
            processor.store(processor.take_snapshot(self.models[snapshot_with], EXPIRY))
        outbox = processor.take_work().outbox
        self.state.update(outbox.pop(STATE))
        self.results += [json.loads(value) for _, records in sorted(outbox.items()) for _, value in records]

    def _analyse(self, start, end):
        for run in self.processor.sort(self.records[start:end]):
            self.processor.analyse(run)


@given(st.lists(st.tuples(st.integers(1, 40), st.sampled_from([None, None, 0, 1]), st.booleans()), min_size=8))
def test_crashes_change_nothing_amid_expiry_and_model_changes(steps):
    events = interleave([werewolf_game(f"g{number}")[: 10 + 8 * number] for number in range(6)])
    rng = random.Random(len(steps))
    records = records_of((1000 + 3 * index + rng.choice([0, 0, 0, -50, 50]), e) for index, e in enumerate(events))
    steady, crashing = Rig(records), Rig(records)
    for count, snapshot_with, crash in steps:
        steady.commit(count, snapshot_with)
        crashing.commit(count, snapshot_with)
        if crash:
            crashing.restart()
    assert crashing.results == steady.results


def test_a_sweep_frees_idle_games_but_one_fast_clock_frees_none():
    timed = [(1000, "idle"), (1000, "live"), (1001, "live"), (9000, "fast"), (1050, "live"), (1100, "live")]
    rig = Rig(records_of((at, {"game": game, "player": "ana", "text": "hi"}) for at, game in timed))

    def open_after(count):
        rig.commit(count, snapshot_with=0)
        rig.restart()
        return {game.id for game in rig.processor.analyzer.games.values() if game.table}

    assert open_after(2) == {"idle", "live"}
    assert open_after(2) == {"idle", "live", "fast"}
    assert open_after(1) == {"idle", "live", "fast"}
    assert open_after(1) == {"live", "fast"}


@given(st.lists(st.tuples(st.sampled_from(["a", "b:1/é"]), st.sampled_from([None, 0, 10, 600_000, 1_200_000]))))
def test_values_of_any_size_fit_a_topic_and_leave_nothing_behind(writes):
    pieces, topic, expected = Pieces(), {}, {}
    for name, size in writes:
        expected[name] = None if size is None else random.Random(size).randbytes(size)
        topic.update(pieces.records(name, expected[name]))
    mirror = Mirror(STATE)
    mirror.apply(topic.items())
    assert dict(mirror) == {name: value for name, value in expected.items() if value is not None}
    sizes = [len(value) for value in topic.values() if value]
    assert all(size < 1_000_000 for size in sizes)
    assert sum(sizes) <= sum(len(value) + 1000 for value in mirror.values())


def test_a_marker_that_compaction_emptied_is_skipped():
    emptied, after = (DefaultRecordBatchBuilder(2, 0, 1, 7, 0, 0, 1000) for _ in range(2))
    after.append(1, 0, b"key", b"value", [])
    log = emptied.build() + after.build()
    log[22] |= 0x20  # The first batch's control flag.
    fetched = PartitionRecords(STATE, MemoryRecords(bytes(log)), [], 0, None, None, False, READ_COMMITTED)
    assert [record.value for record in fetched] == [b"value"]
