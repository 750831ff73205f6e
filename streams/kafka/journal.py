"""The moderation journal on Kafka: one compacted partition, which every server reads in the same order."""

from collections.abc import AsyncGenerator, Sequence
from typing import NamedTuple

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from ...schemas.moderation import JOURNAL_FORMAT, JournalEntry
from .cluster import TROUBLE, connect, describe, open_consumer, raise_if_lasting
from .follower import until_quiet
from .settings import KafkaFailure, KafkaSettings, Outage
from .writer import Writer

_decode = msgspec.json.Decoder(JournalEntry).decode


class Read(NamedTuple):
    entries: list[JournalEntry]
    position: int
    """The next offset to read."""
    caught_up: bool
    """Everything that was written before the reading began has been given."""


async def append(settings: KafkaSettings, entries: Sequence[JournalEntry]) -> None:
    """Returns once the broker has acknowledged them. The topic must exist, as it does once it has been read."""
    records = [(entry.key.encode(), msgspec.json.encode(entry)) for entry in entries]
    try:
        async with Writer(settings) as writer:
            await writer.write({(settings.moderation, 0): records})
    except TROUBLE as error:
        raise_if_lasting(error)
        raise Outage(f"Kafka did not acknowledge the change ({describe(error)})") from None


async def follow_journal(
    settings: KafkaSettings, position: int = 0, patience: float | None = None
) -> AsyncGenerator[Read, None]:
    """The entries from `position` on, without end, and an empty batch when there are none. Outages are raised."""
    await connect(settings, settings.moderation, patience=patience)
    partition = TopicPartition(settings.moderation, 0)
    try:
        async with open_consumer(settings) as consumer:
            consumer.assign([partition])
            end = (await consumer.end_offsets([partition]))[partition]
            # A topic that was made again is shorter than the stored position, and entries may safely come twice.
            consumer.seek(partition, position if position <= end else 0)
            async for fetched in until_quiet(consumer, [partition]):
                entries = [_entry(record) for record in fetched.get(partition, []) if record.value]
                position = await consumer.position(partition)
                yield Read(entries, position, position >= end)
            raise Outage(f"{settings.moderation} does not answer")
    except TROUBLE as error:
        raise_if_lasting(error)
        raise Outage(f"Reading {settings.moderation} failed ({describe(error)})") from None


def _entry(record: ConsumerRecord) -> JournalEntry:
    place = f"{record.topic} offset {record.offset}"
    try:
        entry = _decode(record.value or b"")
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise KafkaFailure(f"{place} was not written by a server of this release: {error}") from None
    if entry.format != JOURNAL_FORMAT:
        raise KafkaFailure(f"{place} has format {entry.format}; this release reads {JOURNAL_FORMAT}")
    return entry
