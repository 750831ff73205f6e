"""Topics and clusters that are not as a worker needs them."""

import asyncio
import logging
from contextlib import aclosing
from dataclasses import replace

import pytest
from support.kafka_rig import SMALL_JVM, Broker, Stream, free_ports, replayed, until
from support.server import Server

from tellstream.streams.kafka import topics
from tellstream.streams.kafka.cluster import connect, open_admin
from tellstream.streams.kafka.health import KafkaHealth, watch
from tellstream.streams.kafka.settings import KafkaFailure, KafkaSettings

pytestmark = pytest.mark.kafka


def line(game):
    return {"game": game, "player": "ana", "text": "hi"}


def test_a_worker_refuses_a_state_topic_that_is_not_compacted(stream):
    stream.create(stream.settings.state, 4)
    worker = stream.start("worker")
    worker.says(r"\.state has cleanup.policy=delete.*set cleanup.policy=compact")
    assert worker.child.wait() == 2


@pytest.mark.parametrize(
    ("name", "policy"),
    [("models", "compact,delete"), ("moderation", "delete"), ("events", "compact"), ("predictions", "compact")],
)
async def test_any_topic_that_would_lose_records_is_refused(stream, name, policy):
    topic = getattr(stream.settings, name)
    await asyncio.to_thread(stream.create, topic, 1, {"cleanup.policy": policy})
    with pytest.raises(KafkaFailure, match=f"{topic} has cleanup.policy={policy},"):
        await connect(stream.settings, topic)


async def test_it_says_what_it_made_and_what_it_found(stream, caplog):
    caplog.set_level(logging.INFO, "tellstream")
    settings, said = stream.settings, []
    await connect(replace(settings, partitions=1), say=said.append)
    assert caplog.messages == [f"Created {settings.events} with 1 partition(s) and 1 replica(s)"]
    await connect(settings, say=said.append)
    for _ in range(2):
        await connect(replace(settings, partitions=6), say=said.append)
    assert said == [f"{settings.events} already exists with 1 partition(s), not --partitions 6"]


async def test_a_setting_that_the_cluster_refuses_is_left_out(stream, monkeypatch):
    monkeypatch.setitem(topics.CONFIGS["models"], "segment.bytes", "1")
    topic, said = stream.settings.models, []
    await connect(stream.settings, topic, say=said.append)
    assert said == [f"Kafka does not allow segment.bytes, so {topic} has its default"]
    async with open_admin(stream.settings) as admin:
        (reply,) = await admin.describe_configs([topics.ConfigResource("topic", topic)])
    configs = {name: value for name, value, *_ in reply.resources[0][-1]}
    assert (configs["cleanup.policy"], configs["segment.ms"]) == ("compact", "600000")


@pytest.mark.usefixtures("kafka")
def test_a_worker_names_what_a_lone_broker_lacks_and_outlives_its_data(tmp_path):
    with Broker("auto.create.topics.enable=true") as broker, Stream(broker.address) as stream:

        def start_empty(*settings):
            broker.settings[1:] = settings
            broker.empty()
            broker.start(SMALL_JVM)

        worker = stream.start("worker")
        start_empty("transaction.state.log.replication.factor=3")
        worker.says("1 broker.s. are up, but transaction.state.log.replication.factor is 3")
        broker.process.kill()
        start_empty()
        with Server(tmp_path, *stream.options) as server:
            for name in ("before", "after"):
                events = [line(f"{name}{number}") | {"seq": 0} for number in range(8)]
                until(lambda events=events: server.post(events).status != 503, "the server", pause=1)
                assert stream.predictions(8) == replayed(events)
                until(lambda events=events: all(server.count(it["game"]) for it in events), "the history", pause=1)
                if name == "before":
                    broker.process.kill()
                    start_empty()
        assert worker.stop() == 0
        stream.check_for_tracebacks()


async def test_health_tells_of_the_broker_the_workers_and_their_lag(stream):
    async def reported(wanted):
        async with aclosing(watch(stream.settings)) as reports:
            async for report in reports:
                if report == wanted:
                    return

    async with aclosing(watch(KafkaSettings(f"127.0.0.1:{free_ports(1)}"))) as reports:
        assert "does not answer" in (await anext(reports)).trouble
    await asyncio.to_thread(stream.send, [line("a"), line("b"), line("c")])
    await reported(KafkaHealth(workers=0, lag=3))
    worker = stream.start("worker")
    await reported(KafkaHealth(workers=1, lag=0))
    worker.stop()
    await asyncio.to_thread(stream.send, [line("a")])
    await reported(KafkaHealth(workers=0, lag=1))
