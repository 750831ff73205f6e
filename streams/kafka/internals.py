"""The only file that knows aiokafka's private names, which is why `pyproject.toml` bounds its version tightly.

It changes single clients, never a class, so other users of aiokafka in the process are not affected.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import ProducerClosed
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.metadata import MetadataRequest

from .mending import mend


def never_create_topics(client: Any) -> None:
    """Otherwise asking about a missing topic can make a broker create it, with none of the settings that it needs."""
    connections = client.client if isinstance(client, AIOKafkaProducer) else client._client
    get_connection = connections._get_conn

    def send(inner: Callable[..., Any], request: Any, **options: Any) -> Any:
        if isinstance(request, MetadataRequest):
            request._allow_auto_topic_creation = False
        return inner(request, **options)

    async def get_guarded(*arguments: Any, **options: Any) -> Any:
        connection = await get_connection(*arguments, **options)
        if connection and "send" not in vars(connection):
            connection.send = partial(send, connection.send)
        return connection

    connections._get_conn = get_guarded


def mend_fetches(consumer: Any) -> None:
    """Lets a consumer get past the batches that `mend` describes."""
    inner = consumer._client.send

    async def send(node: int, request: Any, **options: Any) -> Any:
        response = await inner(node, request, **options)
        if isinstance(request, FetchRequest):
            for _, partitions in response.topics:
                partitions[:] = [(*fields, batches and mend(batches)) for *fields, batches in partitions]
        return response

    consumer._client.send = send


def give_bare_records(consumer: Any) -> None:
    """Has a started consumer give records as they are parsed, with no `topic` or `partition`, in half the time."""

    class Fetched(OrderedDict[Any, Any]):
        def __setitem__(self, place: Any, result: Any) -> None:
            if records := getattr(result, "_partition_records", None):
                records._consumer_record = lambda _, record: record
            super().__setitem__(place, result)

    consumer._fetcher._records = Fetched()


def fail_quietly(producer: AIOKafkaProducer) -> None:
    """Otherwise a batch that fails while it waits for a retry logs a KeyError, with a traceback."""

    class Batches(set[Any]):
        remove = set.discard

    producer._message_accumulator._pending_batches = Batches()


def read_committed(consumer: Any) -> None:
    """For a consumer that someone else made, before it starts."""
    consumer._isolation_level = "read_committed"


async def close_consumer(consumer: Any) -> None:
    await close_quickly(consumer.stop())
    # A `stop` that was cut short leaves the connections open.
    await close_quickly(consumer._client.close())


async def close_producer(producer: AIOKafkaProducer) -> None:
    await close_quickly(producer.stop(), 1)
    # Otherwise the retries of a failed write go on for as long as the broker is away.
    while (sender := producer._sender.sender_task) and sender.cancel():
        await asyncio.sleep(0.01)
    producer._message_accumulator.fail_all(ProducerClosed())
    await close_quickly(producer.client.close())


async def close_quickly(closing: Coroutine[Any, Any, object], seconds: float = 3.0) -> None:
    """Gives a client a moment to close. While the broker is away, aiokafka may wait without end, or raise anything."""
    task = asyncio.create_task(closing)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        task.cancel()
