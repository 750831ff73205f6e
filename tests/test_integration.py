"""The publishers of the integration guide, run as they stand."""

import asyncio
import json
import shutil
import subprocess
import sys

import pytest
from aiokafka import AIOKafkaConsumer
from support.corpora import ROOT
from support.server import MODERATE_TOKEN, TOKENS, Server, analysed, environment, eventually, kafka_server
from support.simulated import as_bytes, werewolf_game

from tellstream.streams.kafka.writer import place_of

EXAMPLES = ROOT / "docs" / "examples"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program} on PATH")


def run(example, *arguments):
    interpreter = sys.executable if example.endswith(".py") else "sh"
    command = [interpreter, EXAMPLES / example, *arguments]
    return subprocess.run(command, env=environment(**TOKENS), check=True, stdout=subprocess.PIPE).stdout


def game_file(folder, game):
    (folder / "game.jsonl").write_bytes(b"\n".join(as_bytes(events := werewolf_game(game))) + b"\n")
    return folder / "game.jsonl", events


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("http"), "--no-learn", env=TOKENS) as server:
        yield server


@pytest.fixture(scope="module")
def on_kafka(tmp_path_factory, kafka):
    with kafka_server(tmp_path_factory.mktemp("kafka"), kafka) as server:
        yield server


@needs("curl")
def test_curl(server, tmp_path):
    path, events = game_file(tmp_path, "curl")
    assert [it["prediction"] for it in json.loads(run("publish_curl.sh", server.url, path))["results"]] == analysed(
        events
    )
    assert json.loads(run("publish_curl.sh", server.url, path))["repeats"] == len(events)


def test_python_over_http(server, tmp_path):
    path, events = game_file(tmp_path, "python")
    path.write_bytes(path.read_bytes() + b"{}\n")
    *fates, refused = map(json.loads, run("publish_http.py", server.url, path).splitlines())
    assert [fate["prediction"] for fate in fates] == analysed(events)
    assert refused["status"] == "rejected"
    assert server.get("/games/python", token=MODERATE_TOKEN).json["ended"]


def test_the_guides_game_is_accepted():
    block = (EXAMPLES.parent / "integration.md").read_text().split("```jsonl\n")[1].split("```")[0]
    assert [it["n"] for it in analysed(map(json.loads, block.splitlines()))] == list(range(9))


async def partitions_by_game(brokers, topic, games):
    found = {}
    async with AIOKafkaConsumer(topic, bootstrap_servers=brokers, auto_offset_reset="earliest") as consumer:
        while not found.keys() >= set(games):
            record = await consumer.getone()
            found.setdefault(record.key.decode(), record.partition)
    return [found[game] for game in games]


@pytest.mark.kafka
@pytest.mark.parametrize("example", [pytest.param("publish_kcat.sh", marks=needs("kcat")), "publish_kafka.py"])
def test_a_kafka_publisher_sends_each_game_to_its_home(on_kafka, kafka, tmp_path, example):
    topic = f"{on_kafka.options[on_kafka.options.index('--prefix') + 1]}.events"
    # CRC32 and murmur2 disagree on some of these ids.
    games = [f"{example}-{index}" for index in range(4)]
    for game in games:
        path, events = game_file(tmp_path, game)
        run(example, kafka, topic, *([game] if "kcat" in example else []), path)
        eventually(lambda game=game, events=events: on_kafka.count(game) == len(events))
        assert on_kafka.history(game) == analysed(events)
    assert asyncio.run(partitions_by_game(kafka, topic, games)) == [place_of(game, 2)[1] for game in games]
