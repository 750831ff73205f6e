"""Reaching the cluster, and creating its topics."""

import asyncio
import logging
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.conn import collect_hosts, create_conn

from ...models.analyzer.expiry import DAY
from .settings import KafkaFailure, KafkaSettings, Outage

log = logging.getLogger("tellstream")
# aiokafka logs every retry of what it goes on to recover from. Whatever it gives up on is raised, and reported here.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)

TROUBLE = (errors.KafkaError, TimeoutError, ConnectionError)
"""What a Kafka client raises. `raise_if_lasting` tells which of them a retry cannot cure."""

_LASTING = {
    errors.TopicAuthorizationFailedError: "this user may not use the topic",
    errors.GroupAuthorizationFailedError: "this user may not use the consumer group",
    errors.TransactionalIdAuthorizationFailed: "this user may not use the transactional id",
    errors.ClusterAuthorizationFailedError: "this user lacks a permission on the cluster",
    errors.SaslAuthenticationFailed: "the SASL username or password is wrong",
    errors.UnsupportedSaslMechanismError: "the broker does not offer this --sasl-mechanism",
    errors.IllegalSaslStateError: "this listener does not use SASL",
    errors.MessageSizeTooLargeError: "a record is over the topic's max.message.bytes; raise that to 4194304",
    errors.InconsistentGroupProtocolError: "the workers on one prefix must all use the same engine",
    errors.IncompatibleBrokerVersion: "the broker is too old",
    ssl.SSLCertVerificationError: "the broker's certificate is not trusted; see --tls-ca",
}
_ROOMY = {"max.message.bytes": str(4 << 20)}
_COMPACTED = _ROOMY | {
    "cleanup.policy": "compact",
    # The active segment is never compacted, and a restore must read all of it.
    "segment.bytes": str(64 << 20),
    "segment.ms": "600000",
    # Every transaction leaves a marker for this long, which a restore must read too.
    "delete.retention.ms": "900000",
}
_CONFIGS = {
    # Games expire by record time, and the broker's clock is the one that all publishers share.
    "events": {"message.timestamp.type": "LogAppendTime"},
    # The learner reads a game's history from here, and forum games last weeks.
    "predictions": _ROOMY | {"retention.ms": str(int(30 * DAY * 1000))},
    "rejected": _ROOMY,
    "state": _COMPACTED,
    "models": _COMPACTED,
}
_REMINDER_SECONDS = 15

Say = Callable[[str], object]


def raise_if_lasting(error: BaseException) -> None:
    for kind, meaning in _LASTING.items():
        if isinstance(error, kind) or isinstance(error.__cause__, kind):
            raise KafkaFailure(f"Kafka cannot be used: {meaning} ({error.__cause__ or error})") from None


def describe(error: BaseException) -> str:
    if isinstance(error, errors.ProducerFenced):
        return "another process has taken over, or a transaction timed out"
    return str(error.__cause__ or error) or type(error).__name__


async def connect(
    settings: KafkaSettings, *topics: str, say: Say = log.warning, patience: float | None = None
) -> dict[str, int]:
    """Waits for a broker, creates the events topic and `topics` if missing, and gives each one's partition count."""
    started = remind_at = time.monotonic()
    while True:
        try:
            with client_faults():
                await _probe(settings)
                return await _ensure_topics(settings, topics)
        except (*TROUBLE, OSError) as error:
            raise_if_lasting(error)
            cause = describe(error)
            if isinstance(error, errors.KafkaConnectionError | ssl.SSLError | ConnectionResetError):
                cause += "; do the TLS and SASL options match the listener?"
        if patience is not None and time.monotonic() - started >= patience:
            raise KafkaFailure(f"Kafka at {settings.hosts} did not answer in {patience:g} s ({cause})")
        if time.monotonic() >= remind_at:
            say(f"Waiting for Kafka at {settings.hosts} ({cause})")
            remind_at = time.monotonic() + _REMINDER_SECONDS
        await asyncio.sleep(0.5)


