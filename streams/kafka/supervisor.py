"""Runs a worker's partitions, each in its own task, for whichever engine assigns them and supplies their records."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

import msgspec

from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from .cluster import TROUBLE, connect, describe, log, persist, raise_if_lasting
from .partition import Partition, Shared, open_partition
from .processor import Layout
from .registry import KafkaRegistry, open_registry
from .settings import KafkaSettings
from .status import Status

Step = Callable[[Partition], Awaitable[int | None]]
"""Advances a partition by one batch, or waits briefly. Returns its lag, or None if the broker has gone quiet."""

_RELEASE_SECONDS = 5.0


@dataclass
class _Duty:
    task: asyncio.Task[None] = field(init=False)
    partition: Partition | None = None
    released: bool = False
    lag: int = 0


class Crew:
    """The engine calls `unsettle` when a rebalance begins and `assign` when it ends, while `run` runs."""

    def __init__(self, settings: KafkaSettings, model: Model, expiry: Expiry, status: Status, step: Step) -> None:
        self.ready = asyncio.Event()
        """Set once the topics exist and the model is in the registry."""
        self._settings = settings
        self._configured = model
        self._expiry = expiry
        self._status = status
        self._step = step
        self._assigned: set[int] = set()
        self._settled = asyncio.Event()
        self._changed = asyncio.Event()
        self._duties: dict[int, _Duty] = {}
        self.offsets: dict[int, int] = {}
        """How far each partition's results are committed."""
        metrics = status.metrics
        metrics.open_games.set_function(self._open_games)
        metrics.lag.set_function(lambda: sum(duty.lag for duty in self._duties.values()))
        metrics.partitions.set_function(lambda: sum(bool(duty.partition) for duty in self._duties.values()))

    def unsettle(self) -> None:
        self._settled.clear()

    def assign(self, numbers: Iterable[int]) -> None:
        self._assigned = set(numbers)
        self._settled.set()
        self._changed.set()
        log.info("Assigned partitions %s of %s", sorted(self._assigned), self._settings.events)

    async def run(self) -> None:
        """Runs until it is cancelled, and then saves a snapshot of every partition."""
        await persist(self._run, "The worker")

    async def _run(self) -> None:
        settings = self._settings
        counts = await connect(settings, settings.predictions, settings.rejected, settings.state)
        async with open_registry(settings) as registry:
            layout = Layout(counts[settings.events], counts[settings.predictions], counts[settings.state])
            layout = msgspec.json.decode(registry.mirror.setdefault("layout", msgspec.json.encode(layout)), type=Layout)
            registry.mirror.setdefault("id", uuid.uuid4().hex.encode())
            model = registry.adopt(self._configured)
            await registry.save()
            shared = Shared(settings, layout, registry, model, self._expiry, self._status.metrics)
            self._show(model)
            self.ready.set()
            watcher = asyncio.create_task(self._watch(registry, shared))
            watcher.add_done_callback(lambda _: self._changed.set())
            try:
                while not watcher.done():
                    self._changed.clear()
                    await self._reconcile(shared)
                    await self._changed.wait()
                watcher.result()
            finally:
                watcher.cancel()
                await self._release(list(self._duties))

    async def _watch(self, registry: KafkaRegistry, shared: Shared) -> None:
        while True:
            try:
                await registry.refresh()
            except TROUBLE as error:
                raise_if_lasting(error)
                log.warning("Waiting for Kafka at %s (%s)", self._settings.hosts, describe(error))
            else:
                if self._settled.is_set():
                    self._status.progressed()
                if (version := registry.serving()) and version != shared.model.version:
                    shared.model = registry.get(version)
                    self._show(shared.model)
            await asyncio.sleep(0.25)

    async def _reconcile(self, shared: Shared) -> None:
        for duty in self._duties.values():
            if duty.task.done():
                duty.task.result()
        await self._release(list(self._duties.keys() - self._assigned))
        for number in self.offsets.keys() - self._duties.keys():
            del self.offsets[number]
        for number in self._assigned - self._duties.keys():
            duty = self._duties[number] = _Duty()
            duty.task = asyncio.create_task(self._work(shared, number, duty))
            duty.task.add_done_callback(lambda _: self._changed.set())
            self._status.progressed(f"partition {number}")

    async def _release(self, numbers: list[int]) -> None:
        duties = [self._duties[number] for number in numbers]
        for duty in duties:
            duty.released = True
            if duty.partition is None:
                duty.task.cancel()
        deadline = time.monotonic() + _RELEASE_SECONDS
        while pending := [duty.task for duty in duties if not duty.task.done()]:
            if time.monotonic() >= deadline:
                for task in pending:
                    task.cancel()
            await asyncio.wait(pending, timeout=1)
        for number, duty in zip(numbers, duties, strict=True):
            del self._duties[number]
            self._status.forget(f"partition {number}")
            if not duty.task.cancelled():
                duty.task.exception()

    async def _work(self, shared: Shared, number: int, duty: _Duty) -> None:
        while not duty.released:
            try:
                # Opening fences the other owner, so a worker that may have lost the partition first asks the group.
                await self._settled.wait()
                await self._hold(shared, number, duty)
            except TROUBLE as error:
                raise_if_lasting(error)
                duty.partition = None
                if not duty.released:
                    # The usual cause is a new owner, of which the group is about to tell us.
                    await asyncio.sleep(1)
                    log.warning("Partition %d will be restored again (%s)", number, describe(error))
                    shared.metrics.recoveries.inc()
                    await connect(self._settings, say=log.debug)

    async def _hold(self, shared: Shared, number: int, duty: _Duty) -> None:
        async with open_partition(shared, number) as partition:
            duty.partition = partition
            log.info("Partition %d is ready at offset %d", number, partition.offset)
            while not duty.released:
                if (lag := await self._step(partition)) is not None:
                    duty.lag = lag
                    self._status.progressed(f"partition {number}")
                self.offsets[number] = partition.offset
            await partition.advance([], partition.offset, snapshot=True)

    def _show(self, model: Model) -> None:
        log.info("New games get model %s", model.version)
        self._status.metrics.show_model(model.version)

    def _open_games(self) -> int:
        partitions = [duty.partition for duty in self._duties.values() if duty.partition]
        games = (game for partition in partitions for game in partition.processor.analyzer.games.values())
        return sum(1 for game in games if game.table and not game.table.ended)
