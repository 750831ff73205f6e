"""Reaching the cluster, and telling the failures that pass from those that last."""

import asyncio
import logging
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn

from .internals import close_consumer, close_quickly, mend_fetches, never_create_topics
from .settings import Forbidden, KafkaFailure, KafkaSettings, Outage
from .topics import Say, check_coordinators, ensure_topics, log

# aiokafka logs every retry of what it goes on to recover from. Whatever it gives up on is raised, and reported here.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)

TROUBLE = (errors.KafkaError, TimeoutError, ConnectionError)
"""What a Kafka client raises. `raise_if_lasting` tells which of them a retry cannot cure."""

# Whatever else needs a permission names it where it is refused.
_PERMISSIONS = {
    errors.TopicAuthorizationFailedError: ("Read", "the topic"),
    errors.GroupAuthorizationFailedError: ("Read", "the group"),
    errors.TransactionalIdAuthorizationFailed: ("Write", "the transactional id"),
    errors.ClusterAuthorizationFailedError: ("IdempotentWrite", "the cluster, or Write on any topic"),
}
_LASTING = {
    errors.SaslAuthenticationFailed: "the SASL username or password is wrong",
    errors.UnsupportedSaslMechanismError: "the broker does not offer this --sasl-mechanism",
    errors.IllegalSaslStateError: "this listener does not use SASL",
    errors.MessageSizeTooLargeError: "a record is over the topic's max.message.bytes; raise that to 4194304",
    errors.InconsistentGroupProtocolError: "the workers on one prefix must all use the same engine",
    errors.IncompatibleBrokerVersion: "the broker is too old",
    ssl.SSLCertVerificationError: "the broker's certificate is not trusted; see --tls-ca",
}
_REMINDER_SECONDS = 15
_QUIET_SECONDS = 3
_REQUEST_MS = 10_000


def raise_if_lasting(error: BaseException) -> None:
    for cause in (error, error.__cause__):
        if cause and type(cause) in _PERMISSIONS:
            operation, kind = _PERMISSIONS[type(cause)]
            raise Forbidden(operation, " ".join([kind, *map(str, cause.args)])) from None
        if meaning := _LASTING.get(type(cause)):
            raise KafkaFailure(f"Kafka cannot be used: {meaning} ({cause})") from None


def describe(error: BaseException) -> str:
    if isinstance(error, errors.ProducerFenced):
        return "another process has taken over, or a transaction timed out"
    if "Unable to bootstrap" in str(error):
        return "no broker answers"
    return str(error.__cause__ or error) or type(error).__name__


async def connect(
    settings: KafkaSettings, *topics: str, say: Say = log.warning, patience: float | None = None
) -> dict[str, int]:
    """Waits for a broker, creates or checks the events topic and `topics`, and gives each one's partition count."""
    started = remind_at = time.monotonic()
    while True:
        try:
            async with open_admin(settings) as admin:
                counts = await ensure_topics(admin, settings, topics, say)
                if settings.state in topics:
                    await check_coordinators(admin, settings)
                return counts
        except (*TROUBLE, OSError, Outage) as error:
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


async def probe(settings: KafkaSettings) -> None:
    """Raises if no broker answers. A client's own start hides why, so that a wrong password looks like an outage."""
    hosts = collect_hosts(settings.servers)
    for tried, (host, port, _) in enumerate(hosts, 1):
        try:
            (await create_conn(host, port, request_timeout_ms=_REQUEST_MS, **settings.security())).close()
            return
        except (*TROUBLE, OSError):
            if tried == len(hosts):
                raise


async def persist(attempt: Callable[[], Awaitable[None]], name: str) -> None:
    """Makes `attempt` again after each Kafka error that may pass."""
    remind_at = time.monotonic()
    while True:
        try:
            return await attempt()
        except (*TROUBLE, Outage) as error:
            raise_if_lasting(error)
            if time.monotonic() >= remind_at:
                log.warning("%s will start again (%s)", name, describe(error))
                remind_at = time.monotonic() + _REMINDER_SECONDS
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
async def open_admin(settings: KafkaSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**settings.client(), request_timeout_ms=_REQUEST_MS)
    never_create_topics(admin)
    try:
        with client_faults():
            await probe(settings)
            await admin.start()
            yield admin
    finally:
        await close_quickly(admin.close())


@asynccontextmanager
async def open_consumer(settings: KafkaSettings, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer that sees only committed records, and commits nothing by itself."""
    defaults = {"isolation_level": "read_committed", "enable_auto_commit": False, "auto_offset_reset": "earliest"}
    consumer = AIOKafkaConsumer(**settings.client(), request_timeout_ms=_REQUEST_MS, **(defaults | options))
    never_create_topics(consumer)
    mend_fetches(consumer)
    try:
        with client_faults():
            await consumer.start()
            yield consumer
    finally:
        await close_consumer(consumer)


def is_quiet(consumer: AIOKafkaConsumer, place: TopicPartition) -> bool:
    """Whether fetches have gone unanswered for a while. A consumer whose broker or topic is away just finds nothing."""
    return time.time() - (consumer.last_poll_timestamp(place) or 0) / 1000 > _QUIET_SECONDS