async def _probe(settings: KafkaSettings) -> None:
    """A client's own start hides why it failed, so that a wrong password looks like a broker that is down."""
    hosts = collect_hosts(settings.servers)
    for tried, (host, port, _) in enumerate(hosts, 1):
        try:
            (await create_conn(host, port, request_timeout_ms=10_000, **settings.security())).close()
            return
        except (*TROUBLE, OSError):
            if tried == len(hosts):
                raise


async def _ensure_topics(settings: KafkaSettings, topics: tuple[str, ...]) -> dict[str, int]:
    admin = AIOKafkaAdminClient(**settings.client())
    try:
        await admin.start()
        counts = {settings.events: await _ensure_topic(admin, settings.events, settings.partitions)}
        for topic in topics:
            single = topic in (settings.models, settings.rejected)
            counts[topic] = await _ensure_topic(admin, topic, 1 if single else counts[settings.events])
        return counts
    finally:
        await close_quickly(admin.close())


async def _ensure_topic(admin: AIOKafkaAdminClient, topic: str, partitions: int) -> int:
    # Asking about a topic by name would make a broker with auto.create.topics.enable create it with the wrong settings.
    if topic not in await admin.list_topics():
        replicas = min(3, len((await admin.describe_cluster())["brokers"]))
        new = NewTopic(topic, partitions, replicas, topic_configs=_CONFIGS[topic.rpartition(".")[2]])
        response: Any = await admin.create_topics([new])
        _, code, message = response.topic_errors[0]
        kind = errors.for_code(code)
        if kind not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise kind(message) if kind.retriable else KafkaFailure(f"Kafka would not create {topic}: {message}")
    async with asyncio.timeout(10):
        while not (found := (await admin.describe_topics([topic]))[0]["partitions"]):
            await asyncio.sleep(0.05)
    return len(found)


async def persist(attempt: Callable[[], Awaitable[None]], name: str) -> None:
    """Makes `attempt` again after each Kafka error that may pass."""
    while True:
        try:
            return await attempt()
        except (*TROUBLE, Outage) as error:
            raise_if_lasting(error)
            log.warning("%s will start again (%s)", name, describe(error))
            await asyncio.sleep(1)


async def together(*jobs: Coroutine[Any, Any, object]) -> None:
    """Runs the jobs until one ends or this is cancelled. The rest are then cancelled in order, each waited for."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            # aiokafka swallows a cancellation at some points.
            while task.cancel():
                await asyncio.wait([task], timeout=15)


async def close_quickly(closing: Coroutine[Any, Any, object], seconds: float = 3.0) -> None:
    """Gives a client a moment to close. While the broker is away, aiokafka may wait without end, or raise anything."""
    task = asyncio.create_task(closing)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        task.cancel()


@contextmanager
def client_faults() -> Iterator[None]:
    """Turns the odd ways in which an aiokafka client fails into `TROUBLE`."""
    try:
        yield
    except (AssertionError, errors.IllegalOperation) as error:
        # These are how a producer that has failed in the background refuses to go on.
        raise errors.KafkaError(f"the client has failed: {error}") from None
    except asyncio.CancelledError:
        # The cancellation of one of its own tasks can escape, and must not be taken for an order to stop.
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise errors.KafkaError("the client dropped a request") from None


@asynccontextmanager
async def open_consumer(settings: KafkaSettings, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer that sees only committed records, and commits nothing by itself."""
    defaults = {"isolation_level": "read_committed", "enable_auto_commit": False, "auto_offset_reset": "earliest"}
    consumer = AIOKafkaConsumer(**settings.client(), **(defaults | options))
    try:
        with client_faults():
            await consumer.start()
            yield consumer
    finally:
        await close_quickly(consumer.stop())
        # A `stop` that was cut short leaves the connections open.
        await close_quickly(consumer._client.close())
