"""One game's bookkeeping, and its saved form."""

from collections.abc import Callable, Iterable
from typing import Self

import msgspec

from ...schemas.state import SNAPSHOT_PART, STATE_FORMAT, GameState, StateRecord
from ..base.model import Model
from .engine import Engine
from .expiry import Expiry
from .ledger import Ledger
from .table import Table

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(GameState).decode


class StateError(ValueError):
    """Saved state that is incomplete, or in a format that this release does not read."""


class Game:
    """`table` holds what the models know. An expired game has none, and is only a marker."""

    __slots__ = (
        "_stored_chunks",
        "active_at",
        "flagged",
        "id",
        "ledger",
        "n",
        "private_messages",
        "public",
        "public_messages",
        "table",
        "version",
    )

    def __init__(self, game_id: str, version: str, table: Table | None, at: float) -> None:
        self.id = game_id
        self.version = version
        self.table = table
        self.active_at = at
        self.n = 0
        self.ledger = Ledger()
        self.public: frozenset[str] = frozenset()
        self.private_messages = 0
        self.public_messages = 0
        self.flagged = False
        self._stored_chunks = 0

    @property
    def all_private(self) -> bool:
        return self.private_messages > 0 and self.public_messages == 0

    @property
    def size(self) -> int:
        """Roughly how many bytes of memory the game takes."""
        return 4096 + 16 * len(self.ledger) + (self.table.arrays.nbytes if self.table else 0)

    def deadline(self, expiry: Expiry) -> float:
        """The record time after which this game expires or, if it has, is forgotten."""
        if self.table is None:
            return self.active_at + expiry.marker
        return self.active_at + (expiry.ended if self.table.ended else expiry.idle)

    def expire(self, now: float) -> None:
        self.table = None
        self.ledger = Ledger()
        self.active_at = now

    def records(self) -> list[StateRecord]:
        """The whole game."""
        return self._records(self.ledger.chunks())

    def take_changes(self) -> list[StateRecord]:
        """The records that changed since the last call."""
        stale = range(self.ledger.chunk_count, self._stored_chunks)
        self._stored_chunks = self.ledger.chunk_count
        return self._records(self.ledger.take_unsaved()) + [StateRecord(self.id, chunk + 1, None) for chunk in stale]

    def deletions(self) -> list[StateRecord]:
        return [StateRecord(self.id, part, None) for part in range(self._stored_chunks + 1)]

    def _records(self, chunks: Iterable[tuple[int, bytes]]) -> list[StateRecord]:
        snapshot = GameState(
            format=STATE_FORMAT,
            model=self.version,
            n=self.n,
            active_at=self.active_at,
            public=sorted(self.public),
            private_messages=self.private_messages,
            public_messages=self.public_messages,
            flagged=self.flagged,
            digests=len(self.ledger),
            table=self.table.save() if self.table else None,
        )
        records = [StateRecord(self.id, number + 1, chunk) for number, chunk in chunks]
        return [*records, StateRecord(self.id, SNAPSHOT_PART, _encode(snapshot))]

    @classmethod
    def restore(cls, game_id: str, parts: dict[int, bytes], model_of: Callable[[str], Model]) -> Self:
        try:
            saved = _decode(parts[SNAPSHOT_PART])
        except (KeyError, msgspec.DecodeError) as error:
            raise StateError(f"game {game_id!r} has no readable snapshot: {error!r}") from None
        if saved.format != STATE_FORMAT:
            raise StateError(f"game {game_id!r} has state format {saved.format}; this release reads {STATE_FORMAT}")
        table = Table.restore(saved.table, model_of(saved.model).derived(Engine)) if saved.table else None
        game = cls(game_id, saved.model, table, saved.active_at)
        game.n = saved.n
        game.public = frozenset(saved.public)
        game.private_messages = saved.private_messages
        game.public_messages = saved.public_messages
        game.flagged = saved.flagged
        game.ledger = Ledger(data for part, data in sorted(parts.items()) if part != SNAPSHOT_PART)
        game._stored_chunks = game.ledger.chunk_count
        if len(game.ledger) != saved.digests:
            raise StateError(f"game {game_id!r} should have {saved.digests} digests, and has {len(game.ledger)}")
        return game
