"""The log that makes an event safe with one append. The history and the games' state are written from it later.

After a crash or a failed write, the log says what those two lack. It holds predictions, so nothing private is in it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from operator import itemgetter
from sqlite3 import Connection

import cramjam
import msgspec

# SQLite writes each byte four times: adding and then wiping it, in its own log and then in the file.
_COMPRESSED_FROM = 16 << 10

Run = list[tuple[bytes, float]]
"""Some of one game's predictions in order, each with its record time."""


class Entry(msgspec.Struct, omit_defaults=True):
    """What one transaction did."""

    runs: dict[str, Run] = {}
    """By game, the new predictions."""
    lessons: list[tuple[str, int]] = []
    """The game and `n` of those that the learner should see."""
    saved: list[str] = []
    """The games whose stored state now covers everything up to here, this entry included."""
    recorded: list[str] = []
    """The games whose history does."""


class Unrecorded:
    """The part of the backlog that the history lacks, kept in memory."""

    def __init__(self) -> None:
        self.runs: dict[str, Run] = defaultdict(list)
        self.lessons: list[tuple[str, int]] = []
        self.size = 0
        """Of the predictions, in bytes."""

    def follow(self, entry: Entry) -> None:
        for game, run in entry.runs.items():
            self.runs[game] += run
            self.size += _size(run)
        self.lessons += entry.lessons
        if entry.recorded:
            self.size -= sum(_size(self.runs.pop(game, [])) for game in entry.recorded)
            self.lessons = [lesson for lesson in self.lessons if lesson[0] in self.runs]

    def games(self) -> list[str]:
        """Those with lessons come first, so that the learner gets them in the order in which they came."""
        return list(dict.fromkeys([*(game for game, _ in self.lessons), *self.runs]))

    def lessons_of(self, games: Collection[str]) -> list[tuple[str, int]]:
        return [lesson for lesson in self.lessons if lesson[0] in games]


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Entry).decode
_prediction = itemgetter(0)


def append(db: Connection, entry: Entry) -> None:
    data = _encode(entry)
    if compressed := len(data) >= _COMPRESSED_FROM:
        data = bytes(cramjam.zstd.compress(data, level=1))
    db.execute("INSERT INTO backlog (compressed, entry) VALUES (?, ?)", (compressed, data))


def end(db: Connection) -> int:
    """The place of the last entry, or 0."""
    return db.execute("SELECT coalesce(max(id), 0) FROM backlog").fetchone()[0]


def trim(db: Connection, through: int) -> None:
    db.execute("DELETE FROM backlog WHERE id <= ?", (through,))


def unrecorded(db: Connection) -> Unrecorded:
    found = Unrecorded()
    for entry in _entries(db):
        found.follow(entry)
    return found


def unsaved(db: Connection) -> dict[str, Run]:
    """By game, the predictions that came after its stored state."""
    runs: dict[str, Run] = defaultdict(list)
    for entry in _entries(db):
        for game, run in entry.runs.items():
            runs[game] += run
        for game in entry.saved:
            runs.pop(game, None)
    return runs


def _entries(db: Connection) -> Iterator[Entry]:
    for compressed, data in db.execute("SELECT compressed, entry FROM backlog ORDER BY id").fetchall():
        yield _decode(bytes(cramjam.zstd.decompress(data)) if compressed else data)


def _size(run: Run) -> int:
    return sum(map(len, map(_prediction, run)))
