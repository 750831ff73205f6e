"""The model registry, on the compacted models topic."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..registry import ModelRegistry
from .cluster import Say, log
from .compacted import CompactedTopic, open_compacted
from .settings import KafkaSettings


class KafkaRegistry(ModelRegistry):
    """A copy in memory: `refresh` brings in what others wrote, and `save` writes what changed here."""

    def __init__(self, topic: CompactedTopic) -> None:
        super().__init__(topic.mirror)
        self.mirror, self.refresh, self.save = topic.mirror, topic.refresh, topic.save


@asynccontextmanager
async def open_registry(
    settings: KafkaSettings, *, say: Say = log.warning, patience: float | None = None
) -> AsyncIterator[KafkaRegistry]:
    """Waits for a broker and reads the topic. Kafka errors, within the block too, become a `KafkaFailure`."""
    async with open_compacted(settings, settings.models, say=say, patience=patience) as topic:
        yield KafkaRegistry(topic)
