"""What a partition keeps in the state topic: its checkpoint, its games, and which of them changed since."""

from collections.abc import Iterable, Iterator

import msgspec

from ...models.analyzer.expiry import Expiry
from ...schemas.codec import encode
from ...schemas.state import StateRecord
from .compacted import Mirror
from .settings import KafkaFailure
from .writer import Record

CHECKPOINT_FORMAT = 2


class Checkpoint(msgspec.Struct):
    offset: int
    """The next event to read."""
    snapshot_offset: int
    model: str
    expiry: Expiry
    clock: float
    strays_until: float = 0.0
    """Until this record time, a game may be open whose events are forwarded from other partitions."""
    format: int = 1
    """Format 1 noted neither strays nor changed games."""

    def migrate(self, now: float) -> None:
        if self.format == 1:
            self.format, self.strays_until = CHECKPOINT_FORMAT, now + self.expiry.idle


class SavedPartition:
    """Reads a partition's names in `saved`, and gives the records that change them.

    It does not keep `saved`, which holds a second copy of every game.
    """

    def __init__(self, saved: Mirror, number: int) -> None:
        self.place = saved.partition
        self._pieces = saved.pieces
        self._checkpoint, self._games, self._notes = (
            f"{number}/{name}" for name in ("checkpoint", "game/", "changed/")
        )
        self._note_names = [name for name in saved if name.startswith(self._notes)]
        self._noted: set[str] = set()

    def checkpoint(self, saved: Mirror) -> Checkpoint | None:
        if self._checkpoint not in saved:
            return None
        found = msgspec.json.decode(saved[self._checkpoint], type=Checkpoint)
        if found.format > CHECKPOINT_FORMAT:
            raise KafkaFailure(f"{self.place.topic} has format {found.format}; this release reads {CHECKPOINT_FORMAT}")
        return found

    def games(self, saved: Mirror) -> Iterator[StateRecord]:
        for name in saved:
            if name.startswith(self._games):
                part, _, game = name.removeprefix(self._games).partition("/")
                yield StateRecord(game, int(part), saved[name])

    def changed_before(self, saved: Mirror, offset: int) -> Iterator[str]:
        """The games that have had an event between the snapshot and `offset`."""
        for name in self._note_names:
            if int(name.removeprefix(self._notes)) < offset:
                yield from msgspec.json.decode(saved[name], type=list[str])

    def write_checkpoint(self, checkpoint: Checkpoint) -> list[Record]:
        return self._pieces.records(self._checkpoint, encode(checkpoint))

    def write_games(self, changes: Iterable[StateRecord]) -> Iterator[Record]:
        for game, part, data in changes:
            yield from self._pieces.records(f"{self._games}{part}/{game}", data)

    def note_changed(self, offset: int, games: set[str]) -> list[Record]:
        """For the games of a batch that begins at `offset`. Each is noted once between snapshots."""
        if not (new := games - self._noted):
            return []
        self._noted |= new
        self._note_names.append(f"{self._notes}{offset}")
        return self._pieces.records(self._note_names[-1], encode(new))

    def clear_notes(self) -> list[Record]:
        names, self._note_names, self._noted = self._note_names, [], set()
        return [record for name in names for record in self._pieces.records(name, None)]
