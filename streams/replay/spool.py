"""Keeps a replay's predictions on disk, game by game, for what needs a whole game at a time."""

from collections import defaultdict
from collections.abc import Iterator

from .replayer import temporary_database
from .sifting import games_of


class Spool:
    def __init__(self) -> None:
        self._database = temporary_database(
            "CREATE TABLE runs (game TEXT, predictions BLOB); CREATE INDEX by_game ON runs (game)"
        )

    def add(self, predictions: list[bytes]) -> None:
        by_game: dict[str, list[bytes]] = defaultdict(list)
        for game, prediction in zip(games_of(predictions), predictions, strict=True):
            by_game[game].append(prediction)
        runs = ((game, b"\n".join(run)) for game, run in by_game.items())
        self._database.executemany("INSERT INTO runs VALUES (?, ?)", runs)

    def game(self, game_id: str) -> list[bytes]:
        runs = self._database.execute("SELECT predictions FROM runs WHERE game = ? ORDER BY rowid", (game_id,))
        return [prediction for (run,) in runs for prediction in run.split(b"\n")]

    def games(self) -> Iterator[list[bytes]]:
        """In the order in which they began."""
        for (game_id,) in self._database.execute("SELECT game FROM runs GROUP BY game ORDER BY min(rowid)"):
            yield self.game(game_id)

    def close(self) -> None:
        self._database.close()
