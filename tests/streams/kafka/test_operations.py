"""The worker as an operator meets it: bad options, no broker, secured brokers, lost records and big games."""

import json
import random
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support.kafka import needs_faust
from support.kafka_rig import SMALL_JVM, Broker, Process, Stream, free_ports, replayed, tellstream, until
from support.server import Server
from support.simulated import werewolf_game

from tellstream.app.cli import main
from tellstream.streams.kafka.publisher import Publisher
from tellstream.streams.kafka.settings import KafkaFailure, KafkaSettings


def line(game, text="hi"):
    return {"game": game, "player": "ana", "text": text}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "--kafka"),
        (["--kafka", "kafka://127.0.0.1:9092"], "HOST:PORT"),
        (["--kafka", "127.0.0.1:99999"], "HOST:PORT"),
        (["--kafka", ""], "HOST:PORT"),
        (["--kafka", "127.0.0.1:9092", "--prefix", "my games"], "--prefix"),
        (["--kafka", "127.0.0.1:9092", "--sasl-username", "ana"], "--sasl-password"),
    ],
)
def test_bad_options_are_named(options, cause):
    result = CliRunner().invoke(main, ["worker", *options], env={"TELLSTREAM_KAFKA": None})
    assert result.exit_code == 2
    assert cause in result.output


async def test_a_publisher_gives_up_on_a_missing_broker_and_says_why():
    said = []
    with pytest.raises(KafkaFailure, match="did not answer"):
        async with Publisher(KafkaSettings(f"127.0.0.1:{free_ports(1)}"), say=said.append, patience=0.4):
            pass
    assert said[0].startswith("Waiting for Kafka at 127.0.0.1")


def test_two_workers_with_no_broker_wait_unhealthy_and_stop_cleanly():
    env = {"TELLSTREAM_KAFKA": f"127.0.0.1:{free_ports(1)}"}
    with tellstream("worker", env=env) as one, tellstream("worker", env=env) as other:
        for worker in (one, other):
            worker.says("Waiting for Kafka")
            assert worker.get("/healthz")[0] == 503
            assert worker.metric("tellstream_stalled") == 1
        assert (one.stop(), other.stop()) == (0, 0)


@pytest.mark.kafka
@pytest.mark.usefixtures("kafka")
@needs_faust
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_workers_wait_for_a_broker_with_sasl_and_tls(tmp_path):
    key, certificate, store = tmp_path / "key.pem", tmp_path / "certificate.pem", tmp_path / "store.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    store.write_bytes(key.read_bytes() + certificate.read_bytes())
    with Broker() as broker, Stream(broker.address) as stream:
        secure = f"127.0.0.1:{broker.port + 2}"
        listeners = f"PLAINTEXT://{broker.address},SASL_SSL://{secure}"
        broker.settings += [
            f"listeners={listeners},CONTROLLER://127.0.0.1:{broker.port + 1}",
            f"advertised.listeners={listeners}",
            "sasl.enabled.mechanisms=PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config="
            'org.apache.kafka.common.security.plain.PlainLoginModule required user_ana="right";',
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={store}",
        ]

        def start(command, *options, **changes):
            env = {"KAFKA": secure, "PREFIX": stream.settings.prefix, "METRICS_PORT": "0", "TLS_CA": str(certificate)}
            env |= {"SASL_USERNAME": "ana", "SASL_PASSWORD": "right", **changes}
            env = {f"TELLSTREAM_{name}": value for name, value in env.items()}
            return stream.enter_context(tellstream(command, *options, env=env))

        worker = start("worker")
        worker.says("Waiting for Kafka")
        broker.start(SMALL_JVM)
        stream.send([line("g")])
        stream.predictions(1)
        assert worker.stop() == 0
        start("worker", "--engine", "faust").says("Assigned partitions")
        stream.send([line("g")])
        assert stream.predictions(2) == replayed([line("g"), line("g")])

        for changes, cause in [
            ({"SASL_PASSWORD": "wrong"}, "password is wrong"),
            ({"TLS_CA": "", "TLS": "1"}, "trusted"),
        ]:
            refused = start("worker", **changes)
            refused.says(cause)
            assert refused.child.wait() == 2


@pytest.mark.kafka
def test_events_deleted_by_retention_are_reported_and_no_n_is_given_twice(stream):
    stream.create(stream.settings.events, 1)
    worker = stream.start("worker")
    stream.send([line("g")])
    stream.predictions(1)
    assert worker.stop() == 0
    stream.send([line("g", "lost"), line("g", "kept")])
    stream.delete_events(0, up_to=2)
    worker = stream.start("worker")
    assert stream.predictions(2) == replayed([line("g"), line("g", "kept")])
    assert worker.metric("tellstream_lost_offsets_total") == 1

    # A stop saves every game. The next one is begun after that, so it cannot be restored without its event.
    assert worker.stop() == 0
    worker = stream.start("worker")
    stream.send([line("begun")])
    stream.predictions(3)
    worker.kill()
    stream.delete_events(0, up_to=4)
    stream.start("worker")
    stream.send([line("begun"), line("g")])
    assert [record["game"] for record in stream.rejected(1) if "expired" in record["reason"]] == ["begun"]
    assert stream.predictions(4) == replayed([line("g"), line("g", "kept"), line("g"), line("begun")])


@pytest.mark.kafka
def test_publishers_keep_to_the_first_partition_count(stream, tmp_path):
    def lines(text):
        return [line(f"g{number}", text) for number in range(28)]

    worker = stream.start("worker", "--partitions", 2)
    worker.says("Partition 1 is ready")
    stream.add_partitions(5)
    (file := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, lines("replayed"))))
    with tellstream("replay", file, *stream.options) as replay:
        assert replay.child.wait() == 0
    with Server(tmp_path, *stream.options) as server:
        until(lambda: server.post(lines("posted")).status != 503, "the server")
    assert stream.predictions(56) == replayed(lines("replayed") + lines("posted"))
    assert {record.partition for record in stream.read(stream.settings.events)} == {0, 1}


def test_a_service_stops_cleanly_where_the_event_loop_has_no_signal_handlers():
    program = "import asyncio; del asyncio.SelectorEventLoop.add_signal_handler; import tellstream.app.__main__"
    with Process(sys.executable, "-c", program, "worker", "--kafka", f"127.0.0.1:{free_ports(1)}") as worker:
        worker.says("Waiting for Kafka")
        assert worker.stop() == 0
        assert "Stopped" in worker.output


@pytest.mark.kafka
def test_the_largest_game_survives_a_restart_and_the_group_shows_no_lag(stream):
    rng = random.Random(0)
    players = [rng.randbytes(128).hex() for _ in range(200)]
    events = [{"game": "big", "type": "game_start", "players": players, "wolves": 40}]
    events += [{"game": "big", "type": "vote", "player": a, "target": rng.choice(players)} for a in players[:40]]
    events += [{"game": "big", "player": players[0], "text": "word " * 50_000}, *werewolf_game("small")]
    worker = stream.start("worker")
    stream.send(events[:30])
    stream.predictions(30)
    assert worker.stop() == 0
    stream.start("worker")
    stream.send(events[30:])
    assert stream.predictions(len(events)) == replayed(events)

    def committed():
        offsets = stream.admin(lambda admin: admin.list_consumer_group_offsets(stream.settings.workers))
        return sum(position.offset for position in offsets.values())

    until(lambda: committed() == len(events), "the group's offsets")
