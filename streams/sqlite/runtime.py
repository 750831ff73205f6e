"""What the server's runtime does alike with and without Kafka."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple, Protocol

import msgspec

from ...models.analyzer.analyzer import Outcome
from ...schemas.api import RejectedEvent
from ...schemas.events import Event
from ...schemas.moderation import JournalEntry
from ...schemas.predictions import Rejection
from ..metrics import Metrics
from ..registry import ModelRegistry
from .batcher import Batcher
from .database import Database, StorageError

BATCH_EVENTS = 1000

Chore = Callable[[], Awaitable[None]]
"""Work that runs for as long as the server does."""


class Unavailable(Exception):
    """Nothing can be acknowledged just now. The message names the cause."""


class Arrival(msgspec.Struct, gc=False):
    """One event of a request. `event` is a `Rejection` if it was refused at the door."""

    raw: bytes
    event: Event | Rejection
    at: float


class Freshness(NamedTuple):
    trouble: str | None
    """Why the store is not up to date."""
    current_at: float | None
    """When it last was."""


class Sink(Protocol):
    """Where a runtime's results go. Whatever takes `db` runs inside the runtime's transaction."""

    database: Database
    metrics: Metrics

    def record(self, db: Connection, predictions: Iterable[tuple[bytes, float]], may_repeat: bool = False) -> list[str]:
        """Takes predictions with their record times, and returns the games that gained some."""
        ...

    def record_rejections(self, db: Connection, rejected: list[RejectedEvent]) -> None: ...

    def apply(self, db: Connection, entries: Iterable[JournalEntry]) -> None:
        """Takes entries of the moderation journal, in its order."""

    def unshared(self, db: Connection) -> list[JournalEntry]:
        """Entries that the sink made itself, which have yet to go through the journal."""
        ...

    def names_of(self, db: Connection, erased: str, game: str) -> list[str]:
        """The names that an account which is about to be erased has had in a game."""
        ...

    def committed(self, games: Iterable[str] | None = None) -> None:
        """Called once these games, or with None perhaps any, have news for whoever catches up and reads."""


class Runtime(ABC):
    registry: ModelRegistry | None = None
    knows_moderators = True
    """False while the sink's copy of the journal may be long out of date."""

    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.database = sink.database
        self.metrics = sink.metrics
        self._batcher = Batcher(self._take, BATCH_EVENTS)

    async def submit(self, arrivals: list[Arrival], company: int = 1) -> list[Outcome | None]:
        """Returns once the events are safe. None means accepted, with the prediction to follow on Kafka.

        Fewer events than `company` wait a moment for others to share their commit.
        """
        try:
            return await self._batcher.submit(arrivals, company)
        except StorageError as error:
            raise Unavailable(str(error)) from None

    @abstractmethod
    async def _take(self, arrivals: list[Arrival]) -> list[Outcome | None]: ...

    async def catch_up(self, game: str | None = None) -> None:  # noqa: B027
        """Call it before reading the sink. It then has every prediction so far: of this game, or with None of all."""

    async def settle(self) -> None:  # noqa: B027
        """Writes all that has been put off, so that the next start has nothing to recover."""

    @abstractmethod
    async def journal(self, entries: list[JournalEntry]) -> None:
        """Returns once the entries are safe and the sink has them, and the learner has forgotten what they withdraw."""

    @abstractmethod
    async def count_open_games(self) -> int: ...

    def chores(self) -> list[Chore]:
        return [self._keep_sharing]

    def trouble(self) -> str | None:
        """Why events would be refused now."""
        return self.database.trouble

    def freshness(self) -> Freshness:
        return Freshness(self.database.trouble, self.database.failing_since or time.time())

    async def update_metrics(self) -> None:
        self.metrics.open_games.set(await self.count_open_games())
        if self.registry and (serving := self.registry.serving()):
            self.metrics.show_model(serving)
            self.metrics.show_standings(self.registry.standings())

    async def _keep_sharing(self) -> None:
        while True:
            with suppress(Unavailable, StorageError):
                if self.knows_moderators and (entries := await self.database.read(self.sink.unshared)):
                    await self.journal(entries)
            await asyncio.sleep(1)


def rejections_among(arrivals: list[Arrival], outcomes: list[Outcome | None]) -> list[RejectedEvent]:
    pairs = zip(arrivals, outcomes, strict=True)
    return [
        RejectedEvent(arrival.at, it.game, it.reason, it.type, it.seq)
        for arrival, it in pairs
        if isinstance(it, Rejection)
    ]


def withdrawn_by(entries: list[JournalEntry]) -> list[str]:
    return [game for entry in entries if entry.action for game in entry.action.withdrawn]
