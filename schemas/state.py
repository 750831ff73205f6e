"""The saved form of a game. A runtime stores `StateRecord`s under (`game`, `part`) and never looks inside."""

from typing import NamedTuple

from msgspec import Raw, Struct

from .events import Kind

STATE_FORMAT = 1
SNAPSHOT_PART = 0


class StateRecord(NamedTuple):
    """Part 0 is the game's snapshot, and later parts are chunks of its repeat digests. No `data` means delete."""

    game: str
    part: int
    data: bytes | None


class TableState(Struct, array_like=True):
    """A game's roster and running sums. The byte fields are little-endian arrays."""

    kind: Kind
    started: bool
    fixed_roster: bool
    ended: bool
    wolves: int | None
    players: list[str]
    names: list[list[str]]
    seats: bytes
    room: bytes
    pairs: bytes
    conduct: Raw


class GameState(Struct):
    """A game's snapshot, as MessagePack. An expired game is one with no table."""

    format: int
    model: str
    n: int
    active_at: float
    public: list[str]
    private_messages: int
    public_messages: int
    flagged: bool
    digests: int
    table: TableState | None
