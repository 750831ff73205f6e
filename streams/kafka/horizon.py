"""How far a partition's clock may go while other partitions may still forward events to its games.

After an outage, a forwarded event arrives behind its home's whole backlog, and the game must not have expired by then.
So each partition reports, on the models topic, the time up to which it has read and forwarded everything. Once a
partition has read all that it held when it saw those reports, nothing from before the earliest of them can still come.
"""

from collections.abc import Mapping
from typing import NamedTuple

from .compacted import Pieces
from .writer import Record


class _Goal(NamedTuple):
    offset: int
    set_at: float
    forwarded_up_to: float


class Horizon:
    def __init__(self, number: int, models_topic: Mapping[str, bytes]) -> None:
        self.time = 0.0
        """Every event from before this has been analysed."""
        self.goal: _Goal | None = None
        self._number = number
        self._models_topic = models_topic

    def reported(self, partitions: int) -> float:
        """The earliest of the partitions' reports."""
        return min(float(self._models_topic.get(f"progress/{number}", 0)) for number in range(partitions))

    def aim(self, now: float, reported: float, end: int) -> None:
        """`end` is where the partition ended, some time after `now` and `reported` were read."""
        self.goal = _Goal(end, now, reported)

    def reach(self, offset: int) -> list[Record]:
        """Any report to write to the models topic, in the transaction that goes up to `offset`."""
        if not self.goal or offset < self.goal.offset:
            return []
        goal, self.goal = self.goal, None
        self.time = goal.forwarded_up_to
        return Pieces().records(f"progress/{self._number}", b"%.3f" % goal.set_at)
