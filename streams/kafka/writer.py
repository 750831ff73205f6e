"""Writes records in whole batches, idempotently, and in transactions when given an id."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import ProducerClosed
from aiokafka.partitioner import murmur2

from .cluster import client_faults, close_quickly
from .settings import KafkaSettings

Record = tuple[bytes | None, bytes | None]
"""A key and a value."""
Outbox = Mapping[tuple[str, int], Sequence[Record]]
"""Records by topic and partition."""
Headers = list[tuple[str, bytes]]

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
        producer = self._producer
        await close_quickly(producer.stop(), 1)
        # Otherwise the retries of a failed write go on for as long as the broker is away.
        while (sender := producer._sender.sender_task) and sender.cancel():
            await asyncio.sleep(0.01)
        producer._message_accumulator.fail_all(ProducerClosed())
        await close_quickly(producer.client.close())

    async def write(self, outbox: Outbox, headers: Mapping[str, Headers] | None = None) -> int:
        """Returns the last batch's offset once all are acknowledged and, in a transaction, committed.

        `headers` are for every record of a topic.
        """
        with client_faults():
            async with asyncio.timeout(TRANSACTION_SECONDS):
                return await self._write(outbox, headers or {})

    async def _write(self, outbox: Outbox, headers: Mapping[str, Headers]) -> int:
        if self._transactional:
            await self._producer.begin_transaction()
        sent: list[asyncio.Future[Any]] = []
        try:
            for (topic, partition), records in outbox.items():
                await self._send(topic, partition, records, headers.get(topic, []), sent)
        finally:
            acknowledged = asyncio.gather(*sent, return_exceptions=True)
        # aiokafka would commit a transaction in which a batch had failed.
        outcomes = await acknowledged
        for outcome in outcomes:
            if isinstance(outcome, BaseException):
                raise outcome
        if self._transactional:
            await self._producer.commit_transaction()
        return getattr(outcomes[-1], "offset", -1) if outcomes else -1

    async def _send(
        self, topic: str, partition: int, records: Sequence[Record], headers: Headers, sent: list[Any]
    ) -> None:
        producer = self._producer
        if not self._transactional and len(records) < _OWN_BATCH_FROM:
            for key, value in records:
                sent.append(await producer.send(topic, value, key, partition, headers=headers))
            return
        now = int(time.time() * 1000)
        batch = producer.create_batch()
        for key, value in records:
            while batch.append(timestamp=now, key=key, value=value, headers=headers) is None:
                sent.append(await producer.send_batch(batch, topic, partition=partition))
                batch = producer.create_batch()
        if records:
            sent.append(await producer.send_batch(batch, topic, partition=partition))
