"""The shelf of model versions, on the compacted models topic."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, TopicPartition

from ..versions import Shelf
from .cluster import TROUBLE, Say, connect, describe, log, open_consumer, raise_if_lasting
from .compacted import Mirror
from .settings import KafkaFailure, KafkaSettings
from .writer import Writer


class KafkaShelf(Shelf):
    """A `Shelf` over a copy in memory: `refresh` brings in what others wrote, and `save` writes what changed here."""

    def __init__(self, settings: KafkaSettings, consumer: AIOKafkaConsumer, mirror: Mirror) -> None:
        super().__init__(mirror)
        self.mirror = mirror
        self._settings = settings
        self._consumer = consumer
        self._refreshing = asyncio.Lock()

    async def refresh(self, end: int | None = None) -> bool:
        """Whether the copy is now current. While the broker is away it stays as it was."""
        try:
            async with self._refreshing:
                await self.mirror.refresh(self._consumer, end)
        except TROUBLE as error:
            raise_if_lasting(error)
            return False
        return True

    async def save(self, writer: Writer | None = None) -> None:
        """If this fails, the copy holds changes that the topic may lack: open the shelf again."""
        if not (records := self.mirror.take_unsaved()):
            return
        if writer:
            await writer.write({self.mirror.partition: records})
        else:
            async with Writer(self._settings) as own:
                await own.write({self.mirror.partition: records})


@asynccontextmanager
async def open_shelf(
    settings: KafkaSettings, *, say: Say = log.warning, patience: float | None = None
) -> AsyncIterator[KafkaShelf]:
    """Waits for a broker and reads the topic. Kafka errors, within the block too, become `KafkaFailure`."""
    await connect(settings, settings.models, say=say, patience=patience)
    mirror = Mirror(TopicPartition(settings.models, 0))
    try:
        async with open_consumer(settings, fetch_max_wait_ms=100) as consumer:
            consumer.assign([mirror.partition])
            await mirror.refresh(consumer)
            yield KafkaShelf(settings, consumer, mirror)
    except TROUBLE as error:
        raise_if_lasting(error)
        raise Outage(f"Kafka at {settings.hosts} failed ({describe(error)})") from None


class Outage(KafkaFailure):
    """A failure that may pass."""
