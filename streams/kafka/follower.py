"""Follows what the workers have committed."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from typing import Any, NamedTuple

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from .cluster import TROUBLE, Say, connect, describe, log, open_consumer, raise_if_lasting
from .rejected import REJECTED_FORMAT, Rejected
from .settings import KafkaFailure, KafkaSettings

Positions = dict[tuple[str, int], int]
"""The next offset to read, by topic and partition."""

_decode_rejected = msgspec.json.Decoder(Rejected).decode


class Followed(NamedTuple):
    predictions: list[Any]
    """Consumed records, in each game's order. `key` is the game, `value` the prediction, `timestamp` in ms."""
    rejected: list[Rejected]
    positions: Positions
    """Store these with the records, and give them to `follow` after a restart."""
    lag: int
    """How many offsets are still to be read."""


async def follow(
    settings: KafkaSettings, positions: Mapping[tuple[str, int], int], *, say: Say = log.warning, rejected: bool = True
) -> AsyncGenerator[Followed, None]:
    """Committed predictions and rejections from `positions` on, without end. Close it with `contextlib.aclosing`.

    A batch, perhaps an empty one, comes at least once a second once there is a broker. Outages are waited out.
    """
    topics = [settings.predictions, settings.rejected] if rejected else [settings.predictions]
    positions = dict(positions)
    while True:
        counts = await connect(settings, *topics, say=say)
        partitions = [TopicPartition(topic, number) for topic in topics for number in range(counts[topic])]
        try:
            async with open_consumer(settings) as consumer:
                consumer.assign(partitions)
                for partition in positions.keys() & partitions:
                    consumer.seek(TopicPartition(*partition), positions[partition])
                while True:
                    fetched = await consumer.getmany(timeout_ms=500, max_records=5000)
                    predictions, refused, lag = [], [], 0
                    for partition, records in fetched.items():
                        positions[partition.topic, partition.partition] = records[-1].offset + 1
                        if partition.topic == settings.predictions:
                            predictions += [record for record in records if record.key and record.value]
                        else:
                            refused += [_read_rejected(record) for record in records]
                    for partition in partitions:
                        if end := consumer.last_stable_offset(partition):
                            lag += max(0, end - await consumer.position(partition))
                    yield Followed(predictions, refused, dict(positions), lag)
        except TROUBLE as error:
            raise_if_lasting(error)
            say(f"Reading {settings.predictions} failed, and will be tried again ({describe(error)})")
            await asyncio.sleep(1)


def _read_rejected(record: ConsumerRecord) -> Rejected:
    place = f"{record.topic} offset {record.offset}"
    try:
        rejected = _decode_rejected(record.value or b"")
    except msgspec.DecodeError as error:
        raise KafkaFailure(f"{place} was not written by a worker of this release: {error}") from None
    if rejected.format != REJECTED_FORMAT:
        raise KafkaFailure(f"{place} has format {rejected.format}; this release reads {REJECTED_FORMAT}")
    return rejected
