"""How long games are kept."""

from dataclasses import dataclass

HOUR = 3600.0
DAY = 24 * HOUR


@dataclass(frozen=True)
class Expiry:
    """Seconds of record time, each counted from the game's last accepted event."""

    ended: float = HOUR
    idle: float = 14 * DAY
    marker: float = 30 * DAY
    """How long an expired game is remembered, from its expiry or its last label."""

    @property
    def shortest(self) -> float:
        return min(self.idle, self.ended, self.marker)
