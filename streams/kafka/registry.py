"""The model registry, on the compacted models topic."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from aiokafka import AIOKafkaConsumer, TopicPartition

from ..registry import ModelRegistry
from .cluster import TROUBLE, Say, client_faults, connect, describe, log, open_consumer, raise_if_lasting
from .compacted import Mirror
from .settings import KafkaSettings, Outage
from .writer import TRANSACTION_SECONDS, Writer


class KafkaRegistry(ModelRegistry):
    """A copy in memory: `refresh` brings in what others wrote, and `save` writes what changed here."""

    def __init__(self, settings: KafkaSettings, consumer: AIOKafkaConsumer, mirror: Mirror) -> None:
        super().__init__(mirror)
        self.mirror = mirror
        self._settings = settings
        self._consumer = consumer
        self._refreshing = asyncio.Lock()

    async def refresh(self) -> None:
        async with self._refreshing:
            with client_faults():
                await self.mirror.refresh(self._consumer)

    async def save(self, writer: Writer | None = None) -> None:
        """Returns when others can read the changes. After a failure, open the registry again."""
        if not (records := self.mirror.take_unsaved()):
            return
        async with nullcontext(writer) if writer else Writer(self._settings) as opened:
            last = await opened.write({self.mirror.partition: records})
        async with asyncio.timeout(2 * TRANSACTION_SECONDS):
            while (await self._consumer.end_offsets([self.mirror.partition]))[self.mirror.partition] <= last:
                await asyncio.sleep(0.02)


@asynccontextmanager
async def open_registry(
    settings: KafkaSettings, *, say: Say = log.warning, patience: float | None = None
) -> AsyncIterator[KafkaRegistry]:
    """Waits for a broker and reads the topic. Kafka errors, within the block too, become a `KafkaFailure`."""
    await connect(settings, settings.models, say=say, patience=patience)
    mirror = Mirror(TopicPartition(settings.models, 0))
    try:
        async with open_consumer(settings, fetch_max_wait_ms=250) as consumer:
            consumer.assign([mirror.partition])
            await mirror.refresh(consumer)
            yield KafkaRegistry(settings, consumer, mirror)
    except TROUBLE as error:
        raise_if_lasting(error)
        raise Outage(f"Kafka at {settings.hosts} failed ({describe(error)})") from None
