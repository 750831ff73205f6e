"""The runtime in front of Kafka: events go to the workers, and their predictions come back to fill the store."""

import asyncio
from contextlib import aclosing

from ...models.analyzer.analyzer import Outcome
from ...schemas.api import RejectedEvent
from ...schemas.codec import InvalidEvent, rejection, unix_time
from ...schemas.moderation import JournalEntry
from ...schemas.predictions import Rejection
from ..kafka.cluster import persist, together
from ..kafka.follower import Followed, Positions, follow
from ..kafka.journal import append, follow_journal
from ..kafka.publisher import Publisher
from ..kafka.registry import open_registry
from ..kafka.settings import KafkaFailure, KafkaSettings
from .database import StorageError
from .kafka_status import KafkaStatus
from .runtime import (
    BATCH_EVENTS,
    Arrival,
    Chore,
    Freshness,
    Runtime,
    Sink,
    Unavailable,
    rejections_among,
    withdrawn_by,
)

_READ_BACK_SECONDS = 30
_SAVE_POSITION = "INSERT OR REPLACE INTO positions VALUES (?, ?, ?)"


class KafkaFront(Runtime):
    knows_moderators = False

    def __init__(self, sink: Sink, settings: KafkaSettings) -> None:
        super().__init__(sink)
        self._settings = settings
        self._publisher: Publisher | None = None
        self._status = KafkaStatus(self.database.reader.execute("SELECT max(updated_at) FROM games").fetchone()[0])
        self._journal_read = asyncio.Condition()
        self._awaited: list[set[str]] = []
        """For each call of `journal`, the keys that have not come back yet."""

    def chores(self) -> list[Chore]:
        return [*super().chores(), self._use_kafka, lambda: self._status.watch(self._settings)]

    def trouble(self) -> str | None:
        return self._broker_trouble() or super().trouble()

    def freshness(self) -> Freshness:
        trouble, current_at = self._status.freshness()
        return Freshness(self.trouble() or trouble, current_at)

    def _broker_trouble(self) -> str | None:
        connected = self._publisher and self.knows_moderators
        return self._status.broker_trouble() or (None if connected else "Kafka has not answered yet")

    async def _take(self, arrivals: list[Arrival]) -> list[Outcome | None]:
        if (trouble := self._broker_trouble()) or not self._publisher:
            raise Unavailable(trouble)
        outcomes: list[Outcome | None] = [_refusal(arrival) for arrival in arrivals]
        if rejections := rejections_among(arrivals, outcomes):
            async with self.database.transaction() as db:
                self.sink.record_rejections(db, rejections)
            self.metrics.count(0, len(rejections))
        passed = [arrival for arrival, refusal in zip(arrivals, outcomes, strict=True) if not refusal]
        try:
            await self._publisher.publish((it.event.game or "", it.raw) for it in passed)
        except KafkaFailure as error:
            raise Unavailable(str(error)) from None
        return outcomes

    async def journal(self, entries: list[JournalEntry]) -> None:
        """Entries are applied only as they are read back, so that every server applies them in one order."""
        if trouble := self.trouble():
            raise Unavailable(trouble)
        # An erasure covers what the store had when it was asked for.
        if any(it.action and it.action.erased for it in entries) and (backlog := self._status.backlog()):
            raise Unavailable(f"{backlog}, so an erasure now would miss some lines")
        self._awaited.append(awaited := {entry.key for entry in entries})
        try:
            if withdrawn := withdrawn_by(entries):
                async with open_registry(self._settings, patience=_READ_BACK_SECONDS) as registry:
                    registry.forget_games(withdrawn)
                    await registry.save()
            await append(self._settings, entries)
            async with asyncio.timeout(_READ_BACK_SECONDS), self._journal_read:
                await self._journal_read.wait_for(lambda: not awaited)
        except KafkaFailure as error:
            raise Unavailable(str(error)) from None
        except TimeoutError:
            raise Unavailable("Kafka has the change, but this server has not yet read it back") from None
        finally:
            self._awaited = [other for other in self._awaited if other is not awaited]

    async def count_open_games(self) -> int:
        return (await self.database.scan("SELECT count(*) FROM games WHERE NOT ended"))[0][0]

    async def _use_kafka(self) -> None:
        async with Publisher(self._settings) as self._publisher:
            await together(
                persist(self._follow_registry, "Reading the model versions"),
                persist(lambda: _past_full_disk(self._follow_journal), "Reading the moderators' decisions"),
                _past_full_disk(self._follow_predictions),
            )

    async def _follow_registry(self) -> None:
        async with open_registry(self._settings) as registry:
            self.registry = registry
            while True:
                await asyncio.sleep(1)
                await registry.refresh()

    async def _follow_journal(self) -> None:
        topic = self._settings.moderation
        position = (await self._positions()).get((topic, 0), 0)
        async with aclosing(follow_journal(self._settings, position)) as batches:
            async for entries, position, caught_up in batches:
                if entries:
                    async with self.database.transaction() as db:
                        self.sink.apply(db, entries)
                        db.execute(_SAVE_POSITION, (topic, 0, position))
                    self.sink.committed()
                self.knows_moderators |= caught_up
                for awaited in self._awaited:
                    awaited.difference_update(entry.key for entry in entries)
                async with self._journal_read:
                    self._journal_read.notify_all()

    async def _follow_predictions(self) -> None:
        # The journal comes first, so that a store that is rebuilt never shows what was erased or deleted.
        async with self._journal_read:
            await self._journal_read.wait_for(lambda: self.knows_moderators)
        positions = {
            place: at for place, at in (await self._positions()).items() if place[0] != self._settings.moderation
        }
        async with aclosing(follow(self._settings, positions)) as batches:
            async for batch in batches:
                self.metrics.lag.set(batch.lag)
                await self._store(batch)
                self._status.note_stored(batch)

    async def _positions(self) -> Positions:
        return {row[:2]: row[2] for row in await self.database.scan("SELECT topic, partition, next FROM positions")}

    async def _store(self, batch: Followed) -> None:
        """The positions go in last. If the server dies before that, what it reads again is dropped as repeats."""
        if not (batch.predictions or batch.rejected):
            return
        predictions = [(record.value or b"", record.timestamp / 1000) for record in batch.predictions]
        rejections = [RejectedEvent(it.timestamp / 1000, it.game, it.reason, it.type, it.seq) for it in batch.rejected]
        for start in range(0, len(predictions) or 1, BATCH_EVENTS):
            async with self.database.transaction() as db:
                games = self.sink.record(db, predictions[start : start + BATCH_EVENTS], may_repeat=True)
                if start + BATCH_EVENTS >= len(predictions):
                    self.sink.record_rejections(db, rejections)
                    db.executemany(_SAVE_POSITION, [(*place, offset) for place, offset in batch.positions.items()])
            self.sink.committed(games)
        self.metrics.count(len(predictions), len(batch.rejected))


async def _past_full_disk(chore: Chore) -> None:
    while True:
        try:
            return await chore()
        except StorageError:
            await asyncio.sleep(1)


def _refusal(arrival: Arrival) -> Rejection | None:
    """What can be told without the game's state. A worker finds the rest, and sends it to the dead-letter topic."""
    if isinstance(event := arrival.event, Rejection):
        return event
    try:
        unix_time(event.ts)
    except InvalidEvent as error:
        return rejection(event, error)
    return None
