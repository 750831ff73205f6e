"""One events partition in a worker's hands: fence, restore, then a transaction for each batch."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition

from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ...schemas.privacy import ALL_PRIVATE
from ..metrics import Metrics
from .cluster import log, open_consumer
from .compacted import Mirror
from .processor import Checkpoint, Layout, Processor
from .registry import KafkaRegistry
from .settings import KafkaFailure, KafkaSettings
from .writer import Writer

FORWARDED = "tellstream-forwarded"
"""The header on an event that a worker passed on to its game's home."""

BATCH = 5000
# The event loop gets a turn this often, so that heartbeats are on time with any model.
_TURN_SECONDS = 0.02
_STATE_RECORDS_A_TURN = 250
# A snapshot is due after a partition's share of this much work, which a restore would do again, or after this long.
_SNAPSHOT_WORK_SECONDS = 3.0
_SNAPSHOT_SECONDS = 30.0
_TOP_UP_MS = 15
_IDLE_MS = 250


@dataclass
class Shared:
    """What all of a worker's partitions use. `model` changes with a promotion or a rollback."""

    settings: KafkaSettings
    layout: Layout
    registry: KafkaRegistry
    model: Model
    expiry: Expiry
    metrics: Metrics


class Partition:
    """Get one from `open_partition`. After any error, drop it and open another: memory may be ahead of Kafka."""

    def __init__(
        self, shared: Shared, place: TopicPartition, writer: Writer, reader: AIOKafkaConsumer, processor: Processor
    ) -> None:
        self.place = place
        self.processor = processor
        self.reader = reader
        self.offset = processor.checkpoint.offset
        """Everything before this is committed."""
        self._shared = shared
        self._writer = writer
        self._work_seconds = 0.0
        self._swept_at = time.monotonic()

    async def read(self, start: int) -> tuple[list[Any], int]:
        """Committed records from `start`, perhaps none, and the offset after them."""
        reader, place = self.reader, self.place
        if await reader.position(place) != start:
            reader.seek(place, start)
        records = (await reader.getmany(max_records=BATCH)).get(place, [])
        if len(records) < BATCH:
            # What was fetched during the last commit is only the first of the records that arrived during it.
            wait = _TOP_UP_MS if records else _IDLE_MS
            records += (await reader.getmany(timeout_ms=wait, max_records=BATCH)).get(place, [])
        return records, await reader.position(place)

    async def advance(self, records: Sequence[Any], offset: int, *, snapshot: bool = False) -> None:
        """Analyses and commits `records`, which must be all that lie between `self.offset` and `offset`."""
        processor, shared = self.processor, self._shared
        if records and processor.checkpoint.model != shared.model.version:
            # The model changes only at a snapshot, and games that begin in this batch are owed the new one.
            await self.advance([], self.offset)
        await self._analyse(records)
        processor.checkpoint.offset = offset
        if self._sweep_is_due():
            processor.sweep()
            snapshot, self._work_seconds, self._swept_at = True, 0.0, time.monotonic()
        if snapshot or processor.checkpoint.model != shared.model.version:
            changes = processor.take_snapshot(shared.model, shared.expiry)
            for start in range(0, len(changes), _STATE_RECORDS_A_TURN):
                processor.store(changes[start : start + _STATE_RECORDS_A_TURN])
                await asyncio.sleep(0)
        elif not records:
            self.offset = offset
            return
        work = processor.take_work()
        await self._writer.write(work.outbox, headers={shared.settings.events: [(FORWARDED, b"")]})
        self.offset = offset
        shared.metrics.count(work.events, work.rejections, work.repeats)
        if records:
            shared.metrics.latency.observe(max(0.0, time.time() - records[0].timestamp / 1000))
        if work.forwarded:
            shared.metrics.forwarded.inc(work.forwarded)
        for game in work.all_private:
            shared.metrics.all_private_games.inc()
            log.warning("Game %r: %s", game, ALL_PRIVATE)

    async def recompute(self, first: int, end: int) -> None:
        """Brings the games from the snapshot up to the checkpoint. The log holds offsets `first` to `end`."""
        checkpoint, where = self.processor.checkpoint, f"{self.place.topic} partition {self.place.partition}"
        if checkpoint.offset > end:
            raise KafkaFailure(
                f"{where} ends at offset {end}, but was read up to {checkpoint.offset}. "
                f"If the topic was created again, delete {self._shared.settings.state} too, or use another --prefix"
            )
        position = checkpoint.snapshot_offset
        if position < min(first, checkpoint.offset):
            log.error("%s lost events that were newer than its snapshot, so its open games are expired", where)
            self.processor.close_games()
            position = checkpoint.offset
        while position < checkpoint.offset:
            records, position = await self.read(position)
            await self._analyse([record for record in records if record.offset < checkpoint.offset])
            self.processor.discard_work()
        await self.advance([], max(first, checkpoint.offset), snapshot=True)

    async def _analyse(self, records: Sequence[Any]) -> None:
        began = time.perf_counter()
        for run in self.processor.sort(records):
            self.processor.analyse(run)
            if (spent := time.perf_counter() - began) > _TURN_SECONDS:
                self._work_seconds += spent
                await asyncio.sleep(0)
                began = time.perf_counter()
        if records:
            self._work_seconds += time.perf_counter() - began

    def _sweep_is_due(self) -> bool:
        late = time.monotonic() - self._swept_at > _SNAPSHOT_SECONDS
        return self._work_seconds > (0 if late else _SNAPSHOT_WORK_SECONDS / self._shared.layout.events)


@asynccontextmanager
async def open_partition(shared: Shared, number: int) -> AsyncIterator[Partition]:
    settings = shared.settings
    events = TopicPartition(settings.events, number)
    # From here on no earlier owner can commit, and whatever it had in flight is committed or aborted.
    async with (
        Writer(settings, f"{settings.prefix}.worker-{number}") as writer,
        open_consumer(settings, auto_offset_reset="none") as reader,
    ):
        processor, first, end = await _restore(shared, events)
        reader.assign([events])
        reader.seek(events, max(first, processor.checkpoint.snapshot_offset))
        partition = Partition(shared, events, writer, reader, processor)
        lost = first - partition.offset
        await partition.recompute(first, end)
        if lost > 0:
            log.error("Retention deleted %d offsets of %s partition %d before they were read", lost, *events)
            shared.metrics.lost_offsets.inc(lost)
        yield partition


async def _restore(shared: Shared, events: TopicPartition) -> tuple[Processor, int, int]:
    """The games as of the last snapshot, and the first and end offsets of the events."""
    settings = shared.settings
    saved = Mirror(TopicPartition(settings.state, events.partition % shared.layout.state))
    # The true ends: another writer's open transaction can hide records that were committed after it began.
    async with open_consumer(settings, isolation_level="read_uncommitted") as probe:
        ends = await probe.end_offsets([events, saved.partition])
        first = (await probe.beginning_offsets([events]))[events]
    async with open_consumer(settings, max_partition_fetch_bytes=8 << 20) as consumer:
        consumer.assign([saved.partition])
        await saved.refresh(consumer, ends[saved.partition])
    # The last owner may have had a model that this worker has not yet heard of.
    await shared.registry.refresh()
    fresh = Checkpoint(first, first, shared.model.version, shared.expiry, 0.0)
    return Processor(settings, events.partition, shared.layout, saved, shared.registry.get, fresh), first, ends[events]
