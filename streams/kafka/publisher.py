"""Publishes events for the workers."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from .cluster import TROUBLE, Say, describe, log, raise_if_lasting
from .layout import count_homes
from .settings import KafkaFailure, KafkaSettings, Outage
from .writer import Record, Writer, place_of

_RECONNECT_SECONDS = 5


class Publisher:
    """Use it with `async with`, which waits for a broker and creates the events topic if that is missing.

    Args:
        say: Told while there is no broker.
        patience: Seconds to wait for a broker at the start, or None for no limit.
    """

    def __init__(self, settings: KafkaSettings, *, say: Say = log.warning, patience: float | None = None) -> None:
        self._settings = settings
        self._say = say
        self._patience = patience
        self._homes = 0
        self._writer: Writer | None = None
        self._opening = asyncio.Lock()

    async def __aenter__(self) -> Self:
        while not self._homes:
            try:
                self._homes = await count_homes(self._settings, self._say, self._patience)
            except Outage:
                if self._patience is not None:
                    raise
        return self

    async def __aexit__(self, *_: object) -> None:
        writer, self._writer, self._homes = self._writer, None, 0
        if writer:
            await writer.__aexit__()

    async def publish(self, events: Iterable[tuple[str, bytes]]) -> None:
        """Sends each game id's JSON event, in order, and returns when all in-sync replicas have them.

        Calls may overlap, but only calls made one after another keep their order. Send thousands at a time for speed.
        Raises `KafkaFailure` if there is no acknowledgement in 30 seconds. Some of the events may then have arrived,
        and the publisher can be used again.
        """
        writer = None
        try:
            async with self._opening:
                # After a failure, the topics may be new ones.
                self._homes = self._homes or await count_homes(self._settings, self._say, _RECONNECT_SECONDS)
                writer = self._writer = self._writer or await Writer(self._settings).__aenter__()
            outbox: dict[tuple[str, int], list[Record]] = defaultdict(list)
            topic, homes = self._settings.events, self._homes
            for game, event in events:
                key, partition = place_of(game, homes)
                outbox[topic, partition].append((key, event))
            await writer.write(outbox)
        except TROUBLE as error:
            if writer is self._writer:
                await self.__aexit__()
            raise_if_lasting(error)
            raise KafkaFailure(f"Kafka did not acknowledge the events ({describe(error)})") from None
