"""Keeps an analyzer's games in SQLite, with only the recently active ones in memory."""

import math
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Mapping
from sqlite3 import Connection

import msgspec

from ...models.analyzer.analyzer import Analyzer
from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ...models.base.text.name_kernel import MAX_NAME_LENGTH
from ...schemas.events import Event
from ...schemas.state import SNAPSHOT_PART, StateRecord
from ..views.rows import Row, read_row
from .backlog import Run

_MEMORY_BYTES = 768 << 20
_decode_event = msgspec.json.Decoder(Event).decode


class StoredAnalyzer(Analyzer):
    """Change it only inside a transaction on `db`."""

    def __init__(
        self,
        db: Connection,
        model: Model,
        expiry: Expiry,
        versions: Callable[[str], Model],
        on_all_private: Callable[[str], None],
    ) -> None:
        super().__init__(model, expiry=expiry, versions=versions, recall=self.stored, on_all_private=on_all_private)
        self._db = db
        self._sizes: OrderedDict[str, int] = OrderedDict()
        self._size = 0

    def stored(self, game: str) -> list[StateRecord]:
        rows = self._db.execute("SELECT game, part, data FROM state WHERE game = ?", (game,))
        return [StateRecord(*row) for row in rows]

    def not_running(self, game_ids: Iterable[str]) -> list[str]:
        """Those that are not in memory, or have expired. Only an event for one of these can start a game."""
        return [each for each in game_ids if (game := self.games.get(each)) is None or game.table is None]

    def check_stored(self) -> None:
        """Raises `StateError` if this release cannot read what is stored."""
        for (game,) in self._db.execute("SELECT game FROM state WHERE open LIMIT 1").fetchall():
            Analyzer(self.model, versions=self._versions).restore(self.stored(game))

    def recover(self, unsaved: Mapping[str, Run]) -> None:
        """Analyses again the public events that came after each game's stored state, from their predictions."""
        model, expiry = self.model, self.expiry
        # They were accepted, so their games had not expired, whatever the options say now.
        self.expiry = Expiry(math.inf, math.inf, math.inf)
        for game_id, run in unsaved.items():
            rows = [read_row(prediction) for prediction, _ in run]
            # A first event starts the game afresh, even if its id has had another.
            start = max((place for place, row in enumerate(rows) if row.n == 0), default=0)
            if rows[start].n == 0:
                self.forget(game_id)
                self.model = self._model_of(rows[start].model)
            predictions, times = zip(*run[start:], strict=True)
            self.apply_all(list(map(_event_in, predictions, rows[start:])), times)
            self._weigh(game_id)
        self.model, self.expiry = model, expiry

    def store(self, game_ids: Iterable[str], loaded: Iterable[str] = ()) -> list[str]:
        """Writes these games, and frees those that have been quiet longest if memory is short. Returns all it wrote.

        `loaded` are games that may have come into memory since the last call.
        """
        written = list(game_ids)
        for game_id in written:
            self._write(game_id)
        for game_id in (*written, *loaded):
            self._weigh(game_id)
        while self._size > _MEMORY_BYTES:
            game_id, size = self._sizes.popitem(last=False)
            self._size -= size
            self._write(game_id)
            written.append(game_id)
            self.games.pop(game_id, None)
        return written

    def _write(self, game_id: str) -> None:
        for _, part, data in self.changes_of(game_id):
            if data is None:
                self._db.execute("DELETE FROM state WHERE game = ? AND part = ?", (game_id, part))
                continue
            game = self.games[game_id]
            ageing = (game.deadline(self.expiry), game.table is not None) if part == SNAPSHOT_PART else (None, None)
            self._db.execute(
                """INSERT INTO state VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT (game, part) DO UPDATE SET deadline = ?3, open = ?4, data = ?5""",
                (game_id, part, *ageing, data),
            )

    def forget_names(self, game_id: str, names: Collection[str], now: float) -> None:
        """An ended game's state is dropped whole. A live game's keeps its players' ids, so that it can go on."""
        game = self.games.get(game_id) or self._recalled(game_id)
        if game is None or (table := game.table) is None:
            return
        if table.ended:
            self.close(game_id, now)
            return
        erased = {name[:MAX_NAME_LENGTH] for name in names}
        for player, known in zip(table.roster.players, table.roster.names, strict=True):
            known[:] = [old for old in known if old not in erased] or [player[:MAX_NAME_LENGTH]]
        table.index_names()
        self._changed.add(game)

    def age(self, game_ids: list[str], now: float) -> None:
        """Expires or forgets those of these games whose time is up, in memory or not."""
        for game_id in game_ids:
            if game_id not in self.games:
                self.restore(self.stored(game_id))
        self.expire(now)
        # A stored deadline is out of date if the expiry options have changed.
        deadlines = [(self.games[each].deadline(self.expiry), each) for each in game_ids if each in self.games]
        self._db.executemany(f"UPDATE state SET deadline = ? WHERE game = ? AND part = {SNAPSHOT_PART}", deadlines)

    def _weigh(self, game_id: str) -> None:
        self._size -= self._sizes.pop(game_id, 0)
        if game := self.games.get(game_id):
            self._sizes[game_id] = game.size
            self._size += self._sizes[game_id]


def _event_in(prediction: bytes, row: Row) -> Event:
    """The analysis is cut off, because it can fill in a field that the event left out, such as `team`."""
    analysis = prediction.rindex(b',"n":%d,"model":"' % row.n)
    return _decode_event(prediction[:analysis] + b"}")
