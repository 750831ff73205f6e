"""One partition's games: consumed records in, the records of one transaction out. It has no clock and does no I/O.

Every transaction ends with a checkpoint, but only some hold a snapshot of the games that changed. A restore loads the
snapshot and silently analyses the events from there to the checkpoint again. So that this gives the same state, the
model, the expiry times and the clock change only at a snapshot, and the checkpoint says what they were.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from ...models.analyzer.analyzer import Analyzer
from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model, ModelError
from ...schemas.codec import decode_all, encode
from ...schemas.events import Event
from ...schemas.predictions import Rejection
from ...schemas.state import StateRecord
from .checkpoint import Checkpoint, SavedPartition
from .cluster import log
from .compacted import Mirror
from .layout import Layout
from .rejected import Rejected
from .settings import KafkaSettings
from .writer import Headed, Record, place_of

FORWARDED = "tellstream-forwarded"
"""The header on an event that a worker passed on to its game's home. It holds the first record's time."""

# Heartbeats wait for a run, so even one of the costliest events must end well within a session.
_RUN_EVENTS, _RUN_BYTES = 1000, 256 << 10
# A record time in 1973 or before is missing, or in seconds.
_FIRST_TIME = 1e8
_CLOCK_SKEW_SECONDS = 5


class Run(NamedTuple):
    """Events to analyse together, and their records."""

    events: list[Event]
    records: list[Any]


@dataclass
class Work:
    """What one transaction will write, and what to count once it is committed."""

    outbox: dict[tuple[str, int], list[Record | Headed]] = field(default_factory=lambda: defaultdict(list))
    games: set[str] = field(default_factory=set)
    needs_snapshot: bool = False
    events: int = 0
    rejections: int = 0
    repeats: int = 0
    forwarded: int = 0
    all_private: list[str] = field(default_factory=list)


def _go_on_after(event: Event, error: Exception) -> None:
    """Stopping would stop every game, at this same event after each restart."""
    if isinstance(error, ModelError | ImportError | MemoryError):
        raise error
    log.error("Analysing an event of game %r failed; please report this", event.game, exc_info=error)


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
        self._saved = SavedPartition(saved, number)
        self._earliest = math.inf
        self.work = Work()
        self.checkpoint = self._saved.checkpoint(saved) or fresh
        self.analyzer = Analyzer(
            versions(self.checkpoint.model),
            expiry=self.checkpoint.expiry,
            versions=versions,
            on_all_private=lambda game: self.work.all_private.append(game),
            on_failure=_go_on_after,
        )
        self.analyzer.restore(self._saved.games(saved))

    def close_broken_games(self, saved: Mirror, first: int, now: float) -> list[str]:
        """Expires the games that cannot be restored without the events before offset `first`, which were answered."""
        checkpoint = self.checkpoint
        if checkpoint.snapshot_offset >= min(first, checkpoint.offset):
            return []
        broken = list(self.analyzer.games if checkpoint.format == 1 else self._saved.changed_before(saved, first))
        for game in broken:
            # A label on an expired game still gets an `n`, which must be above any that was given.
            self.analyzer.close(game, now, skip=checkpoint.offset - checkpoint.snapshot_offset)
        return broken

    def sort(self, records: Sequence[Any]) -> Iterator[Run]:
        """Rejects the consumed records that are no events, forwards those of other partitions, and gives the rest.

        They come game by game, because analysis is faster while a game's state stays in the processor's cache.
        """
        values = [record.value or b"" for record in records]
        events: list[Any] = decode_all(values)
        by_game: dict[str, list[int]] = defaultdict(list)
        for place, event in enumerate(events):
            if type(event) is not Rejection:
                by_game[event.game].append(place)
            else:
                self._reject(event if values[place] else Rejection("the record has no value"), records[place])
        own: list[int] = []
        for game, places in by_game.items():
            key, home = place_of(game, self._homes)
            if home == self._number:
                self.work.games.add(game)
                own += places
            else:
                forwarded = [(key, values[at], [(FORWARDED, b"%d" % records[at].timestamp)]) for at in places]
                self.work.outbox[self._settings.events, home] += forwarded
                self.work.forwarded += len(places)
        ends, start = [0, *accumulate(len(values[place]) for place in own)], 0
        while start < len(own):
            places = own[start : min(bisect_left(ends, ends[start] + _RUN_BYTES), start + _RUN_EVENTS)]
            yield Run([events[place] for place in places], [records[place] for place in places])
            start += len(places)

    def analyse(self, run: Run, now: float) -> None:
        events, records = run
        times = [self._forwarded_time(record, now) if record.headers else record.timestamp / 1000 for record in records]
        start, latest = 0, now + _CLOCK_SKEW_SECONDS
        for place in [place for place, at in enumerate(times) if not _FIRST_TIME < at <= latest]:
            # What is harmless depends on the game's events before this one.
            self._apply(events[start:place], records[start:place], times[start:place])
            start, times[place] = place, self._harmless_time(events[place].game, now)
        self._apply(events[start:], records[start:], times[start:])

    def _apply(self, events: list[Event], records: list[Any], times: list[float]) -> None:
        work, clock = self.work, self.checkpoint.clock
        if (earliest := min(times, default=math.inf)) <= clock:
            earliest = min((at for at in times if at > clock), default=math.inf)
            times = [max(at, clock) for at in times]
        self._earliest = min(self._earliest, earliest)
        predictions = work.outbox[self._predictions]
        before = len(predictions)
        for event, record, outcome in zip(events, records, self.analyzer.apply_all(events, times), strict=True):
            if type(outcome) is bytes:
                predictions.append((event.game.encode(), outcome))
            elif isinstance(outcome, Rejection):
                self._reject(outcome, record)
            else:
                work.repeats += 1
        work.events += len(predictions) - before

    def sweep(self, limit: float) -> None:
        """Moves the clock on, but not past `limit`, and expires what is due. A snapshot must follow."""
        checkpoint = self.checkpoint
        # The clock follows the earliest recent record, so one publisher that is ahead expires nobody else's games.
        if self._earliest < math.inf:
            checkpoint.clock = max(checkpoint.clock, min(self._earliest, limit))
            self._earliest = math.inf
        self.analyzer.expire(checkpoint.clock)
        self.work.needs_snapshot = True

    def take_snapshot(self, offset: int, model: Model, expiry: Expiry) -> list[StateRecord]:
        """What has changed up to `offset`, for `store`. Later events get `model` and `expiry`."""
        checkpoint, analyzer = self.checkpoint, self.analyzer
        analyzer.model, checkpoint.model = model, model.version
        analyzer.expiry = checkpoint.expiry = expiry
        checkpoint.snapshot_offset = offset
        self.work.games.clear()
        self.work.outbox[self._saved.place] += self._saved.clear_notes()
        return analyzer.changes()

    def store(self, changes: Iterable[StateRecord]) -> None:
        self.work.outbox[self._saved.place] += self._saved.write_games(changes)

    def take_work(self, start: int, end: int) -> Work:
        """Everything that follows from the offsets `start` to `end`, with the checkpoint."""
        work, self.work, saved = self.work, Work(), self._saved
        self.checkpoint.offset = end
        work.outbox[saved.place] += saved.note_changed(start, work.games) + saved.write_checkpoint(self.checkpoint)
        return work

    def _forwarded_time(self, record: Any, now: float) -> float:
        first = dict(record.headers).get(FORWARDED)
        if first is not None:
            self.checkpoint.strays_until = now + self.checkpoint.expiry.idle
        return (float(first) if first and first.removeprefix(b"-").isdigit() else record.timestamp) / 1000

    def _harmless_time(self, game_id: str, now: float) -> float:
        """For a record whose own time cannot be right: the present, unless that would expire its game."""
        # A restore would not come to the same time.
        self.work.needs_snapshot = True
        game = self.analyzer.games.get(game_id)
        return min(now, game.deadline(self.checkpoint.expiry)) if game else now

    def _reject(self, refusal: Rejection, record: Any) -> None:
        key = refusal.game.encode() if refusal.game else None
        rejected = Rejected.of(refusal, self._settings.events, self._number, record)
        self.work.outbox[self._settings.rejected, 0].append((key, encode(rejected)))
        self.work.rejections += 1
