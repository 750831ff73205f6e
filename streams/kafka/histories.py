"""The learner's copy of recent predictions, from which it reads a game's history when a lesson arrives."""

import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

from ..learning import GAME_END, version_in_prediction
from .settings import KafkaFailure

_FORMAT = 1
_PRUNE_SECONDS = 600.0
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS games (id INTEGER PRIMARY KEY, game BLOB UNIQUE, active_at INTEGER);
CREATE TABLE IF NOT EXISTS predictions (game INTEGER, n INTEGER, body BLOB, UNIQUE (game, n));
CREATE TABLE IF NOT EXISTS positions (partition INTEGER PRIMARY KEY, next INTEGER);
PRAGMA user_version = {_FORMAT};
"""


class Histories:
    """Only a cache of the predictions topic. With no `file` it is a temporary one, which SQLite removes.

    A game is dropped `keep` seconds after its last event.
    """

    def __init__(self, file: Path | None, keep: float) -> None:
        self._keep = keep
        self._prune_at = time.monotonic() + _PRUNE_SECONDS
        try:
            if file:
                file.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(file or "")
            if (found := self._db.execute("PRAGMA user_version").fetchone()[0]) not in (0, _FORMAT):
                raise KafkaFailure(f"{file} has format {found}; this release reads {_FORMAT}. It is safe to delete")
            self._db.executescript(f"PRAGMA secure_delete = ON; {_SCHEMA}")
        except (OSError, sqlite3.Error) as error:
            raise KafkaFailure(f"cannot keep histories in {file}: {error}") from None

    def positions(self) -> dict[int, int]:
        return dict(self._db.execute("SELECT partition, next FROM positions"))

    def add(self, rows: list[tuple[bytes, int, bytes, int]], positions: Iterable[tuple[int, int]]) -> None:
        """Each row is a game, an `n`, a prediction and its time in milliseconds."""
        with self._db as db:
            db.executemany(
                "INSERT INTO games (game, active_at) VALUES (?1, ?2) ON CONFLICT (game) DO UPDATE SET active_at = ?2",
                {game: at for game, _, _, at in rows}.items(),
            )
            db.executemany(
                "INSERT OR REPLACE INTO predictions SELECT id, ?2, ?3 FROM games WHERE game = ?1",
                (row[:3] for row in rows),
            )
            db.executemany("INSERT OR REPLACE INTO positions VALUES (?, ?)", positions)
        if rows and time.monotonic() > self._prune_at:
            # By record time, so that catching up drops nothing early.
            cutoff = min(at for *_, at in rows) - self._keep * 1000
            self.drop([game for (game,) in self._db.execute("SELECT game FROM games WHERE active_at < ?", (cutoff,))])
            self._prune_at = time.monotonic() + _PRUNE_SECONDS

    def up_to(self, game: bytes, n: int) -> list[bytes]:
        query = "SELECT body FROM predictions WHERE game = (SELECT id FROM games WHERE game = ?) AND n <= ? ORDER BY n"
        return [body for (body,) in self._db.execute(query, (game, n))]

    def latest_endings(self, count: int) -> list[tuple[bytes, int]]:
        """Each is a game and the `n` of its end. The oldest comes first."""
        query = "SELECT games.game, n FROM predictions JOIN games ON predictions.game = games.id WHERE instr(body, ?)"
        return self._db.execute(f"{query} ORDER BY active_at DESC LIMIT ?", (GAME_END, count)).fetchall()[::-1]

    def versions(self) -> set[str]:
        """The models of the games that are kept."""
        query = "SELECT (SELECT body FROM predictions WHERE game = games.id LIMIT 1) FROM games"
        return {version_in_prediction(body) for (body,) in self._db.execute(query)}

    def drop(self, games: Iterable[bytes]) -> None:
        with self._db as db:
            for game in games:
                db.execute("DELETE FROM predictions WHERE game = (SELECT id FROM games WHERE game = ?)", (game,))
                db.execute("DELETE FROM games WHERE game = ?", (game,))

    def close(self) -> None:
        self._db.close()
