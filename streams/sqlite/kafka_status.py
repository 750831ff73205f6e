"""Whether a store in front of Kafka is up to date, and if not, why and since when."""

import time
from collections.abc import Callable
from contextlib import aclosing

from ..kafka.follower import Followed
from ..kafka.health import KafkaHealth, watch
from ..kafka.settings import KafkaSettings
from .runtime import Freshness

# A report comes every few seconds, unless the broker keeps its connections open and says nothing.
_SILENCE_SECONDS = 15
_BEHIND_SECONDS = 10
# A busy cluster always has some events on their way, and every commit leaves a marker that counts as one.
_USUAL_LAG = 5000


class KafkaStatus:
    """`stored_at` is the time of the newest prediction that an earlier run stored."""

    def __init__(self, stored_at: float | None, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._health = KafkaHealth()
        self._started_at = self._heard_at = clock()
        self._analysed_at = self._stored_at = stored_at
        self._unread = 0

    async def watch(self, settings: KafkaSettings) -> None:
        async with aclosing(watch(settings)) as reports:
            async for health in reports:
                self.note_health(health)

    def note_health(self, health: KafkaHealth) -> None:
        before, self._health, self._heard_at = self._health, health, self._clock()
        stuck = bool(health.lag) and health.lag == before.lag
        if not health.trouble and health.workers != 0 and not stuck and (health.lag or 0) <= _USUAL_LAG:
            self._analysed_at = self._heard_at

    def note_stored(self, batch: Followed) -> None:
        self._unread = batch.lag
        if not batch.lag:
            self._stored_at = self._clock()
        elif batch.predictions:
            self._stored_at = min(record.timestamp for record in batch.predictions) / 1000

    def broker_trouble(self) -> str | None:
        silent = self._clock() - self._heard_at > _SILENCE_SECONDS
        return self._health.trouble or ("Kafka does not answer" if silent else None)

    def freshness(self) -> Freshness:
        analysed_at, stored_at = self._analysed_at, self._stored_at
        current_at = min(analysed_at, stored_at) if analysed_at and stored_at else None
        idle = "no worker is running" if self._health.workers == 0 else None
        return Freshness(self.broker_trouble() or idle or self.backlog(), current_at)

    def backlog(self) -> str | None:
        """What has been published and, for some time now, has not reached the store."""

        def late(since: float | None) -> bool:
            return self._clock() - max(since or 0, self._started_at) > _BEHIND_SECONDS

        if self._health.lag and late(self._analysed_at):
            return f"the workers are about {self._health.lag:,} events behind"
        if late(self._stored_at) or self._unread > _USUAL_LAG:
            return "the server is catching up with Kafka" + (f" ({self._unread:,} to go)" if self._unread else "")
        return None
