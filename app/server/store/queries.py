"""What the store's queries share, above all the one rule of who may see what."""

from collections.abc import Collection, Sequence
from itertools import chain
from sqlite3 import Connection
from typing import Any, Self

from xxhash import xxh3_64_intdigest

from ....schemas.api import Viewer

ANYONE = 0
"""In `playing`, for a game whose roster is lost."""
_ROWS_A_STATEMENT = 64


class Where:
    """Conditions that must all hold, and their parameters."""

    def __init__(self) -> None:
        self._conditions: list[str] = []
        self.values: list[Any] = []

    def __str__(self) -> str:
        return " AND ".join(self._conditions) or "1"

    def add(self, condition: str, *values: Any) -> Self:
        self._conditions.append(condition)
        self.values += values
        return self

    def among(self, column: str, values: Collection[Any]) -> Self:
        return self.add(f"{column} IN ({', '.join('?' * len(values))})", *values)

    def given(self, **columns: Any) -> Self:
        """Each column must equal its value, unless that is None."""
        for column, value in columns.items():
            if value is not None:
                self.add(f"{column} = ?", value)
        return self


def visible_to(viewer: Viewer) -> Where:
    """For any table with `community` and `game`: the viewer's communities, but for live games in which they play."""
    where = in_communities_of(viewer)
    return where.add(f"coalesce(game, '') NOT IN ({own_games(viewer)})") if viewer.accounts else where


def in_communities_of(viewer: Viewer) -> Where:
    return Where().among("community", viewer.communities) if viewer.communities else Where()


def own_games(viewer: Viewer) -> str:
    """A query for the live games in which the viewer plays."""
    accounts = ", ".join(map(str, [ANYONE, *map(hashed, viewer.accounts)]))
    return f"SELECT game FROM playing WHERE account IN ({accounts})"


def hashed(text: str) -> int:
    """A number that fits SQLite's integers."""
    return xxh3_64_intdigest(text.encode()) >> 1


def insert_many(db: Connection, into: str, rows: Sequence[Sequence[Any]]) -> None:
    """Like `executemany`, with many rows to a statement, which takes far less time. `into` names table and columns."""
    if not rows:
        return
    marks = f"({', '.join('?' * len(rows[0]))})"
    whole = len(rows) - len(rows) % _ROWS_A_STATEMENT
    groups = (tuple(chain(*rows[at : at + _ROWS_A_STATEMENT])) for at in range(0, whole, _ROWS_A_STATEMENT))
    db.executemany(f"INSERT INTO {into} VALUES {', '.join([marks] * _ROWS_A_STATEMENT)}", groups)
    db.executemany(f"INSERT INTO {into} VALUES {marks}", rows[whole:])


def mark(db: Connection, name: str) -> Any:
    """A number from the `marks` table, or 0."""
    return db.execute("SELECT coalesce((SELECT value FROM marks WHERE name = ?), 0)", (name,)).fetchone()[0]


def set_mark(db: Connection, name: str, value: float) -> None:
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))
