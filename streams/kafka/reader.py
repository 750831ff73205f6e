"""Reads one partition of the events."""

from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition

from .cluster import is_quiet

BATCH = 5000
_TOP_UP_MS = 15
_IDLE_MS = 250


class Reader:
    """`consumer` is its own, and reads committed records. `offsets` may be shared, and reads uncommitted ones."""

    def __init__(self, place: TopicPartition, consumer: AIOKafkaConsumer, offsets: AIOKafkaConsumer) -> None:
        self.place = place
        self._consumer = consumer
        self._offsets = offsets

    async def read(self, start: int) -> tuple[list[Any], int]:
        """Committed records from `start`, perhaps none, and the offset after them."""
        consumer, place = self._consumer, self.place
        if not consumer.assignment():
            consumer.assign([place])
            consumer.seek(place, start)
        consumer.resume(place)
        if await consumer.position(place) != start:
            consumer.seek(place, start)
        records = (await consumer.getmany(max_records=BATCH)).get(place, [])
        if len(records) < BATCH:
            # What was fetched during the last commit is only the first of the records that arrived during it.
            wait = _TOP_UP_MS if records else _IDLE_MS
            records += (await consumer.getmany(timeout_ms=wait, max_records=BATCH)).get(place, [])
        return records, await consumer.position(place)

    def pause(self) -> None:
        """Fetches nothing until the next `read`."""
        self._consumer.pause(*self._consumer.assignment())

    def is_quiet(self) -> bool:
        return is_quiet(self._consumer, self.place)

    def lag(self, offset: int) -> int:
        """As of the last `read`."""
        return max(0, (self._consumer.highwater(self.place) or 0) - offset)

    async def first(self) -> int:
        return (await self._offsets.beginning_offsets([self.place]))[self.place]

    async def end(self) -> int:
        """The true end: an open transaction can hide records that were committed after it began."""
        return (await self._offsets.end_offsets([self.place]))[self.place]

    def count_partitions(self) -> int:
        return len(self._offsets.partitions_for_topic(self.place.topic) or ())
