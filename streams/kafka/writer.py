"""Writes records in whole batches, idempotently, and in transactions when given an id."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import TopicAuthorizationFailedError
from aiokafka.partitioner import murmur2

from .cluster import client_faults
from .internals import close_producer, fail_quietly, never_create_topics
from .settings import Forbidden, KafkaSettings

Record = tuple[bytes | None, bytes | None]
"""A key and a value."""
Headed = tuple[bytes | None, bytes | None, list[tuple[str, bytes]]]
"""A record with headers."""
Outbox = Mapping[tuple[str, int], Sequence[Record | Headed]]
"""Records by topic and partition."""

TRANSACTION_SECONDS = 30
_BATCH_BYTES = 512 << 10
# Fewer records than this share a batch with other callers' records, at the price of a future each.
_OWN_BATCH_FROM = 32


@lru_cache(maxsize=1 << 16)
def place_of(game: str, partitions: int) -> tuple[bytes, int]:
    """A game's key, and the partition that Kafka's Java client would choose for it."""
    key = game.encode()
    return key, (murmur2(key) & 0x7FFFFFFF) % partitions


class Writer:
    """Entering it fences any earlier writer with the same `transactional_id`. After an error, open a new one."""

    def __init__(self, settings: KafkaSettings, transactional_id: str | None = None) -> None:
        self._transactional = transactional_id is not None
        self._producer = AIOKafkaProducer(
            **settings.client(),
            enable_idempotence=True,
            transactional_id=transactional_id,
            transaction_timeout_ms=TRANSACTION_SECONDS * 1000,
            max_batch_size=_BATCH_BYTES,
            retry_backoff_ms=20,
        )
        never_create_topics(self._producer)
        fail_quietly(self._producer)

    async def __aenter__(self) -> Self:
        try:
            with client_faults():
                async with asyncio.timeout(TRANSACTION_SECONDS):
                    await self._producer.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await close_producer(self._producer)

    async def write(self, outbox: Outbox) -> int:
        """Returns the last batch's offset once all are acknowledged and, in a transaction, committed."""
        with client_faults():
            async with asyncio.timeout(TRANSACTION_SECONDS):
                if self._transactional:
                    await self._producer.begin_transaction()
                # This comes first, because aiokafka would commit a transaction in which a batch had failed.
                offset = await self._deliver(outbox)
                if self._transactional:
                    await self._producer.commit_transaction()
                return offset

    async def _deliver(self, outbox: Outbox) -> int:
        # Otherwise a later send waits for these, and meanwhile fails for an earlier one's sake without saying why.
        for topic, _ in outbox:
            await self._producer.partitions_for(topic)
        sent: list[asyncio.Future[Any]] = []
        try:
            for (topic, partition), records in outbox.items():
                await self._send(topic, partition, records, sent)
        finally:
            acknowledged = asyncio.gather(*sent, return_exceptions=True)
        outcomes = await acknowledged
        # One forbidden topic fails a transaction's other batches too, with errors that say nothing.
        for outcome in sorted(outcomes, key=lambda outcome: not isinstance(outcome, TopicAuthorizationFailedError)):
            if isinstance(outcome, TopicAuthorizationFailedError):
                raise Forbidden("Write", f"the topic {outcome.args[0]}")
            if isinstance(outcome, BaseException):
                raise outcome
        return getattr(outcomes[-1], "offset", -1) if outcomes else -1

    async def _send(self, topic: str, partition: int, records: Sequence[Record | Headed], sent: list[Any]) -> None:
        producer = self._producer
        alone = self._transactional or len(records) >= _OWN_BATCH_FROM
        now = int(time.time() * 1000)
        batch = producer.create_batch()
        for record in records:
            key, value, headers = record[0], record[1], record[2] if len(record) == 3 else []
            if not alone:
                sent.append(await producer.send(topic, value, key, partition, headers=headers))
                continue
            while batch.append(timestamp=now, key=key, value=value, headers=headers) is None:
                sent.append(await producer.send_batch(batch, topic, partition=partition))
                batch = producer.create_batch()
        if batch.record_count():
            sent.append(await producer.send_batch(batch, topic, partition=partition))
