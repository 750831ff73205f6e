"""The log that makes an event safe with one append. The history and the games' state are written from it later.

After a crash or a failed write, the log says what those two lack. It holds predictions, so nothing private is in it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from sqlite3 import Connection

import msgspec
from cramjam import zstd

# SQLite writes each byte four times: adding and then wiping it, in its own log and then in the file.
_COMPRESSED_FROM = 16 << 10


class Entry(msgspec.Struct, omit_defaults=True, gc=False):
    """What one transaction did."""

    predictions: list[bytes] = []
    times: list[float] = []
    """The record time of each."""
    lessons: list[tuple[str, int]] = []
    """The game and `n` of those that the learner should see."""
    saved: list[str] = []
    """The games whose stored state now covers everything up to here, this entry included."""
    recorded: bool = False
    """Whether the history now has every earlier entry's predictions."""


class Unrecorded:
    """The part of the backlog that the history lacks, kept in memory."""

    def __init__(self) -> None:
        self.predictions: list[tuple[bytes, float]] = []
        self.lessons: list[tuple[str, int]] = []
        self.size = 0
        self._games: set[str] = set()

    def add(self, entry: Entry, games: Iterable[str]) -> None:
        self.predictions += zip(entry.predictions, entry.times, strict=True)
        self.lessons += entry.lessons
        self.size += sum(map(len, entry.predictions))
        self._games.update(games if entry.predictions else ())

    def concerns(self, game: str | None) -> bool:
        """Whether there may be anything for this game, or with None for any."""
        return bool(self._games) if game is None else game in self._games


class _OfGame(msgspec.Struct, gc=False):
    game: str


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Entry).decode
_decode_game = msgspec.json.Decoder(_OfGame).decode


def append(db: Connection, entry: Entry) -> None:
    data = _encode(entry)
    if compressed := len(data) >= _COMPRESSED_FROM:
        data = memoryview(zstd.compress(data, level=1))
    db.execute("INSERT INTO backlog (compressed, entry) VALUES (?, ?)", (compressed, data))


def end(db: Connection) -> int:
    """The place of the last entry, or 0."""
    return db.execute("SELECT coalesce(max(id), 0) FROM backlog").fetchone()[0]


def trim(db: Connection, through: int) -> None:
    db.execute("DELETE FROM backlog WHERE id <= ?", (through,))


def unrecorded(db: Connection) -> Unrecorded:
    found = Unrecorded()
    for entry in _entries(db):
        if entry.recorded:
            found = Unrecorded()
        found.add(entry, (_decode_game(prediction).game for prediction in entry.predictions))
    return found


def unsaved(db: Connection) -> dict[str, list[tuple[bytes, float]]]:
    """By game, the predictions that came after its stored state, with their record times."""
    by_game = defaultdict(list)
    for entry in _entries(db):
        for prediction, at in zip(entry.predictions, entry.times, strict=True):
            by_game[_decode_game(prediction).game].append((prediction, at))
        for game in entry.saved:
            by_game.pop(game, None)
    return by_game


def _entries(db: Connection) -> Iterator[Entry]:
    for compressed, data in db.execute("SELECT compressed, entry FROM backlog ORDER BY id"):
        yield _decode(memoryview(zstd.decompress(data)) if compressed else data)
