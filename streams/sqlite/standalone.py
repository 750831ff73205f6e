"""The runtime without Kafka. An event is acknowledged once its prediction is in the backlog.

The history and the games' state follow in larger steps, which cost far less for each event.
"""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from sqlite3 import Connection

from ...models.analyzer.analyzer import Outcome
from ...models.analyzer.engine import Engine
from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ...schemas.events import Label
from ...schemas.learning import teaches
from ...schemas.moderation import AuditEntry, JournalEntry
from ...schemas.predictions import Rejection
from ...schemas.privacy import ALL_PRIVATE
from ..views.rows import read_row
from . import backlog
from .database import StorageError, log
from .learner_process import LearnerProcess
from .registry import FolderRegistry
from .runtime import Arrival, Chore, Runtime, Sink, rejections_among, withdrawn_by
from .state import StoredAnalyzer

# Events wait for each step, so a step takes few games.
_GAMES_AT_ONCE = 50
_AGEING_SECONDS = 30.0
_RECORDING_SECONDS = 1.0
_SAVING_SECONDS = 10.0
# In bytes of predictions. These bound the memory, and the time that a start after a crash takes.
_MOST_UNRECORDED = 4 << 20
_MOST_UNSAVED = 32 << 20
_PRIVATE = b'{"type":"private"'
_ADD_LESSON = "INSERT INTO lessons (game, n) SELECT game, ?2 FROM games WHERE game = ?1"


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
        self._settling = asyncio.Lock()
        self._unsaved_size = 0
        # State that this release cannot read should stop the start, and not each request.
        self._analyzer.check_stored()

    @cached_property
    def _analyzer(self) -> StoredAnalyzer:
        analyzer = StoredAnalyzer(self.database.writer, self.model, self._expiry, self._registry.get, self._flag)
        analyzer.recover(backlog.unsaved(self.database.reader))
        return analyzer

    @cached_property
    def _unrecorded(self) -> backlog.Unrecorded:
        return backlog.unrecorded(self.database.reader)

    def _reset(self) -> None:
        """After a failed transaction the memory may be ahead of the disk. It is read again, as after a crash."""
        for name in ("_analyzer", "_unrecorded"):
            vars(self).pop(name, None)

    def _flag(self, game: str) -> None:
        self.metrics.all_private_games.inc()
        log.warning("Game %r: %s", game, ALL_PRIVATE)

    async def _take(self, arrivals: list[Arrival]) -> list[Outcome | None]:
        self.database.check()
        if self._unrecorded.size > _MOST_UNRECORDED:
            await self.catch_up()
        games = {it.event.game for it in arrivals if it.event.game}
        if not all(map(self._analyzer.is_running, games)):
            await self._follow_registry()
        async with self.database.transaction(self._reset, small=True) as db:
            unrecorded = self._unrecorded
            outcomes = self._analyse(arrivals)
            entry, to_save = _entry_for(arrivals, outcomes)
            entry.saved = self._analyzer.store(to_save, touched=games)
            if entry.predictions or entry.saved:
                backlog.append(db, entry)
            accepted, rejections = len(entry.predictions), []
            if accepted < len(arrivals):
                self.sink.record_rejections(db, rejections := rejections_among(arrivals, outcomes))
        unrecorded.add(entry, games)
        self.sink.committed(games)
        self.metrics.count(accepted, len(rejections), len(arrivals) - accepted - len(rejections))
        self.metrics.latency.observe(time.time() - arrivals[0].at)
        return outcomes

    def _analyse(self, arrivals: list[Arrival]) -> list[Outcome | None]:
        events = [it.event for it in arrivals if not isinstance(it.event, Rejection)]
        times = [it.at for it in arrivals if not isinstance(it.event, Rejection)]
        outcomes = map(self._analyzer.apply, events, times)
        if len(events) == len(arrivals):
            return list(outcomes)
        analysed = iter(outcomes)
        return [it.event if isinstance(it.event, Rejection) else next(analysed) for it in arrivals]

    async def _follow_registry(self) -> None:
        """New games get a promoted or rolled-back model from the moment that it is in the registry."""
        if self._registry.has_changed():
            self._serving = self._registry.serving()
        if (version := self._serving) and version != self.model.version:
            engine = await asyncio.to_thread(lambda: self._registry.get(version).derived(Engine))
            self.model = self._analyzer.model = engine.model
            log.info("New games now get model %s", version)

    async def catch_up(self, game: str | None = None) -> None:
        if self._unrecorded.concerns(game):
            self.database.check()
            async with self.database.transaction(self._reset) as db:
                self._record(db)
            self._unrecorded = backlog.Unrecorded()

    def _record(self, db: Connection) -> None:
        if (unrecorded := self._unrecorded).predictions:
            self.sink.record(db, unrecorded.predictions)
            db.executemany(_ADD_LESSON, unrecorded.lessons)
            backlog.append(db, backlog.Entry(recorded=True))
            self._unsaved_size += unrecorded.size

    def _save(self, db: Connection, games: Iterable[str]) -> None:
        backlog.append(db, backlog.Entry(saved=self._analyzer.store(games)))

    async def settle(self) -> None:
        async with self._settling:
            self.database.check()
            if not backlog.end(self.database.reader):
                return
            async with self.database.transaction(self._reset) as db:
                self._record(db)
                through = backlog.end(db)
            self._unrecorded, self._unsaved_size = backlog.Unrecorded(), 0
            changed = sorted(self._analyzer.changed_games())
            for start in range(0, len(changed), _GAMES_AT_ONCE):
                async with self.database.transaction(self._reset) as db:
                    self._save(db, changed[start : start + _GAMES_AT_ONCE])
            async with self.database.transaction(self._reset) as db:
                # If no event came in between, the entries about the steps above can go too.
                backlog.trim(db, through if self._analyzer.changed_games() or self._unrecorded.size else backlog.end(db))

    async def _keep_writing(self) -> None:
        settled_at = time.monotonic()
        while True:
            await asyncio.sleep(_RECORDING_SECONDS)
            with suppress(StorageError):
                await self.catch_up()
                if self._unsaved_size > _MOST_UNSAVED or time.monotonic() > settled_at + _SAVING_SECONDS:
                    await self.settle()
                    settled_at = time.monotonic()

    async def journal(self, entries: list[JournalEntry]) -> None:
        if withdrawn := withdrawn_by(entries):
            with self._registry.writing():
                self._registry.forget_games(withdrawn)
            # In short steps, which leaves little for the one below.
            await self.settle()
        async with self._settling, self.database.transaction(self._reset) as db:
            self._record(db)
            if withdrawn:
                for entry in entries:
                    if entry.action:
                        self._drop_state(db, entry.action)
                # The backlog has a copy of what is withdrawn, so it must go whole.
                self._save(db, self._analyzer.changed_games())
                backlog.trim(db, backlog.end(db))
            self.sink.apply(db, entries)
        self._unrecorded = backlog.Unrecorded()
        self.sink.committed()

    def _drop_state(self, db: Connection, action: AuditEntry) -> None:
        for game in action.withdrawn:
            if action.erased:
                self._analyzer.forget_names(game, self.sink.names_of(db, action.erased, game), action.at)
            else:
                self._analyzer.close(game, action.at)
            self._save(db, [game])

    async def age(self, now: float) -> None:
        """Expires the games whose time is up."""
        await self.settle()
        due = [game for (game,) in await self.database.scan("SELECT game FROM state WHERE deadline < ?", now)]
        for start in range(0, len(due), _GAMES_AT_ONCE):
            async with self.database.transaction(self._reset) as db:
                self._analyzer.age(games := due[start : start + _GAMES_AT_ONCE], now)
                self._save(db, games)

    async def _keep_ageing(self) -> None:
        while True:
            with suppress(StorageError):
                await self.age(time.time())
            await asyncio.sleep(_AGEING_SECONDS)

    async def count_open_games(self) -> int:
        with suppress(StorageError):
            await self.settle()
        return (await self.database.scan("SELECT count(*) FROM state WHERE open AND deadline >= ?", time.time()))[0][0]

    def chores(self) -> list[Chore]:
        learning = [self._learner.run] if self._learner else []
        return [*super().chores(), self._keep_writing, self._keep_ageing, *learning]


def _entry_for(arrivals: list[Arrival], outcomes: list[Outcome | None]) -> tuple[backlog.Entry, set[str]]:
    """The batch's entry, and the games whose state must be stored with it, since it cannot be told from the entry.

    A private event leaves no words to analyse again, a rejected one can mark its game's id as reused, and a label may
    have found its game expired.
    """
    entry, to_save = backlog.Entry(), set()
    for arrival, outcome in zip(arrivals, outcomes, strict=True):
        event = arrival.event
        if isinstance(event, Rejection):
            continue
        if isinstance(outcome, bytes):
            entry.predictions.append(outcome)
            entry.times.append(arrival.at)
            if outcome.startswith(_PRIVATE):
                to_save.add(event.game)
            elif teaches(event):
                entry.lessons.append((event.game, read_row(outcome).n))
                if isinstance(event, Label):
                    to_save.add(event.game)
        elif isinstance(outcome, Rejection):
            to_save.add(event.game)
    return entry, to_save
