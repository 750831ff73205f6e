"""One partition's games: consumed records in, the records of one transaction out. It does no I/O.

Every transaction ends with a checkpoint, but only some hold a snapshot of the games that changed. A restore loads the
snapshot and silently analyses the events from there to the checkpoint again. So that this gives the same state, the
model, the expiry times and the clock change only at a snapshot, and the checkpoint says what they were.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ...models.analyzer.analyzer import Analyzer
from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model, ModelError
from ...schemas.codec import InvalidEvent, decode_event, encode
from ...schemas.events import Event
from ...schemas.predictions import Rejection
from ...schemas.state import StateRecord
from .cluster import log
from .compacted import Mirror
from .rejected import Rejected
from .settings import KafkaSettings
from .writer import Record, place_of

Run = list[tuple[Event, Any]]
"""Some of one game's events in order, each with its record."""

_LONGEST_RUN = 100


class Layout(msgspec.Struct, frozen=True):
    """The topics' partition counts at the first start. Partitions added later move no game and no state."""

    events: int
    predictions: int
    state: int


class Checkpoint(msgspec.Struct):
    offset: int
    """The next event to read."""
    snapshot_offset: int
    model: str
    expiry: Expiry
    clock: float


@dataclass
class Work:
    """What one transaction will write, and what to count once it is committed."""

    outbox: dict[tuple[str, int], list[Record]] = field(default_factory=lambda: defaultdict(list))
    events: int = 0
    rejections: int = 0
    repeats: int = 0
    forwarded: int = 0
    all_private: list[str] = field(default_factory=list)


class Processor:
    """`fresh` is the checkpoint to begin with if `saved` holds none for this partition."""

    def __init__(
        self,
        settings: KafkaSettings,
        number: int,
        layout: Layout,
        saved: Mirror,
        versions: Callable[[str], Model],
        fresh: Checkpoint,
    ) -> None:
        self._settings = settings
        self._number = number
        self._homes = layout.events
        self._predictions = (settings.predictions, number % layout.predictions)
        self._state = saved.partition
        self._pieces = saved.pieces
        self._work = Work()
        self._earliest = math.inf
        self._checkpoint_name = f"{number}/checkpoint"
        self._games_name = f"{number}/game/"
        stored = saved.get(self._checkpoint_name)
        self.checkpoint = msgspec.json.decode(stored, type=Checkpoint) if stored else fresh
        self.analyzer = Analyzer(
            versions(self.checkpoint.model),
            expiry=self.checkpoint.expiry,
            versions=versions,
            on_all_private=lambda game: self._work.all_private.append(game),
        )
        self.analyzer.restore(self._stored_games(saved))

    def sort(self, records: Iterable[Any]) -> Iterator[Run]:
        """Rejects the consumed records that are no events, forwards those of other partitions, and gives the rest.

        They come game by game, because analysis is faster while a game's state stays in the processor's cache.
        """
        runs: dict[str, Run] = defaultdict(list)
        for record in records:
            try:
                event = decode_event(record.value or b"")
            except InvalidEvent as error:
                self._reject(Rejection(str(error) if record.value else "the record has no value"), record)
            else:
                runs[event.game].append((event, record))
        for game, run in runs.items():
            key, home = place_of(game, self._homes)
            if home == self._number:
                yield from (run[start : start + _LONGEST_RUN] for start in range(0, len(run), _LONGEST_RUN))
            else:
                self._work.outbox[self._settings.events, home] += [(key, record.value) for _, record in run]
                self._work.forwarded += len(run)

    def analyse(self, run: Run) -> None:
        work, apply, clock = self._work, self.analyzer.apply, self.checkpoint.clock
        predictions = work.outbox[self._predictions]
        key, before = run[0][0].game.encode(), len(predictions)
        for event, record in run:
            at = record.timestamp / 1000
            if at <= clock:
                at = clock
            elif at < self._earliest:
                self._earliest = at
            try:
                outcome = apply(event, at)
            except (ModelError, ImportError, MemoryError):
                raise
            except Exception as error:
                # Stopping would stop every game, at this same event after each restart.
                log.exception("Analysing offset %d of partition %d failed", record.offset, self._number)
                outcome = Rejection(f"the analyzer failed with {type(error).__name__}; please report this", event.game)
            if type(outcome) is bytes:
                predictions.append((key, outcome))
            elif isinstance(outcome, Rejection):
                self._reject(outcome, record)
            else:
                work.repeats += 1
        work.events += len(predictions) - before

    def discard_work(self) -> None:
        """For events whose results were committed before."""
        self._work = Work()

    def close_games(self) -> None:
        """For games that have lost events which were already answered, so that no `n` is given twice."""
        for game in [game for game in self.analyzer.games.values() if game.table]:
            self.analyzer.close(game.id, game.active_at)

    def sweep(self) -> None:
        """Moves the clock on, and expires what is due. A snapshot must follow."""
        checkpoint = self.checkpoint
        # The clock follows the earliest recent record, so one publisher that is ahead expires nobody else's games.
        if self._earliest < math.inf:
            checkpoint.clock = max(checkpoint.clock, min(self._earliest, time.time()))
            self._earliest = math.inf
        self.analyzer.expire(checkpoint.clock)

    def take_snapshot(self, model: Model, expiry: Expiry) -> list[StateRecord]:
        """What has changed, for `store`. Later events get `model` and `expiry`."""
        checkpoint, analyzer = self.checkpoint, self.analyzer
        analyzer.model, checkpoint.model = model, model.version
        analyzer.expiry = checkpoint.expiry = expiry
        checkpoint.snapshot_offset = checkpoint.offset
        return analyzer.changes()

    def store(self, changes: Iterable[StateRecord]) -> None:
        records = self._work.outbox[self._state]
        for game, part, data in changes:
            records += self._pieces.records(f"{self._games_name}{part}/{game}", data)

    def take_work(self) -> Work:
        work, self._work = self._work, Work()
        work.outbox[self._state] += self._pieces.records(self._checkpoint_name, encode(self.checkpoint))
        return work

    def _reject(self, rejection: Rejection, record: Any) -> None:
        key = rejection.game.encode() if rejection.game else None
        self._work.outbox[self._settings.rejected, 0].append((key, encode(Rejected.of(rejection, record))))
        self._work.rejections += 1

    def _stored_games(self, saved: Mirror) -> Iterable[StateRecord]:
        for name in saved:
            if name.startswith(self._games_name):
                part, _, game = name.removeprefix(self._games_name).partition("/")
                yield StateRecord(game, int(part), saved[name])
