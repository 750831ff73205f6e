"""Lines of chat, each under the name and account that its writer had at the time."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from sqlite3 import Connection

import msgspec

from ....schemas.moderation import ChatLine
from .summary import excerpt

_AROUND = 2
_FURTHEST = 40
_SHOWN_CHARACTERS = 500


class Spoken(msgspec.Struct, gc=False):
    """The little of a prediction that makes a line."""

    player: str | None = None
    text: str = ""


read_spoken = msgspec.json.Decoder(Spoken).decode


class Lines:
    """Use one for a single read, since it remembers what it has looked up."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._communities: dict[str, str | None] = {}

    def read(self, rows: Iterable[tuple[str, int, float, bytes]], whole: bool = False) -> Iterator[ChatLine]:
        """Each row is a prediction's game, `n`, time and body. Those without words are passed over."""
        for game, n, at, body in rows:
            if text := (spoken := read_spoken(body)).text:
                name, account = self._writer(game, spoken.player, n)
                text = text if whole else excerpt(text, _SHOWN_CHARACTERS)
                yield ChatLine(game, n, at, spoken.player, name, account, self._community(game), text)

    def around(self, game: str, n: int) -> list[ChatLine]:
        """The line at `n`, if there is one, and a few on each side."""
        before = self._walk(game, n - _FURTHEST, n - 1, "DESC", _AROUND)
        rest = self._walk(game, n, n + _FURTHEST, "ASC", _AROUND + 1)
        return [*reversed(before), *rest]

    def _walk(self, game: str, first: int, last: int, order: str, count: int) -> list[ChatLine]:
        query = f"SELECT game, n, at, body FROM predictions WHERE game = ? AND n BETWEEN ? AND ? ORDER BY n {order}"
        with closing(self._db.execute(query, (game, first, last))) as rows:
            return list(islice(self.read(rows), count))

    def _writer(self, game: str, player: str | None, n: int) -> tuple[str | None, str | None]:
        query = "SELECT name, account FROM appearances WHERE game = ? AND player = ? AND since <= ?"
        return self._db.execute(f"{query} ORDER BY since DESC LIMIT 1", (game, player, n)).fetchone() or (player, None)

    def _community(self, game: str) -> str | None:
        if game not in self._communities:
            query = "SELECT nullif(community, '') FROM games WHERE game = ?"
            (self._communities[game],) = self._db.execute(query, (game,)).fetchone()
        return self._communities[game]
