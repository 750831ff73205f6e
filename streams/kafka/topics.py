"""Creates the topics that are missing, and checks that those it finds, and the cluster, are fit for use."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from ...models.analyzer.expiry import DAY
from .settings import Forbidden, KafkaFailure, KafkaSettings, Outage

log = logging.getLogger("tellstream")
Say = Callable[[str], object]

_POLICY = "cleanup.policy"
# Only the policy is essential. Compacting these would keep one record of each game.
_LOG = {_POLICY: "delete"}
_ROOMY = {"max.message.bytes": str(4 << 20)}
_COMPACTED = _ROOMY | {
    _POLICY: "compact",
    # The active segment is never compacted, and a restore must read all of it.
    "segment.bytes": str(64 << 20),
    "segment.ms": "600000",
    # Every transaction leaves a marker for this long, which a restore must read too.
    "delete.retention.ms": "900000",
}
CONFIGS = {
    # Games expire by record time, and the broker's clock is the one that all publishers share.
    "events": _LOG | {"message.timestamp.type": "LogAppendTime"},
    # The learner reads a game's history from here, and forum games last weeks.
    "predictions": _LOG | _ROOMY | {"retention.ms": str(int(30 * DAY * 1000))},
    "rejected": _LOG | _ROOMY,
    "state": _COMPACTED,
    "models": _COMPACTED,
    "moderation": _COMPACTED,
}
_REFUSED_SETTING = (errors.PolicyViolationError, errors.InvalidConfigurationError)


async def ensure_topics(
    admin: AIOKafkaAdminClient, settings: KafkaSettings, topics: Iterable[str], say: Say
) -> dict[str, int]:
    """The partition counts of the events topic and `topics`."""
    count = await _ensure(admin, settings.events, settings.partitions, say)
    counts = {settings.events: count}
    for topic in topics:
        counts[topic] = await _ensure(
            admin, topic, count if topic in (settings.predictions, settings.state) else 1, say
        )
    if count != settings.partitions and (settings.state in counts or settings.partitions != KafkaSettings.partitions):
        _once(
            say, f"{settings.events} already exists with {count} partition(s), not --partitions {settings.partitions}"
        )
    return counts


async def check_coordinators(admin: AIOKafkaAdminClient, settings: KafkaSettings) -> None:
    """Raises if workers can have no group or no transactions, for which a client would wait in silence."""
    for kind, (name, resource, setting) in enumerate(
        [
            (settings.workers, "the group", "offsets.topic.replication.factor"),
            (settings.writer_of(0), "the transactional id", "transaction.state.log.replication.factor"),
        ]
    ):
        # The first to ask makes the cluster create its own topic, which takes a moment.
        for _ in range(15):
            try:
                await admin.find_coordinator(name, kind)
                break
            except (errors.GroupAuthorizationFailedError, errors.TransactionalIdAuthorizationFailed):
                raise Forbidden(("Read", "Write")[kind], f"{resource} {name}") from None
            except errors.GroupCoordinatorNotAvailableError:
                await asyncio.sleep(0.2)
        else:
            brokers = (await admin.describe_cluster())["brokers"]
            wanted = await _setting(admin, ConfigResourceType.BROKER, str(brokers[0]["node_id"]), setting)
            if len(brokers) >= int(wanted or 3):
                raise Outage(f"no broker coordinates {resource} {name} yet")
            raise Outage(
                f"{len(brokers)} broker(s) are up, but {setting} is {wanted or 'by default 3'}; "
                f"start the others or, on a single broker, set it and transaction.state.log.min.isr to 1"
            )


async def _ensure(admin: AIOKafkaAdminClient, topic: str, partitions: int, say: Say) -> int:
    configs = CONFIGS[topic.rpartition(".")[2]]
    created = not (found := await _partitions(admin, topic)) and await _create(admin, topic, partitions, configs, say)
    async with asyncio.timeout(10):
        while not found:
            await asyncio.sleep(0.05)
            found = await _partitions(admin, topic)
    if created:
        replicas = len(found[0]["replicas"])
        log.info("Created %s with %d partition(s) and %d replica(s)", topic, len(found), replicas)
        if replicas == 1 and len((await admin.describe_cluster())["brokers"]) > 1:
            say(f"{topic} has one replica, as default.replication.factor says, so it cannot outlive its broker")
    elif not (policy := await _setting(admin, ConfigResourceType.TOPIC, topic, _POLICY)):
        if configs[_POLICY] == "compact":
            _once(say, f"Without the DescribeConfigs permission, it is not known whether {topic} is compacted")
    elif policy != configs[_POLICY]:
        raise KafkaFailure(
            f"{topic} has {_POLICY}={policy}, so Kafka would delete records that are still needed; "
            f"set {_POLICY}={configs[_POLICY]}"
        )
    return len(found)


async def _partitions(admin: AIOKafkaAdminClient, topic: str) -> list[Any]:
    (found,) = await admin.describe_topics([topic])
    if errors.for_code(found["error_code"]) is errors.TopicAuthorizationFailedError:
        raise Forbidden("Describe", f"the topic {topic}")
    return found["partitions"]


async def _create(admin: AIOKafkaAdminClient, topic: str, partitions: int, configs: dict[str, str], say: Say) -> bool:
    """False if another process was first."""

    async def ask(chosen: dict[str, str], only_check: bool = False) -> tuple[Any, str]:
        # -1 replicas is the broker's default.
        reply: Any = await admin.create_topics([NewTopic(topic, partitions, -1, {}, chosen)], validate_only=only_check)
        _, code, message = reply.topic_errors[0]
        return errors.for_code(code), message

    kind, message = await ask(configs)
    if kind in _REFUSED_SETTING:
        allowed = {_POLICY: configs[_POLICY]}
        for name, value in configs.items():
            if (await ask(allowed | {name: value}, only_check=True))[0] not in _REFUSED_SETTING:
                allowed[name] = value
        kind, message = await ask(allowed)
        if kind is errors.NoError:
            say(f"Kafka does not allow {', '.join(sorted(configs.keys() - allowed))}, so {topic} has its default")
    if kind is errors.TopicAuthorizationFailedError:
        raise Forbidden("Create", f"the topic {topic}, which is missing")
    # Too few brokers for the default number of replicas: the rest may be starting.
    if kind is errors.InvalidReplicationFactorError or kind.retriable:
        raise Outage(f"{topic} cannot be created yet: {message}")
    if kind not in (errors.NoError, errors.TopicAlreadyExistsError):
        raise KafkaFailure(f"Kafka would not create {topic}: {message}")
    return kind is errors.NoError


async def _setting(admin: AIOKafkaAdminClient, kind: ConfigResourceType, resource: str, name: str) -> str | None:
    """None if this user may not see it."""
    reply: Any = (await admin.describe_configs([ConfigResource(kind, resource, {name: None})]))[0]
    code, message, _, _, entries = reply.resources[0]
    if (error := errors.for_code(code)).retriable:
        raise error(message)
    return entries[0][1] if entries else None


@cache
def _once(say: Say, message: str) -> None:
    say(message)
