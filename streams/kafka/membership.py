"""Membership of a consumer group, which only shares out partitions. Each partition is read by a consumer of its own."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener

from .cluster import TROUBLE, open_consumer, persist
from .internals import close_quickly
from .settings import KafkaSettings

# The least that brokers allow by default. A dead worker's partitions wait this long.
SESSION_SECONDS = 6
HEARTBEAT_SECONDS = 0.5


class Membership(ConsumerRebalanceListener):
    """`offsets` are committed to the group each second, for tools that show lag. Nothing resumes from them."""

    def __init__(
        self, unsettle: Callable[[], None], assign: Callable[[Iterable[int]], None], offsets: Mapping[int, int]
    ) -> None:
        self._unsettle = unsettle
        self._assign = assign
        self._offsets = offsets
        self._reported: dict[Any, int] = {}
        self._consumer: AIOKafkaConsumer

    def on_partitions_revoked(self, revoked: Any) -> None:
        self._unsettle()

    def on_partitions_assigned(self, assigned: Any) -> None:
        self._consumer.pause(*assigned)
        self._assign(place.partition for place in assigned)

    async def hold(self, settings: KafkaSettings, topic: str, group: str) -> None:
        """Stays in the group until cancelled."""

        async def attempt() -> None:
            async with open_consumer(
                settings,
                group_id=group,
                session_timeout_ms=SESSION_SECONDS * 1000,
                heartbeat_interval_ms=int(HEARTBEAT_SECONDS * 1000),
                # This is how soon added partitions are noticed.
                metadata_max_age_ms=5000,
            ) as self._consumer:
                self._consumer.subscribe([topic], listener=self)
                try:
                    while True:
                        await self._consumer.getmany(timeout_ms=1000)
                        await self._report()
                finally:
                    self._unsettle()
                    await close_quickly(self._report(), 1)

        await persist(attempt, f"Membership of {group}")

    async def _report(self) -> None:
        held = self._consumer.assignment()
        offsets = {place: self._offsets[place.partition] for place in held if place.partition in self._offsets}
        if offsets and offsets != self._reported:
            # This fails during any rebalance, and the next report makes up for it.
            with suppress(*TROUBLE):
                await self._consumer.commit(offsets)
                self._reported = offsets
