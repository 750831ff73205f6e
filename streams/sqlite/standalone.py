"""The runtime without Kafka. An event is acknowledged once its prediction is in the backlog.

The history and the games' state follow in larger steps, which cost far less for each event.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain
from sqlite3 import Connection

from ...models.analyzer.analyzer import Outcome
from ...models.analyzer.engine import Engine
from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ...schemas.events import Label, Message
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
_GAMES_AT_ONCE = 16
_AGEING_SECONDS = 30.0
_RECORDING_SECONDS = 1.0
_SAVING_SECONDS = 10.0
# These bound the memory, and the time that a start after a crash takes.
_MOST_UNRECORDED_BYTES = 4 << 20
_MOST_UNSAVED_EVENTS = 100_000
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
        self._unsaved = 0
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
        if self._unrecorded.size > _MOST_UNRECORDED_BYTES:
            # Every event waits for this anyway, and one long step is cheaper than many.
            await self._catch_up_on(self._unrecorded.games())
        events = [it.event for it in arrivals]
        if perhaps_new := self._analyzer.not_running({event.game for event in events if event.game}):
            await self._follow_registry()
        async with self.database.transaction(self._reset, small=True) as db:
            outcomes: list[Outcome | None] = [*self._analyzer.apply_all(events, [it.at for it in arrivals])]
            entry, to_save = _entry_for(arrivals, outcomes)
            entry.saved = self._analyzer.store(to_save, loaded=perhaps_new)
            if entry.runs or entry.saved:
                self._unrecorded.follow(entry)
                backlog.append(db, entry)
            accepted, rejections = sum(map(len, entry.runs.values())), []
            if accepted < len(arrivals):
                self.sink.record_rejections(db, rejections := rejections_among(arrivals, outcomes))
        self._unsaved += accepted
        self.sink.committed(entry.runs)
        self.metrics.count(accepted, len(rejections), len(arrivals) - accepted - len(rejections))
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

    async def catch_up(self, game: str | None = None) -> None:
        behind = self._unrecorded.games() if game is None else [game] if game in self._unrecorded.runs else []
        for games in _steps(behind):
            await self._catch_up_on(games)

    async def _catch_up_on(self, games: list[str]) -> None:
        self.database.check()
        async with self.database.transaction(self._reset) as db:
            entry = self._record(db, games)
        # Only now, since a reader that finds nothing unrecorded does not wait for the commit.
        self._unrecorded.follow(entry)

    def _record(self, db: Connection, games: list[str]) -> backlog.Entry:
        runs = self._unrecorded.runs
        entry = backlog.Entry(recorded=[game for game in games if game in runs])
        if entry.recorded:
            self.sink.record(db, chain.from_iterable(runs[game] for game in entry.recorded))
            db.executemany(_ADD_LESSON, self._unrecorded.lessons_of(set(games)))
            backlog.append(db, entry)
        return entry

    def _save(self, db: Connection, games: Iterable[str]) -> None:
        backlog.append(db, backlog.Entry(saved=self._analyzer.store(games)))

    async def settle(self) -> None:
        async with self._settling:
            self.database.check()
            if not (through := backlog.end(self.database.reader)):
                return
            self._unsaved = 0
            await self.catch_up()
            for games in _steps(sorted(self._analyzer.changed_games())):
                async with self.database.transaction(self._reset) as db:
                    self._save(db, games)
            async with self.database.transaction(self._reset) as db:
                # If no event came in between, the entries for the steps above can go too.
                quiet = not (self._unrecorded.runs or self._analyzer.changed_games())
                backlog.trim(db, backlog.end(db) if quiet else through)

    async def _keep_writing(self) -> None:
        settled_at = time.monotonic()
        while True:
            await asyncio.sleep(_RECORDING_SECONDS)
            with suppress(StorageError):
                await self.catch_up()
                if self._unsaved > _MOST_UNSAVED_EVENTS or time.monotonic() > settled_at + _SAVING_SECONDS:
                    await self.settle()
                    settled_at = time.monotonic()

    async def journal(self, entries: list[JournalEntry]) -> None:
        if withdrawn := withdrawn_by(entries):
            with self._registry.writing():
                self._registry.forget_games(withdrawn)
        if any(it.action and it.action.action in ("deletion", "erasure") for it in entries):
            await self._withdraw(entries)
        else:
            async with self.database.transaction() as db:
                self.sink.apply(db, entries)
        self.sink.committed()

    async def _withdraw(self, entries: list[JournalEntry]) -> None:
        """The backlog has a copy of the words, so all of it goes in the same transaction."""
        # In short steps, which leaves little for the long one.
        await self.settle()
        async with self._settling, self.database.transaction(self._reset) as db:
            recorded = self._record(db, self._unrecorded.games())
            for entry in entries:
                if entry.action:
                    self._drop_state(db, entry.action)
            self._analyzer.store(self._analyzer.changed_games())
            backlog.trim(db, backlog.end(db))
            self.sink.apply(db, entries)
        self._unrecorded.follow(recorded)

    def _drop_state(self, db: Connection, action: AuditEntry) -> None:
        for game in action.withdrawn:
            if action.erased:
                self._analyzer.forget_names(game, self.sink.names_of(db, action.erased, game), action.at)
            else:
                self._analyzer.close(game, action.at)
            self._analyzer.store([game])

    async def age(self, now: float) -> None:
        """Expires the games whose time is up."""
        await self.settle()
        due = [game for (game,) in await self.database.scan("SELECT game FROM state WHERE deadline < ?", now)]
        for games in _steps(due):
            async with self.database.transaction(self._reset) as db:
                self._analyzer.age(games, now)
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


def _steps(games: list[str]) -> list[list[str]]:
    return [games[start : start + _GAMES_AT_ONCE] for start in range(0, len(games), _GAMES_AT_ONCE)]


def _entry_for(arrivals: list[Arrival], outcomes: list[Outcome | None]) -> tuple[backlog.Entry, set[str]]:
    """The batch's entry, and the games whose state must be stored with it, since it cannot be told from the entry.

    A private event leaves no words to analyse again, a rejected one can mark its game's id as reused, and a label may
    have found its game expired.
    """
    runs, lessons, to_save = defaultdict(list), [], set()
    for arrival, outcome in zip(arrivals, outcomes, strict=True):
        game = (event := arrival.event).game
        if game is None or isinstance(event, Rejection):
            continue
        if type(outcome) is bytes:
            runs[game].append((outcome, arrival.at))
            if outcome.startswith(_PRIVATE):
                to_save.add(game)
            elif type(event) is not Message and teaches(event):
                lessons.append((game, read_row(outcome).n))
                if type(event) is Label:
                    to_save.add(game)
        elif type(outcome) is Rejection:
            to_save.add(game)
    return backlog.Entry(dict(runs), lessons), to_save
