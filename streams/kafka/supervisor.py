"""Runs a worker's partitions, each in its own task, for whichever engine assigns them and supplies their records."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from .cluster import TROUBLE, Say, connect, describe, log, persist, raise_if_lasting
from .layout import fix_layout
from .partition import Clock, Partition, Shared, open_partition
from .registry import KafkaRegistry, open_registry
from .settings import KafkaSettings, Outage
from .status import Status

Step = Callable[[Partition], Awaitable[int | None]]
"""Advances a partition by one batch, or waits briefly. Returns its lag, or None if the broker has gone quiet."""

_RELEASE_SECONDS = 5.0


@dataclass
class _Job:
    task: asyncio.Task[None] = field(init=False)
    partition: Partition | None = None
    released: bool = False
    lag: int = 0


class Supervisor:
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
        self._jobs: dict[int, _Job] = {}
        self.offsets: dict[int, int] = {}
        """How far each partition's results are committed."""
        metrics = status.metrics
        metrics.open_games.set_function(self._open_games)
        metrics.lag.set_function(lambda: sum(job.lag for job in self._jobs.values()))
        metrics.partitions.set_function(lambda: sum(bool(job.partition) for job in self._jobs.values()))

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
        counts = await self._connect(log.warning)
        async with open_registry(settings) as registry:
            layout = fix_layout(settings, counts, registry.mirror)
            registry.mirror.setdefault("id", uuid.uuid4().hex.encode())
            model = registry.adopt(self._configured)
            await registry.save()
            metrics = self._status.metrics
            shared = Shared(settings, layout, registry.mirror, registry.get, model, self._expiry, metrics, Clock())
            self._show(model)
            self.ready.set()
            watcher = asyncio.create_task(self._watch(registry, shared))
            watcher.add_done_callback(lambda _: self._changed.set())
            try:
                while not watcher.done():
                    self._changed.clear()
                    await self._reconcile(registry, shared)
                    await self._changed.wait()
                watcher.result()
            except Outage:
                # The topics are new ones, and must not get a snapshot of the old games.
                await self._release(list(self._jobs), patience=0)
                self.offsets.clear()
                raise
            finally:
                watcher.cancel()
                await self._release(list(self._jobs))

    async def _connect(self, say: Say) -> dict[str, int]:
        settings = self._settings
        return await connect(
            settings, settings.models, settings.predictions, settings.rejected, settings.state, say=say
        )

    async def _watch(self, registry: KafkaRegistry, shared: Shared) -> None:
        while True:
            try:
                await registry.refresh()
            except TROUBLE as error:
                raise_if_lasting(error)
                await self._connect(log.warning)
            else:
                if self._settled.is_set():
                    self._status.progressed()
                if (version := registry.serving()) and version != shared.model.version:
                    shared.model = registry.get(version)
                    self._show(shared.model)
            await asyncio.sleep(0.25)

    async def _reconcile(self, registry: KafkaRegistry, shared: Shared) -> None:
        for job in self._jobs.values():
            if job.task.done():
                job.task.result()
        await self._release(list(self._jobs.keys() - self._assigned))
        for number in self.offsets.keys() - self._jobs.keys():
            del self.offsets[number]
        for number in self._assigned - self._jobs.keys():
            job = self._jobs[number] = _Job()
            job.task = asyncio.create_task(self._work(registry, shared, number, job))
            job.task.add_done_callback(lambda _: self._changed.set())
            self._status.progressed(f"partition {number}")

    async def _release(self, numbers: list[int], patience: float = _RELEASE_SECONDS) -> None:
        jobs = [self._jobs[number] for number in numbers]
        for job in jobs:
            job.released = True
            if job.partition is None:
                job.task.cancel()
        deadline = time.monotonic() + patience
        while pending := [job.task for job in jobs if not job.task.done()]:
            if time.monotonic() >= deadline:
                for task in pending:
                    task.cancel()
            await asyncio.wait(pending, timeout=1)
        for number, job in zip(numbers, jobs, strict=True):
            del self._jobs[number]
            self._status.forget(f"partition {number}")
            if not job.task.cancelled():
                job.task.exception()

    async def _work(self, registry: KafkaRegistry, shared: Shared, number: int, job: _Job) -> None:
        while not job.released:
            try:
                # Opening fences the other owner, so a worker that may have lost the partition first asks the group.
                await self._settled.wait()
                await self._hold(registry, shared, number, job)
            except TROUBLE as error:
                raise_if_lasting(error)
                job.partition = None
                if not job.released:
                    # The usual cause is a new owner, of which the group is about to tell us.
                    await asyncio.sleep(1)
                    log.warning("Partition %d will be restored again (%s)", number, describe(error))
                    shared.metrics.recoveries.inc()
                    await self._connect(log.debug)

    async def _hold(self, registry: KafkaRegistry, shared: Shared, number: int, job: _Job) -> None:
        async with open_partition(shared, registry, number) as partition:
            job.partition = partition
            log.info("Partition %d is ready at offset %d", number, partition.offset)
            while not job.released:
                if (lag := await self._step(partition)) is not None:
                    job.lag = lag
                    self._status.progressed(f"partition {number}")
                self.offsets[number] = partition.offset
            await partition.commit([], partition.offset, snapshot=True)

    def _show(self, model: Model) -> None:
        log.info("New games get model %s", model.version)
        self._status.metrics.show_model(model.version)

    def _open_games(self) -> int:
        partitions = [job.partition for job in self._jobs.values() if job.partition]
        games = (game for partition in partitions for game in partition.processor.analyzer.games.values())
        return sum(1 for game in games if game.table and not game.table.ended)
