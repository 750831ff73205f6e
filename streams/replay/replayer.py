"""Analyses a stream of any length in bounded memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple, Protocol

from ...models.analyzer.analyzer import Analyzer, Outcome
from ...models.analyzer.expiry import Expiry
from ...models.analyzer.game import Game
from ...models.base.model import Model
from ...schemas.state import StateRecord
from ..archives.source import Batch

# In events of the whole stream: a game that has been silent this long is parked.
_IDLE_ENDED = 4_000
_IDLE_OPEN = 150_000
_MEMORY_BUDGET = 768 << 20


class Analysed(NamedTuple):
    batch: Batch
    outcomes: list[Outcome]


class Runner(Protocol):
    def run(self, batches: Iterable[Batch]) -> Iterator[Analysed]: ...

    def all_private(self) -> list[str]:
        """After the run: the games in which every message was private."""
        ...

    def close(self) -> None: ...


class Replayer:
    """A file has no record time, so no game expires. Quiet games are parked in a temporary database instead."""

    def __init__(self, model: Model, memory_budget: int = _MEMORY_BUDGET) -> None:
        self.versions = {model.version: model}
        self.analyzer = Analyzer(
            model, expiry=Expiry(inf, inf, inf), versions=self.versions.__getitem__, recall=self._recall
        )
        self._memory_budget = memory_budget
        self._parked = temporary_database(
            "CREATE TABLE parked (game TEXT, part INTEGER, data BLOB, PRIMARY KEY (game, part))"
        )
        self._parked_private: set[str] = set()
        # The count of events so far is the analyzer's clock, so each game knows how long it has been quiet.
        self._clock = 0.0
        self._tidy_at_clock = self._tidy_at_games = 0.0

    def run(self, batches: Iterable[Batch]) -> Iterator[Analysed]:
        return (Analysed(batch, self.process(batch.events)) for batch in batches)

    def process(self, events: list[bytes]) -> list[Outcome]:
        if self._clock >= self._tidy_at_clock or len(self.analyzer.games) >= self._tidy_at_games:
            self._tidy()
        self._clock += len(events)
        return self.analyzer.process_all(events, self._clock)

    def all_private(self) -> list[str]:
        games = self.analyzer.games
        return sorted((self._parked_private - games.keys()) | {game.id for game in games.values() if game.all_private})

    def close(self) -> None:
        self._parked.close()

    def _tidy(self) -> None:
        room = self._memory_budget
        # Past the budget the newest arrivals go. Parking the oldest would make games that take turns all miss.
        for game in list(self.analyzer.games.values()):
            patience = _IDLE_ENDED if game.table and game.table.ended else _IDLE_OPEN
            size = game.size
            if self._clock - game.active_at > patience or size > room:
                self._park(game)
            else:
                room -= size
        kept = len(self.analyzer.games)
        self._tidy_at_clock = self._clock + max(_IDLE_ENDED, 8 * kept)
        self._tidy_at_games = kept + max(500, kept // 8)

    def _park(self, game: Game) -> None:
        (self._parked_private.add if game.all_private else self._parked_private.discard)(game.id)
        self._parked.executemany("REPLACE INTO parked VALUES (?, ?, ?)", self.analyzer.unload(game.id))

    def _recall(self, game_id: str) -> Iterable[StateRecord]:
        return map(StateRecord._make, self._parked.execute("SELECT * FROM parked WHERE game = ?", (game_id,)))


def temporary_database(schema: str) -> sqlite3.Connection:
    """It lives in memory until it is large, then in a file that has no name and goes with the process."""
    database = sqlite3.connect("")
    database.executescript(f"PRAGMA journal_mode = OFF; {schema}")
    return database
