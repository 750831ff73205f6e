"""The saved form of a game. A runtime stores `StateRecord`s under (`game`, `part`) and never looks inside."""

from typing import NamedTuple

from msgspec import Raw, Struct

from .events import Kind

STATE_FORMAT = 2
SNAPSHOT_PART = 0


class StateRecord(NamedTuple):
    """Part 0 is the game's snapshot, and later parts are chunks of its repeat digests. No `data` means delete."""

    game: str
    part: int
    data: bytes | None


class TableSnapshot(Struct):
    """A game's roster and running sums. `layout` names the fields of the records in `seats`, `room` and `pairs`."""

    kind: Kind
    started: bool
    fixed_roster: bool
    ended: bool
    wolves: int | None
    players: list[str]
    names: list[list[str]]
    layout: bytes
    seats: bytes
    room: bytes
    pairs: bytes
    notes: dict[str, Raw]


class GameSnapshot(Struct, omit_defaults=True):
    """As MessagePack. An expired game is one with no table. A new field needs a default."""

    format: int
    model: str
    n: int
    active_at: float
    digests: int
    table: TableSnapshot | None
    announced: bool = False
    public: list[str] = []
    moderated: list[str] = []
    withdrawn: list[str] = []
    reused: bool = False
    private_events: int = 0
    public_messages: int = 0
    flagged: bool = False
