"""A Faust agent over the same partitions, state and topics as the default engine.

Faust shares out the partitions and delivers the events. The state is not a Faust Table, whose changelog is not
committed with the outputs: after a crash that counts events twice. Faust's offsets are not relied on either. An event
that it delivers again is dropped, and one that it skips, as it may in a rebalance, is read from the topic.
"""

import asyncio
import time
from collections import defaultdict, deque
from contextlib import suppress
from typing import Any, NamedTuple

import faust

from ...models.analyzer.analyzer import Analyzer
from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ..kafka.cluster import together
from ..kafka.internals import mend_fetches, read_committed
from ..kafka.partition import Partition
from ..kafka.reader import BATCH
from ..kafka.settings import KafkaSettings
from ..kafka.status import Status
from ..kafka.supervisor import Supervisor
from ..metrics import Metrics

# If Faust delivers nothing for this long though events are waiting, it has skipped them.
_OVERDUE_SECONDS = 3.0
_LOOK_SECONDS = 1.0


class _Delivery(NamedTuple):
    topic: str
    partition: int
    offset: int
    timestamp: int
    value: bytes | None
    headers: Any


class _Inbox:
    """What Faust has delivered for one partition. The agent never waits, because that would hold up a rebalance."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._deliveries: deque[_Delivery] = deque()
        self._arrived = asyncio.Event()
        self._delivered_up_to = 0
        self._end = 0
        self._looked_at = 0.0
        self._waiting_since = time.monotonic()

    def put(self, message: Any) -> None:
        self._delivered_up_to = message.offset + 1
        self._arrived.set()
        if len(self._deliveries) < 2 * BATCH:
            place = (message.topic, message.partition, message.offset)
            self._deliveries.append(_Delivery(*place, round(message.timestamp * 1000), message.value, message.headers))

    async def step(self, partition: Partition) -> int:
        reader = partition.reader
        if self._delivered_up_to <= partition.offset and not self._overdue(partition):
            self._arrived.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), 0.25)
        records: list[Any] = self._take(partition.offset)
        offset = partition.offset + len(records)
        if records:
            self._waiting_since = time.monotonic()
        elif self._delivered_up_to > offset or self._overdue(partition):
            records, offset = await reader.read(offset)
            self._metrics.reread.inc(len(records))
        reader.pause()
        await partition.commit(records, offset)
        if time.monotonic() - self._looked_at > _LOOK_SECONDS:
            if self._end <= offset:
                self._waiting_since = time.monotonic()
            self._end, self._looked_at = await reader.end(), time.monotonic()
        return max(0, self._end - offset)

    def _overdue(self, partition: Partition) -> bool:
        return self._end > partition.offset and time.monotonic() - self._waiting_since > _OVERDUE_SECONDS

    def _take(self, offset: int) -> list[_Delivery]:
        """The unbroken run of deliveries that begins at `offset`."""
        run: list[_Delivery] = []
        while self._deliveries and self._deliveries[0].offset <= offset + len(run):
            if (delivery := self._deliveries.popleft()).offset == offset + len(run):
                run.append(delivery)
        return run


class _SupervisorService(faust.Service):
    """Starts before the app's consumer, so that the topics exist when Faust subscribes."""

    def __init__(self, app: faust.App, supervisor: Supervisor, model: Model) -> None:
        super().__init__()
        self._app = app
        self._supervisor = supervisor
        self._model = model
        self._running: asyncio.Task[None] | None = None

    async def on_start(self) -> None:
        adapt_consumer(self._app)
        # The first line loads the kernels, which would otherwise hold up the app's other agents.
        await asyncio.to_thread(Analyzer(self._model).analyze, {"game": "warm-up", "player": "a", "text": "hi"})
        running = self._running = asyncio.create_task(self._supervisor.run())
        await together(self._supervisor.ready.wait(), _outcome(running))
        self.add_future(_outcome(running))

    async def on_stop(self) -> None:
        if self._running and self._running.cancel():
            await asyncio.wait([self._running])


def adapt_consumer(app: Any) -> None:
    """Makes the app read only committed records, and get past any header. Faust has a setting for neither."""
    thread = app.consumer._thread
    create = thread._create_worker_consumer

    def create_adapted(*arguments: Any, **options: Any) -> Any:
        consumer = create(*arguments, **options)
        read_committed(consumer)
        mend_fetches(consumer)
        return consumer

    thread._create_worker_consumer = create_adapted


async def _outcome(task: asyncio.Task[None]) -> None:
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()


def add_agent(
    app: faust.App,
    settings: KafkaSettings,
    model: Model | None = None,
    expiry: Expiry | None = None,
    status: Status | None = None,
) -> Any:
    """Makes `app` a tellstream worker, and returns the agent. `settings` must name the app's own cluster.

    The app's processes must be the only workers on `settings.prefix`, and will read only committed records on any
    topic. Pass a `status` to read its health and metrics.
    """
    model = model or Model.shipped()
    feed = Feed(settings, model, expiry or Expiry(), status or Status())
    app.add_dependency(_SupervisorService(app, feed.supervisor, model))
    return feed.attach(app)


class Feed:
    """A supervisor that takes its partitions and events from a Faust app."""

    def __init__(self, settings: KafkaSettings, model: Model, expiry: Expiry, status: Status) -> None:
        self._topic = settings.events
        self._inboxes: dict[int, _Inbox] = defaultdict(lambda: _Inbox(status.metrics))
        self.supervisor = Supervisor(settings, model, expiry, status, self._step)

    def attach(self, app: faust.App) -> Any:
        async def revoked(*_: Any, **__: Any) -> None:
            self.supervisor.unsettle()

        async def assigned(*arguments: Any, **_: Any) -> None:
            _app, places = arguments
            self.supervisor.assign(place.partition for place in places if place.topic == self._topic)

        async def analyse(stream: Any) -> None:
            """Hands tellstream's events to the analyzer."""
            async for event in stream.events():
                self._inboxes[event.message.partition].put(event.message)

        app.on_partitions_revoked.connect(revoked)
        app.on_partitions_assigned.connect(assigned)
        # Bytes, because a tombstone or a wrong type would kill a typed agent.
        events = app.topic(self._topic, key_serializer="raw", value_serializer="raw", allow_empty=True)
        return app.agent(events, name=f"{self._topic}.analyse")(analyse)

    async def _step(self, partition: Partition) -> int:
        return await self._inboxes[partition.reader.place.partition].step(partition)
