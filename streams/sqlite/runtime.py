"""What the server does alike with and without Kafka."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...models.analyzer.analyzer import Outcome
from ...schemas.api import ModelList, RejectedEvent
from ...schemas.events import Event
from ...schemas.predictions import Rejection
from ..metrics import Metrics
from ..registry import ModelRegistry
from . import recorder
from .batcher import Batcher
from .database import Database, StorageError
from .history import History
from .registry import describe_models

BATCH_EVENTS = 1000
_SWEEP_SECONDS = 30.0


class Unavailable(Exception):
    """Events cannot be acknowledged just now. The message names the cause."""


class Arrival(NamedTuple):
    """One event of a request. `event` is a `Rejection` if it was refused at the door."""

    raw: bytes
    event: Event | Rejection
    at: float


class Runtime(ABC):
    """Games idle for longer than `retention` seconds leave the history."""

    registry: ModelRegistry | None = None

    def __init__(self, path: Path, retention: float) -> None:
        self.database = Database(path, Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
        self.history = History(self.database)
        self.metrics = Metrics()
        self._retention = retention
        self._batcher = Batcher(self._take, BATCH_EVENTS)

    async def submit(self, arrivals: list[Arrival]) -> list[Outcome | None]:
        """Returns once the events are safe. None means accepted, with the prediction to follow on Kafka."""
        try:
            return await self._batcher.submit(arrivals)
        except StorageError as error:
            raise Unavailable(str(error)) from None

    @abstractmethod
    async def _take(self, arrivals: list[Arrival]) -> list[Outcome | None]: ...

    @abstractmethod
    def _chores(self) -> list[Callable[[], Awaitable[None]]]:
        """What runs for as long as the server does."""

    @abstractmethod
    async def count_open_games(self) -> int: ...

    async def run(self) -> None:
        """Does the background work until cancelled, and raises whatever stops it."""
        chores = [*self._chores(), self._watch_disk, self._keep_sweeping]
        tasks = [asyncio.ensure_future(chore()) for chore in chores]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def trouble(self) -> str | None:
        """Why events would be refused now."""
        return self.database.trouble

    async def models(self) -> ModelList:
        return describe_models(self.registry, await self.history.verdicts())

    async def render_metrics(self) -> bytes:
        self.metrics.open_games.set(await self.count_open_games())
        if self.registry and (serving := self.registry.serving()):
            self.metrics.show_model(serving)
            self.metrics.show_standings(self.registry.standings())
        return self.metrics.render()

    async def dismiss(self, game: str, through: int) -> bool:
        async with self.database.transaction() as db:
            return recorder.dismiss(db, game, through, time.time())

    async def delete(self, game: str) -> bool:
        if existed := await self._delete(game):
            await self.database.checkpoint("TRUNCATE")
        return existed

    async def _delete(self, game: str) -> bool:
        async with self.database.transaction() as db:
            return recorder.delete(db, game, time.time())

    async def _watch_disk(self) -> None:
        while True:
            await asyncio.sleep(1)
            with suppress(StorageError):
                await self.database.probe()

    async def _keep_sweeping(self) -> None:
        while True:
            with suppress(StorageError):
                await self._sweep(time.time())
            await asyncio.sleep(min(_SWEEP_SECONDS, max(0.5, self._retention / 4)))

    async def _sweep(self, now: float) -> None:
        """Applies the retention, a game at a time so that events keep flowing."""
        cutoff = now - self._retention
        due = await self.database.scan("SELECT game FROM games WHERE updated_at < ?", cutoff)
        for (game,) in due:
            async with self.database.transaction() as db:
                if db.execute("SELECT 1 FROM games WHERE game = ? AND updated_at < ?", (game, cutoff)).fetchone():
                    recorder.erase(db, game)
        async with self.database.transaction() as db:
            db.execute("DELETE FROM rejections WHERE at < ?", (cutoff,))
            db.execute("DELETE FROM deleted WHERE at < ?", (cutoff,))
        if due:
            await self.database.checkpoint("TRUNCATE")

    def close(self) -> None:
        self.database.close()


def rejections_among(arrivals: list[Arrival], outcomes: list[Outcome | None]) -> list[RejectedEvent]:
    pairs = zip(arrivals, outcomes, strict=True)
    return [RejectedEvent(arrival.at, it.game, it.reason) for arrival, it in pairs if isinstance(it, Rejection)]
