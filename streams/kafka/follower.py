"""Follows what the workers have committed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from typing import Any, NamedTuple

import msgspec
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from .cluster import TROUBLE, Say, connect, describe, is_quiet, log, open_consumer, raise_if_lasting
from .rejected import REJECTED_FORMAT, Rejected
from .settings import KafkaFailure, KafkaSettings

Positions = dict[tuple[str, int], int]
"""The next offset to read, by topic and partition."""

# Kept among the positions, as this partition of the rejections: the time of the newest record that was read.
_NEWEST = -1
_SILENT_FETCHES = 6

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
    positions, newest = dict(positions), (settings.rejected, _NEWEST)
    while True:
        counts = await connect(settings, *topics, say=say)
        places = [TopicPartition(topic, number) for topic in topics for number in range(counts[topic])]
        try:
            async with open_consumer(settings) as consumer:
                if newest in positions:
                    positions |= dict.fromkeys(await _begun_after(consumer, places, positions[newest]), 0)
                consumer.assign(places)
                for place in positions.keys() & places:
                    consumer.seek(TopicPartition(*place), positions[place])
                async for fetched in until_quiet(consumer, places):
                    predictions, refused, lag = [], [], 0
                    for place, records in fetched.items():
                        positions[place.topic, place.partition] = records[-1].offset + 1
                        if rejected:
                            positions[newest] = max(positions.get(newest, 0), *(it.timestamp for it in records))
                        if place.topic == settings.predictions:
                            predictions += [record for record in records if record.key and record.value]
                        else:
                            refused += [_read_rejected(record) for record in records]
                    for place in places:
                        if end := consumer.last_stable_offset(place):
                            lag += max(0, end - await consumer.position(place))
                    yield Followed(predictions, refused, dict(positions), lag)
        except TROUBLE as error:
            raise_if_lasting(error)
            say(f"Reading {settings.predictions} failed, and will be tried again ({describe(error)})")
            await asyncio.sleep(1)


async def until_quiet(consumer: AIOKafkaConsumer, places: list[TopicPartition]) -> AsyncIterator[dict[Any, Any]]:
    """Fetched records, perhaps none, until a silence. After that the topics may be missing or new, so connect again."""
    silent = 0
    while silent < _SILENT_FETCHES:
        fetched = await consumer.getmany(timeout_ms=500, max_records=5000)
        silent = silent + 1 if not fetched and all(is_quiet(consumer, place) for place in places) else 0
        yield fetched


async def _begun_after(consumer: AIOKafkaConsumer, places: list[TopicPartition], time: int) -> list[TopicPartition]:
    """The partitions whose first record is later than `time`, so that any position in them is from another log."""
    oldest = await consumer.offsets_for_times(dict.fromkeys(places, 0))
    return [place for place, record in oldest.items() if record and record.offset == 0 and record.timestamp > time]


def _read_rejected(record: ConsumerRecord) -> Rejected:
    place = f"{record.topic} offset {record.offset}"
    try:
        rejected = _decode_rejected(record.value or b"")
    except msgspec.DecodeError as error:
        raise KafkaFailure(f"{place} was not written by a worker of this release: {error}") from None
    if rejected.format != REJECTED_FORMAT:
        raise KafkaFailure(f"{place} has format {rejected.format}; this release reads {REJECTED_FORMAT}")
    return rejected
