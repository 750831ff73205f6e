"""The store as a whole: what a runtime writes to, and the upkeep that goes on beside it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from ....schemas.api import RejectedEvent
from ....schemas.moderation import ALERT_KINDS, AlertKind, JournalEntry
from ....streams.metrics import Metrics
from ....streams.sqlite.database import Database, StorageError
from . import erasure, journal, outbox, recorder, rejections, search
from .upgrade import MIGRATIONS, rebuild_old_games
from .waiting import Waiting

_SWEEP_SECONDS = 30.0
_PURGE_SECONDS = 6 * 3600.0
# The search index waits for a quiet second, unless it is this far behind.
_MOST_UNINDEXED = 50_000


class Store:
    """A game that has been quiet for `idle` seconds is shown as expired, and after `retention` it is removed."""

    def __init__(self, path: Path, retention: float, idle: float) -> None:
        self.database = Database(path, MIGRATIONS)
        self.metrics = Metrics()
        self.waiting = Waiting()
        self.idle = idle
        self._retention = retention
        self._subscribers: list[outbox.Subscriber] = []
        self._purging = asyncio.Lock()
        self._purge_at = 0.0
        self._swept_words = False
        with self.database.blocking_transaction() as db:
            rebuild_old_games(db)

    def subscribe(self, key: str, kinds: Collection[AlertKind]) -> None:
        """From now on, new alerts of these kinds and decisions on them wait in the outbox under `key`."""
        with self.database.blocking_transaction() as db:
            self._subscribers.append(outbox.subscribe(db, key, kinds))

    def record(self, db: Connection, predictions: Iterable[tuple[bytes, float]], may_repeat: bool = False) -> list[str]:
        games, raised = recorder.record(db, predictions, may_repeat)
        if raised:
            outbox.add(db, self._subscribers, raised)
        return games

    def record_rejections(self, db: Connection, rejected: list[RejectedEvent]) -> None:
        rejections.record(db, rejected)

    def apply(self, db: Connection, entries: Iterable[JournalEntry]) -> None:
        new = [entry.action for entry in entries if journal.apply(db, entry) and entry.action]
        outbox.add(db, self._subscribers, new)

    def unshared(self, db: Connection) -> list[JournalEntry]:
        return journal.unshared(db)

    def names_of(self, db: Connection, erased: str, game: str) -> list[str]:
        return erasure.names_of(db, erased, game)

    def committed(self, games: Iterable[str] | None = None) -> None:
        self.waiting.wake(games)

    def chores(self) -> list[Callable[[], Awaitable[None]]]:
        return [self._keep_indexing, self._keep_sweeping, self.database.watch]

    async def index(self) -> None:
        """Brings the search index up to date, in steps between which events flow."""
        indexed, stored = search.progress(self.database.reader)
        while indexed < stored:
            async with self.database.transaction() as db:
                indexed = search.progress(db)[0] if search.index_more(db) else stored

    async def purge(self) -> None:
        """Finishes erasures, and wipes their words and those of deleted games from the index and the log."""
        async with self._purging:
            for (game,) in self.database.reader.execute("SELECT game FROM rebuilds").fetchall():
                async with self.database.transaction() as db:
                    recorder.rebuild(db, game)
                    db.execute("DELETE FROM rebuilds WHERE game = ?", (game,))
            if not (asked := search.purges_asked(self.database.reader)):
                return
            more, first = True, True
            while more:
                async with self.database.transaction() as db:
                    more, first = search.purge_some(db, first), False
            await self.database.checkpoint("TRUNCATE")
            async with self.database.transaction() as db:
                search.note_purged(db, asked)

    async def sweep(self, now: float) -> None:
        """Applies the retention, a game at a time so that events keep flowing."""
        cutoff = now - self._retention
        due = await self.database.scan("SELECT game FROM games WHERE updated_at < ?", cutoff)
        for (game,) in due:
            async with self.database.transaction() as db:
                if db.execute("SELECT 1 FROM games WHERE game = ? AND updated_at < ?", (game, cutoff)).fetchone():
                    recorder.remove(db, game)
        self._swept_words |= bool(due)
        async with self.database.transaction() as db:
            db.execute("DELETE FROM rejections WHERE at < ?", (cutoff,))
            outbox.remove_orphans(db)
            # Writing the whole index anew is too much work for every sweep.
            if self._swept_words and now >= self._purge_at:
                search.ask_for_purge(db)
                self._swept_words, self._purge_at = False, now + min(self._retention, _PURGE_SECONDS)
        if due:
            await self.database.checkpoint("TRUNCATE")

    async def update_metrics(self) -> None:
        rows = await self.database.scan("SELECT kind, state, sum(count) FROM alert_counts GROUP BY kind, state")
        for kind, state, count in [*((kind, "open", 0) for kind in ALERT_KINDS), *rows]:
            self.metrics.alerts.labels(kind, state).set(count)
        self.metrics.webhooks_pending.set(await self.database.read(outbox.pending, self._subscribers))

    async def _keep_indexing(self) -> None:
        stored = 0
        while True:
            await asyncio.sleep(1)
            before, (indexed, stored) = stored, search.progress(self.database.reader)
            with suppress(StorageError):
                if stored == before or stored - indexed > _MOST_UNINDEXED:
                    await self.index()
                await self.purge()

    async def _keep_sweeping(self) -> None:
        while True:
            with suppress(StorageError):
                await self.sweep(time.time())
            await asyncio.sleep(min(_SWEEP_SECONDS, max(0.5, self._retention / 4)))

    def close(self) -> None:
        self.database.close()
