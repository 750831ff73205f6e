"""The runtime without Kafka. An event's prediction and its game's state reach the disk in one transaction."""

import asyncio
import time
from contextlib import suppress
from sqlite3 import Connection

from ...models.analyzer.analyzer import Outcome
from ...models.analyzer.engine import Engine
from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ...schemas.learning import teaches
from ...schemas.moderation import AuditEntry, JournalEntry
from ...schemas.predictions import Rejection
from ...schemas.privacy import ALL_PRIVATE
from ..views.rows import read_row
from .database import StorageError, log
from .learner_process import LearnerProcess
from .registry import FolderRegistry
from .runtime import Arrival, Chore, Runtime, Sink, rejections_among, withdrawn_by
from .state import StoredAnalyzer

_AGED_AT_ONCE = 50
_AGEING_SECONDS = 30.0


class Standalone(Runtime):
    def __init__(self, sink: Sink, model: Model, expiry: Expiry, learn: bool) -> None:
        super().__init__(sink)
        folder = self.database.path.parent
        self.registry = self._registry = FolderRegistry(folder)
        with self._registry.writing():
            self.model = self._registry.adopt(model)
        self._serving: str | None = None
        self._expiry = expiry
        self._learner = LearnerProcess(folder, self.database, self.metrics) if learn else None
        self._reset()
        # State that this release cannot read should stop the start, and not each request.
        for (game,) in self.database.reader.execute("SELECT game FROM state WHERE open LIMIT 1").fetchall():
            self._analyzer.restore(self._analyzer.stored(game))

    def _reset(self) -> None:
        """After a failed transaction the games in memory are ahead of the disk, so they are read again."""
        self._analyzer = StoredAnalyzer(self.database.writer, self.model, self._expiry, self._registry.get, self._flag)

    def _flag(self, game: str) -> None:
        self.metrics.all_private_games.inc()
        log.warning("Game %r: %s", game, ALL_PRIVATE)

    async def _take(self, arrivals: list[Arrival]) -> list[Outcome | None]:
        await self._follow_registry()
        async with self.database.transaction(undo=self._reset) as db:
            apply = self._analyzer.apply
            outcomes: list[Outcome | None] = []
            predictions, lessons = [], []
            for _, event, at in arrivals:
                outcomes.append(outcome := event if isinstance(event, Rejection) else apply(event, at))
                if isinstance(outcome, bytes) and not isinstance(event, Rejection):
                    predictions.append((outcome, at))
                    if teaches(event) and (row := read_row(outcome)).type != "private":
                        lessons.append((row.game, row.n))
            self._analyzer.store({event.game for _, event, _ in arrivals if event.game})
            games = self.sink.record(db, predictions)
            if lessons:
                db.executemany("INSERT INTO lessons (game, n) SELECT game, ?2 FROM games WHERE game = ?1", lessons)
            self.sink.record_rejections(db, rejections := rejections_among(arrivals, outcomes))
        self.sink.committed(games)
        self.metrics.count(len(predictions), len(rejections), len(arrivals) - len(predictions) - len(rejections))
        self.metrics.latency.observe(time.time() - arrivals[0].at)
        return outcomes

    async def _follow_registry(self) -> None:
        """New games get a promoted or rolled-back model from the moment that it is in the registry."""
        if self._registry.has_changed():
            self._serving = self._registry.serving()
        if (version := self._serving) and version != self.model.version:
            engine = await asyncio.to_thread(lambda: self._registry.get(version).derived(Engine))
            self.model = self._analyzer.model = engine.model
            log.info("New games now get model %s", version)

    async def journal(self, entries: list[JournalEntry]) -> None:
        if withdrawn := withdrawn_by(entries):
            with self._registry.writing():
                self._registry.forget_games(withdrawn)
        async with self.database.transaction(undo=self._reset) as db:
            for entry in entries:
                if entry.action:
                    self._drop_state(db, entry.action)
            self.sink.apply(db, entries)
        self.sink.committed()

    def _drop_state(self, db: Connection, action: AuditEntry) -> None:
        for game in action.withdrawn:
            if action.erased:
                self._analyzer.forget_names(game, self.sink.names_of(db, action.erased, game), action.at)
            else:
                self._analyzer.close(game, action.at)
            self._analyzer.store([game])

    async def age(self, now: float) -> None:
        """Expires the games whose time is up."""
        due = [game for (game,) in await self.database.scan("SELECT game FROM state WHERE deadline < ?", now)]
        for start in range(0, len(due), _AGED_AT_ONCE):
            async with self.database.transaction(undo=self._reset):
                self._analyzer.age(due[start : start + _AGED_AT_ONCE], now)

    async def _keep_ageing(self) -> None:
        while True:
            with suppress(StorageError):
                await self.age(time.time())
            await asyncio.sleep(_AGEING_SECONDS)

    async def count_open_games(self) -> int:
        return (await self.database.scan("SELECT count(*) FROM state WHERE open AND deadline >= ?", time.time()))[0][0]

    def chores(self) -> list[Chore]:
        return [*super().chores(), self._keep_ageing, *([self._learner.run] if self._learner else [])]
