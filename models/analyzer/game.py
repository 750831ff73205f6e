"""One game's bookkeeping, and its saved form."""

from collections.abc import Callable, Iterable
from typing import Self

from ...schemas.privacy import looks_all_private
from ...schemas.state import SNAPSHOT_PART, STATE_FORMAT, GameSnapshot, StateRecord
from ..base.model import Model, ModelError
from .channels import Channels
from .engine import Engine
from .expiry import Expiry
from .ledger import Ledger
from .snapshots import encode, read_snapshot, restore_table, save_table

# What a game takes in memory beyond its arrays, and for each `seq` that it remembers.
_GAME_BYTES = 6 << 10
_SEQ_BYTES = 16


class StateError(ValueError):
    """Saved state that is incomplete, or in a format that this release does not read."""


class Game:
    """`table` holds what the models know. An expired game has no table and no engine, and is only a marker."""

    __slots__ = (
        "_stored_chunks",
        "active_at",
        "channels",
        "engine",
        "flagged",
        "id",
        "ledger",
        "n",
        "private_events",
        "public_messages",
        "reused",
        "table",
        "version",
    )

    def __init__(self, game_id: str, version: str, engine: Engine | None, at: float) -> None:
        self.id = game_id
        self.version = version
        self.engine = engine
        self.table = engine.new_table() if engine else None
        self.active_at = at
        self.n = 0
        self.ledger = Ledger()
        self.channels = Channels()
        self.reused = False
        """Whether the id has evidently been given to another game."""
        self.private_events = 0
        self.public_messages = 0
        self.flagged = False
        self._stored_chunks = 0

    @property
    def all_private(self) -> bool:
        """Supposing that no more events come."""
        return looks_all_private(self.private_events, self.public_messages, ended=True)

    @property
    def size(self) -> int:
        """Roughly how many bytes of memory the game takes."""
        return _GAME_BYTES + _SEQ_BYTES * len(self.ledger) + (self.table.arrays.nbytes if self.table else 0)

    def deadline(self, expiry: Expiry) -> float:
        """The record time after which this game expires or, if it has, is forgotten."""
        if self.table is None:
            return self.active_at + expiry.marker
        return self.active_at + (expiry.ended if self.table.ended else expiry.idle)

    def expire(self, now: float) -> None:
        self.table = self.engine = None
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
        snapshot = GameSnapshot(
            format=STATE_FORMAT,
            model=self.version,
            n=self.n,
            active_at=self.active_at,
            digests=len(self.ledger),
            table=save_table(self.table) if self.table else None,
            announced=self.channels.announced,
            public=sorted(self.channels.public),
            moderated=list(self.channels.moderated),
            withdrawn=sorted(self.channels.withdrawn),
            reused=self.reused,
            private_events=self.private_events,
            public_messages=self.public_messages,
            flagged=self.flagged,
        )
        records = [StateRecord(self.id, number + 1, chunk) for number, chunk in chunks]
        return [*records, StateRecord(self.id, SNAPSHOT_PART, encode(snapshot))]

    @classmethod
    def restore(cls, game_id: str, parts: dict[int, bytes], model_of: Callable[[str], Model]) -> Self:
        try:
            saved = read_snapshot(parts.get(SNAPSHOT_PART, b""))
            game = cls(game_id, saved.model, None, saved.active_at)
            if saved.table:
                game.engine = model_of(saved.model).derived(Engine)
                game.table = restore_table(saved.table, game.engine)
        except ModelError:
            raise
        except ValueError as error:
            raise StateError(f"game {game_id!r} has no readable snapshot: {error}") from None
        game.n, game.reused, game.flagged = saved.n, saved.reused, saved.flagged
        game.private_events, game.public_messages = saved.private_events, saved.public_messages
        game.channels = Channels(
            saved.announced, frozenset(saved.public), tuple(saved.moderated), frozenset(saved.withdrawn)
        )
        game.ledger = Ledger(data for part, data in sorted(parts.items()) if part != SNAPSHOT_PART)
        game._stored_chunks = game.ledger.chunk_count
        if len(game.ledger) != saved.digests:
            raise StateError(f"game {game_id!r} should have {saved.digests} digests, and has {len(game.ledger)}")
        return game
