"""How Kafka and the workers are doing, as seen from outside them."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import for_code

from .cluster import TROUBLE, describe, open_admin, open_consumer, probe
from .settings import KafkaSettings

_PAUSE_SECONDS = 2


class KafkaHealth(NamedTuple):
    trouble: str | None = None
    """Why no broker can be reached."""
    workers: int | None = None
    """How many are running, if that can be told."""
    lag: int | None = None
    """Offsets of the events that no worker has processed, if that can be told."""


async def watch(settings: KafkaSettings) -> AsyncGenerator[KafkaHealth, None]:
    """A report every few seconds, without end."""
    while True:
        with suppress(*TROUBLE, OSError):
            async with open_admin(settings) as admin, open_consumer(settings) as consumer:
                while True:
                    yield await _look(settings, admin, consumer)
                    await asyncio.sleep(_PAUSE_SECONDS)
        # One broker of several may be down, or this user may not describe the group.
        try:
            await probe(settings)
        except (*TROUBLE, OSError) as error:
            yield KafkaHealth(f"Kafka at {settings.hosts} does not answer ({describe(error)})")
        else:
            yield KafkaHealth()
        await asyncio.sleep(_PAUSE_SECONDS)


async def _look(settings: KafkaSettings, admin: AIOKafkaAdminClient, consumer: AIOKafkaConsumer) -> KafkaHealth:
    async def places(topic: str) -> list[TopicPartition]:
        (found,) = await admin.describe_topics([topic])
        return [TopicPartition(topic, number) for number in range(len(found["partitions"]))]

    reply: Any = (await admin.describe_consumer_groups([settings.workers]))[0]
    code, _, state, _, _, members, *_ = reply.groups[0]
    if code:
        raise for_code(code)()
    # Predictions with no such group come from an agent in the user's own Faust app, which has its own group.
    if state == "Dead" and any((await consumer.end_offsets(await places(settings.predictions))).values()):
        return KafkaHealth()
    events = await places(settings.events)
    done = await consumer.beginning_offsets(events)
    for place, position in (await admin.list_consumer_group_offsets(settings.workers)).items():
        done[place] = max(done.get(place, 0), position.offset)
    ends = await consumer.end_offsets(events)
    return KafkaHealth(None, len(members), sum(max(0, end - done[place]) for place, end in ends.items()))
