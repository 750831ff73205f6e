"""The default engine: Kafka's consumer groups and transactions, through aiokafka."""

from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from .cluster import together
from .membership import Membership
from .partition import Partition
from .settings import KafkaSettings
from .status import Status
from .supervisor import Supervisor


async def work(settings: KafkaSettings, model: Model, expiry: Expiry, status: Status) -> None:
    """Analyses this worker's share of the events, exactly once, until cancelled."""
    supervisor = Supervisor(settings, model, expiry, status, _step)

    async def join() -> None:
        await supervisor.ready.wait()
        membership = Membership(supervisor.unsettle, supervisor.assign, supervisor.offsets)
        await membership.hold(settings, settings.events, settings.workers)

    await together(supervisor.run(), join())


async def _step(partition: Partition) -> int | None:
    reader = partition.reader
    records, offset = await reader.read(partition.offset)
    await partition.commit(records, offset)
    return reader.lag(offset) if records or not reader.is_quiet() else None
