"""Turns round an export that has its newest messages first."""

from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import TypeVar

from .source import Source
from .spill import spilled, take

_AHEAD = 200

T = TypeVar("T")


def oldest_first(source: Source, items: Iterator[T], time_of: Callable[[T], float | None]) -> Iterator[T]:
    """Judges by the first items. A step the other way, as at a clock change, does not count against the rest."""
    ahead, rest = take(items, _AHEAD)
    times = [time for time in map(time_of, ahead) if time is not None]
    steps = [later - earlier for earlier, later in pairwise(times)]
    source.newest_first = sum(step < 0 for step in steps) > 4 * sum(step > 0 for step in steps)
    return spilled(chain(ahead, rest), backwards=True) if source.newest_first else chain(ahead, rest)
