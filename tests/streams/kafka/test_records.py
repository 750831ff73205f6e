"""Values cut into records, and the batches that aiokafka cannot read unaided."""

import random

import pytest
from aiokafka import TopicPartition
from aiokafka.consumer.fetcher import READ_COMMITTED, PartitionRecords
from aiokafka.errors import CorruptRecordException, KafkaError
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from aiokafka.record.memory_records import MemoryRecords
from hypothesis import given
from hypothesis import strategies as st
from support.kafka_rig import with_checksum

from tellstream.streams.kafka.compacted import Mirror, Pieces
from tellstream.streams.kafka.mending import mend


class BrokenName(str):
    """A header's name that is not UTF-8. Only aiokafka's slow builder can be fooled into writing it."""

    def encode(self, *_):
        return b"\xff" * len(self)


PLACE = TopicPartition("topic", 0)
FIELD = st.none() | st.binary(max_size=200)
HEADERS = st.lists(st.tuples(st.sampled_from(["", "trace", BrokenName("x"), BrokenName("x" * 100)]), FIELD), max_size=3)


def batch_of(records, compression=0, first=0):
    builder = _DefaultRecordBatchBuilderPy(2, compression, 0, -1, -1, -1, 1 << 20)
    for offset, (key, value, headers) in enumerate(records):
        builder.append(offset, 1000 + offset, key, value, headers)
    return first.to_bytes(8) + bytes(builder.build()[8:])


def consumed(fetched):
    return list(PartitionRecords(PLACE, MemoryRecords(fetched), [], 0, None, None, True, READ_COMMITTED))


@given(st.lists(st.tuples(st.sampled_from(["a", "b:1/é"]), st.sampled_from([None, 0, 10, 600_000, 1_200_000]))))
def test_values_of_any_size_fit_a_topic_and_leave_nothing_behind(writes):
    pieces, topic, expected = Pieces(), {}, {}
    for name, size in writes:
        expected[name] = None if size is None else random.Random(size).randbytes(size)
        topic.update(pieces.records(name, expected[name]))
    mirror = Mirror(PLACE)
    mirror.apply(topic.items())
    assert dict(mirror) == {name: value for name, value in expected.items() if value is not None}
    sizes = [len(value) for value in topic.values() if value]
    assert all(size < 1_000_000 for size in sizes)
    assert sum(sizes) <= sum(len(value) + 1000 for value in mirror.values())


@given(st.lists(st.tuples(FIELD, FIELD, HEADERS), min_size=1, max_size=5), st.integers(0, 4), st.integers(0, 70))
def test_any_header_is_got_past_in_any_compression(records, compression, cut):
    records = [*records, (None, b"compressible " * 100, [])]
    batches = [batch_of(records, compression, number * len(records)) for number in range(3)]
    got = consumed(mend(batches[0] + batches[1] + batches[2][:cut]))
    assert [record.offset for record in got] == list(range(2 * len(records)))
    for record, (key, value, headers) in zip(got, 2 * records, strict=True):
        names = [("?" * len(name) if isinstance(name, BrokenName) else name, data) for name, data in headers]
        assert (record.key, record.value, list(record.headers)) == (key, value, names)


def test_a_damaged_batch_is_not_made_to_look_sound():
    damaged = batch_of([(b"key", b"value", [(BrokenName("x"), b"")])]).replace(b"value", b"VALUE")
    with pytest.raises(CorruptRecordException):
        consumed(mend(damaged))


def test_a_marker_that_compaction_emptied_is_skipped():
    emptied = bytearray(batch_of([]))
    emptied[22] |= 0x30  # The flags of a transaction and of a control batch.
    fetched = with_checksum(bytes(emptied)) + batch_of([(b"key", b"value", [])], first=1)
    with pytest.raises(KafkaError, match="Control batch"):
        consumed(fetched)
    assert [record.value for record in consumed(mend(fetched))] == [b"value"]
