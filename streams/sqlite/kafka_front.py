"""The runtime in front of Kafka: events go to the workers, and their predictions come back to fill the history."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path

from ...models.analyzer.analyzer import Outcome
from ...schemas.api import RejectedEvent
from ...schemas.codec import InvalidEvent, unix_time
from ...schemas.predictions import Rejection
from ..kafka.cluster import persist, together
from ..kafka.follower import Followed, follow
from ..kafka.publisher import Publisher
from ..kafka.registry import open_registry
from ..kafka.settings import KafkaFailure, KafkaSettings
from . import recorder
from .database import StorageError
from .runtime import BATCH_EVENTS, Arrival, Runtime, Unavailable, rejections_among

# The registry is read every second, which also shows that a broker answers.
_SILENCE_SECONDS = 15


class KafkaFront(Runtime):
    def __init__(self, folder: Path, settings: KafkaSettings, retention: float) -> None:
        super().__init__(folder / f"{settings.predictions}.db", retention)
        self._settings = settings
        self._publisher: Publisher | None = None
        self._heard_at = -math.inf

    def _chores(self) -> list[Callable[[], Awaitable[None]]]:
        return [self._use_kafka]

    def trouble(self) -> str | None:
        return self._broker_trouble() or super().trouble()

    def _broker_trouble(self) -> str | None:
        silent = time.monotonic() - self._heard_at > _SILENCE_SECONDS
        return "Kafka does not answer" if silent or not self._publisher else None

    async def _take(self, arrivals: list[Arrival]) -> list[Outcome | None]:
        if (trouble := self._broker_trouble()) or not self._publisher:
            raise Unavailable(trouble)
        outcomes: list[Outcome | None] = [_refusal(arrival) for arrival in arrivals]
        if rejections := rejections_among(arrivals, outcomes):
            async with self.database.transaction() as db:
                recorder.record_rejections(db, rejections)
            self.metrics.count(0, len(rejections))
        passed = [arrival for arrival, refusal in zip(arrivals, outcomes, strict=True) if not refusal]
        try:
            await self._publisher.publish((event.game or "", raw) for raw, event, _ in passed)
        except KafkaFailure as error:
            raise Unavailable(str(error)) from None
        return outcomes

    async def count_open_games(self) -> int:
        return (await self.database.scan("SELECT count(*) FROM games WHERE NOT ended"))[0][0]

    async def _use_kafka(self) -> None:
        async with Publisher(self._settings) as self._publisher:
            await together(persist(self._follow_registry, "Reading the model versions"), self._follow_predictions())

    async def _follow_registry(self) -> None:
        async with open_registry(self._settings) as registry:
            self.registry = registry
            while True:
                self._heard_at = time.monotonic()
                await asyncio.sleep(1)
                await registry.refresh()

    async def _follow_predictions(self) -> None:
        while True:
            rows = await self.database.scan("SELECT topic, partition, next FROM positions")
            try:
                async with aclosing(follow(self._settings, {row[:2]: row[2] for row in rows})) as batches:
                    async for batch in batches:
                        self.metrics.lag.set(batch.lag)
                        await self._store(batch)
            except StorageError:
                await asyncio.sleep(1)

    async def _store(self, batch: Followed) -> None:
        """The positions go in last. If the server dies before that, what it reads again is dropped as repeats."""
        if not (batch.predictions or batch.rejected):
            return
        predictions = [(record.value or b"", record.timestamp / 1000) for record in batch.predictions]
        for start in range(0, len(predictions) or 1, BATCH_EVENTS):
            async with self.database.transaction() as db:
                games = recorder.record(db, predictions[start : start + BATCH_EVENTS], may_repeat=True)
                if start + BATCH_EVENTS >= len(predictions):
                    rejections = [RejectedEvent(it.timestamp / 1000, it.game, it.reason) for it in batch.rejected]
                    recorder.record_rejections(db, rejections)
                    positions = [(*partition, offset) for partition, offset in batch.positions.items()]
                    db.executemany("INSERT OR REPLACE INTO positions VALUES (?, ?, ?)", positions)
            self.history.wake(games)
        self.metrics.count(len(predictions), len(batch.rejected))


def _refusal(arrival: Arrival) -> Rejection | None:
    """What can be told without the game's state. A worker finds the rest, and sends it to the dead-letter topic."""
    if isinstance(event := arrival.event, Rejection):
        return event
    try:
        unix_time(event.ts)
    except InvalidEvent as error:
        return Rejection(str(error), event.game)
    return None
