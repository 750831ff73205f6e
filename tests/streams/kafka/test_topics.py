"""Topics and clusters that are not as a worker needs them."""

import asyncio
import logging
from contextlib import aclosing
from dataclasses import replace

import pytest
from aiokafka.admin import NewTopic
from aiokafka.admin.config_resource import ConfigResource
from support.kafka_rig import SMALL_JVM, Broker, Stream, free_ports, replayed, until
from support.server import Server

from tellstream.streams.kafka import topics
from tellstream.streams.kafka.cluster import connect, open_admin
from tellstream.streams.kafka.follower import follow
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
        (reply,) = await admin.describe_configs([ConfigResource("topic", topic)])
    configs = {name: value for name, value, *_ in reply.resources[0][-1]}
    assert (configs["cleanup.policy"], configs["segment.ms"]) == ("compact", "600000")


async def test_it_waits_while_there_are_too_few_brokers_for_the_replicas(stream, monkeypatch):
    # As if the broker's default were 3.
    monkeypatch.setattr(topics, "NewTopic", lambda name, count, *rest: NewTopic(name, count, 3, None, rest[-1]))
    with pytest.raises(KafkaFailure, match=r"cannot be created yet: .*replication factor of 3"):
        await connect(stream.settings, patience=0)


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
            until(lambda: server.request("DELETE", "/games/after0").status < 300, "a deletion", pause=1)
        assert worker.stop() == 0
        stream.check_for_tracebacks()


async def test_a_follower_starts_again_in_a_topic_that_was_made_again_while_it_was_away(stream):
    topic = stream.settings.predictions

    async def written_and_followed(values, positions):
        await connect(replace(stream.settings, partitions=1), topic)
        async with stream.producer() as producer:
            for value in values:
                await producer.send_and_wait(topic, value, b"game")
        got = []
        async with aclosing(follow(stream.settings, positions)) as batches:
            while values[-1] not in got:
                batch = await anext(batches)
                got += [record.value for record in batch.predictions]
        return got, batch.positions

    _, positions = await written_and_followed([b"1"], {})
    got, positions = await written_and_followed([b"2"], positions)
    assert got == [b"2"]
    async with open_admin(stream.settings) as admin:
        await admin.delete_topics([topic])
        while topic in await admin.list_topics():
            await asyncio.sleep(0.05)
    assert (await written_and_followed([b"3", b"4", b"5"], positions))[0] == [b"3", b"4", b"5"]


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
