"""The default engine: Kafka's consumer groups and transactions, through aiokafka."""

import time

from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from .cluster import together
from .membership import Membership
from .partition import Partition
from .settings import KafkaSettings
from .status import Status
from .supervisor import Crew

_QUIET_SECONDS = 3


async def work(settings: KafkaSettings, model: Model, expiry: Expiry, status: Status) -> None:
    """Analyses this worker's share of the events, exactly once, until cancelled."""
    crew = Crew(settings, model, expiry, status, _step)

    async def join() -> None:
        await crew.ready.wait()
        await Membership(crew.unsettle, crew.assign, crew.offsets).hold(settings, settings.events, settings.workers)

    await together(crew.run(), join())


async def _step(partition: Partition) -> int | None:
    records, offset = await partition.read(partition.offset)
    await partition.advance(records, offset)
    reader, place = partition.reader, partition.place
    # A consumer whose broker is away just finds no records.
    if records or time.time() - (reader.last_poll_timestamp(place) or 0) / 1000 < _QUIET_SECONDS:
        return max(0, (reader.highwater(place) or 0) - offset)
    return None
