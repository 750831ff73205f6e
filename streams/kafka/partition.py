"""One events partition in a worker's hands: fence, restore, then a transaction for each batch."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition

from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ...schemas.privacy import ALL_PRIVATE
from ..metrics import Metrics
from .checkpoint import CHECKPOINT_FORMAT, Checkpoint
from .cluster import log, open_consumer
from .compacted import Mirror
from .horizon import Horizon
from .internals import give_bare_records
from .layout import Layout
from .processor import Processor, Work
from .reader import Reader
from .registry import KafkaRegistry
from .settings import KafkaFailure, KafkaSettings
from .writer import Writer

# The event loop gets a turn this often, so that heartbeats are on time with any model.
_TURN_SECONDS = 0.02
_STATE_RECORDS_A_TURN = 250
# A snapshot is due after a partition's share of this much work, which a restore would do again, or after this long.
SNAPSHOT_WORK_SECONDS = 3.0
SNAPSHOT_SECONDS = 30.0


@dataclass(frozen=True)
class Clock:
    now: Callable[[], float] = time.time
    """Unix time, to compare with record times."""
    stopwatch: Callable[[], float] = time.perf_counter


@dataclass
class Shared:
    """What all of a worker's partitions use. `model` changes with a promotion or a rollback."""

    settings: KafkaSettings
    layout: Layout
    models_topic: Mapping[str, bytes]
    versions: Callable[[str], Model]
    model: Model
    expiry: Expiry
    metrics: Metrics
    clock: Clock


