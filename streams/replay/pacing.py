"""Slows a replay to the pace at which its games were played."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator

from ...schemas.codec import InvalidEvent, decode_event, unix_time
from ..archives.source import Batch

_UNTIMED_GAP = 1.0
_GAMES_REMEMBERED = 100_000


def paced(
    batches: Iterable[Batch],
    speed: float,
    max_pause: float,
    now: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Batch]:
    """Each game keeps its own gaps, divided by `speed`, and starts when the input reaches it.

    A game with no times moves at one event a second. No wait is longer than `max_pause` seconds.
    """
    # By game: when its last event was due, and the latest time that it has given.
    clocks: OrderedDict[str, tuple[float, float | None]] = OrderedDict()
    for batch in batches:
        for line, raw in zip(batch.lines, batch.events, strict=True):
            try:
                event = decode_event(raw)
                when = unix_time(event.ts)
            except InvalidEvent:
                pass
            else:
                due, latest = now(), None
                if event.game in clocks:
                    due, latest = clocks.pop(event.game)
                    gap = _UNTIMED_GAP if latest is None and when is None else _gap(latest, when)
                    due += min(gap / speed, max_pause)
                clocks[event.game] = due, when if latest is None else latest + _gap(latest, when)
                if len(clocks) > _GAMES_REMEMBERED:
                    clocks.popitem(last=False)
                if (wait := due - now()) > 0:
                    sleep(wait)
            yield batch._replace(lines=[line], events=[raw])


def _gap(latest: float | None, when: float | None) -> float:
    return 0.0 if latest is None or when is None else max(0.0, when - latest)