class Partition:
    """Get one from `restore`. After any error, drop it and restore another: memory may be ahead of Kafka."""

    def __init__(self, shared: Shared, reader: Reader, writer: Writer, processor: Processor) -> None:
        self.reader = reader
        self.processor = processor
        self.offset = processor.checkpoint.offset
        """Everything before this is committed."""
        self._shared = shared
        self._writer = writer
        self._clock = shared.clock
        self._horizon = Horizon(reader.place.partition, shared.models_topic)
        self._work_seconds = 0.0
        self._swept_at = self._aimed_at = shared.clock.stopwatch()

    @classmethod
    async def restore(cls, shared: Shared, reader: Reader, writer: Writer, saved: Mirror) -> "Partition":
        """Loads the snapshot in `saved`, and brings its games up to the checkpoint."""
        first, end, (topic, number) = await reader.first(), await reader.end(), reader.place
        fresh = Checkpoint(first, first, shared.model.version, shared.expiry, 0.0, format=CHECKPOINT_FORMAT)
        processor = Processor(shared.settings, number, shared.layout, saved, shared.versions, fresh)
        partition = cls(shared, reader, writer, processor)
        if partition.offset > end:
            raise KafkaFailure(
                f"{topic} partition {number} ends at offset {end}, but was read up to {partition.offset}. "
                f"If the topic was created again, delete {shared.settings.state} too, or use another --prefix"
            )
        if broken := processor.close_broken_games(saved, first, shared.clock.now()):
            log.error("%d games expire: %s partition %d lost events since their snapshot", len(broken), topic, number)
        processor.checkpoint.migrate(shared.clock.now())
        await partition._recompute(max(first, processor.checkpoint.snapshot_offset))
        lost = first - partition.offset
        await partition.commit([], max(first, partition.offset), snapshot=True)
        if lost > 0:
            log.error("Retention deleted %d offsets of %s partition %d before they were read", lost, topic, number)
            shared.metrics.lost_offsets.inc(lost)
        return partition

    async def commit(self, records: Sequence[Any], offset: int, *, snapshot: bool = False) -> None:
        """Analyses and commits `records`, which must be all that lie between `self.offset` and `offset`."""
        if records and self._model_is_new():
            # The model changes only at a snapshot, and games that begin in this batch are owed the new one.
            await self.commit([], self.offset)
        await self._analyse(records)
        await self._move_horizon(offset)
        self._sweep_if_due()
        if snapshot or self.processor.work.needs_snapshot or self._model_is_new():
            await self._add_snapshot(offset)
        if records or self.processor.work.outbox:
            work = self.processor.take_work(records[0].offset if records else offset, offset)
            await self._writer.write(work.outbox)
            self._count(work, records)
        self.offset = offset

    async def _recompute(self, position: int) -> None:
        while position < self.offset:
            records, position = await self.reader.read(position)
            await self._analyse([record for record in records if record.offset < self.offset])
            # These results were committed before.
            self.processor.work = Work()

    async def _analyse(self, records: Sequence[Any]) -> None:
        stopwatch, now = self._clock.stopwatch, self._clock.now()
        began = stopwatch()
        for run in self.processor.sort(records):
            self.processor.analyse(run, now)
            if (spent := stopwatch() - began) > _TURN_SECONDS:
                self._work_seconds += spent
                await asyncio.sleep(0)
                began = stopwatch()
        if records:
            self._work_seconds += stopwatch() - began

    async def _move_horizon(self, offset: int) -> None:
        horizon = self._horizon
        if not horizon.goal and self._clock.stopwatch() - self._aimed_at > SNAPSHOT_SECONDS:
            self._aimed_at = self._clock.stopwatch()
            reported = horizon.reported(max(self.reader.count_partitions(), self._shared.layout.events))
            horizon.aim(self._clock.now(), reported, await self.reader.end())
        if report := horizon.reach(offset):
            self.processor.work.outbox[self._shared.settings.models, 0] += report

    def _sweep_if_due(self) -> None:
        homes, checkpoint = self._shared.layout.events, self.processor.checkpoint
        late = self._clock.stopwatch() - self._swept_at > SNAPSHOT_SECONDS
        if self._work_seconds > (0 if late else SNAPSHOT_WORK_SECONDS / homes):
            # Without strays, a long backlog need not keep all its games in memory.
            strays = checkpoint.clock < checkpoint.strays_until or self.reader.count_partitions() > homes
            self.processor.sweep(self._horizon.time if strays else self._clock.now())
            self._work_seconds, self._swept_at = 0.0, self._clock.stopwatch()

    async def _add_snapshot(self, offset: int) -> None:
        changes = self.processor.take_snapshot(offset, self._shared.model, self._shared.expiry)
        for start in range(0, len(changes), _STATE_RECORDS_A_TURN):
            self.processor.store(changes[start : start + _STATE_RECORDS_A_TURN])
            await asyncio.sleep(0)

    def _model_is_new(self) -> bool:
        return self.processor.checkpoint.model != self._shared.model.version

    def _count(self, work: Work, records: Sequence[Any]) -> None:
        metrics = self._shared.metrics
        metrics.count(work.events, work.rejections, work.repeats)
        if records:
            metrics.latency.observe(max(0.0, self._clock.now() - records[0].timestamp / 1000))
        if work.forwarded:
            metrics.forwarded.inc(work.forwarded)
        for game in work.all_private:
            metrics.all_private_games.inc()
            log.warning("Game %r: %s", game, ALL_PRIVATE)


@asynccontextmanager
async def open_partition(shared: Shared, registry: KafkaRegistry, number: int) -> AsyncIterator[Partition]:
    settings = shared.settings
    # From here on no earlier owner can commit, and whatever it had in flight is committed or aborted.
    async with (
        Writer(settings, settings.writer_of(number)) as writer,
        open_consumer(settings, auto_offset_reset="none") as consumer,
        open_consumer(settings, isolation_level="read_uncommitted", metadata_max_age_ms=15_000) as offsets,
    ):
        saved = await _read_state(settings, TopicPartition(settings.state, number % shared.layout.state), offsets)
        # The last owner may have had a model that this worker has not yet heard of.
        await registry.refresh()
        give_bare_records(consumer)
        reader = Reader(TopicPartition(settings.events, number), consumer, offsets)
        partition = await Partition.restore(shared, reader, writer, saved)
        del saved
        yield partition


async def _read_state(settings: KafkaSettings, place: TopicPartition, offsets: AIOKafkaConsumer) -> Mirror:
    saved = Mirror(place)
    async with open_consumer(settings, max_partition_fetch_bytes=8 << 20, fetch_max_wait_ms=50) as consumer:
        consumer.assign([place])
        await saved.refresh(consumer, (await offsets.end_offsets([place]))[place])
    return saved
