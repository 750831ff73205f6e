"""The worker on Apache Kafka: throughput beside its peers, latency, and 10,000 open games.

It uses the broker in TELLSTREAM_TEST_KAFKA, or starts one. Linux only, for /proc.
"""

import asyncio
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from platformdirs import user_cache_path

from tellstream.streams.kafka.publisher import Publisher
from tests.support.corpora import SHARED
from tests.support.kafka_rig import Process, Stream, any_broker, until
from tests.support.simulated import interleave, werewolf_game

from .commands import TYPED_CHAT, Row, repeated
from .needs import require

Events = list[tuple[str, bytes]]
HERE = Path(__file__).parent
QUIX = "quixstreams==3.28.*"


def simulate(name: str, games: int, length: int, lines_a_day: int = 100) -> Events:
    played = [werewolf_game(f"{name}{number}", lines_a_day=lines_a_day)[:length] for number in range(games)]
    return [(event["game"], json.dumps(event).encode()) for event in interleave(played)]


def publish(stream: Stream, events: Events) -> None:
    async def run() -> None:
        async with Publisher(stream.settings) as publisher:
            for start in range(0, len(events), 5000):
                await publisher.publish(events[start : start + 5000])

    asyncio.run(run())


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(process: Process) -> float:
    return int(Path(f"/proc/{process.child.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def rate(address: str, events: Events, start: Callable[[Stream], Process]) -> float:
    """Events per CPU-second of the process, after a warm-up, until the last result is committed."""
    warm_up = simulate("warm", 20, 50)
    with Stream(address) as stream:
        publish(stream, warm_up)
        stream.predictions()
        process = start(stream)
        stream.predictions(len(warm_up))
        # Stopped while the backlog is published, so that every contender finds all of it waiting.
        with process.frozen():
            publish(stream, events)
        before = cpu_seconds(process)
        stream.read(stream.settings.predictions, len(warm_up) + len(events))
        return len(events) / (cpu_seconds(process) - before)


def peer(python: str, script: str) -> Callable[[Stream], Process]:
    def start(stream: Stream) -> Process:
        folder = stream.enter_context(tempfile.TemporaryDirectory())
        # -P keeps this folder's modules from hiding the peer's own.
        command = (python, "-P", HERE / script, stream.settings.hosts, stream.settings.prefix, folder)
        return stream.enter_context(Process(*command))

    return start


def quix_python() -> str:
    """An interpreter with Quix Streams, in an environment of its own that uv makes."""
    folder = user_cache_path("tellstream") / "quix"
    python = folder / "bin" / "python"
    for arguments in (
        ["venv", "--allow-existing", "-p", sys.executable, folder],
        ["pip", "install", "-p", python, QUIX],
    ):
        with Process(shutil.which("uv") or "uv", *arguments) as uv:
            assert uv.child.wait() == 0
    return str(python)


def throughput(address: str, quick: bool) -> list[Row]:
    workloads = {"1,000 interleaved simulated games": simulate("g", 1000, 30 if quick else 200)}
    if SHARED.is_dir():
        lines = repeated(TYPED_CHAT, 30_000 if quick else 200_000)
        workloads["typed chat"] = [(json.loads(line)["game"], line) for line in lines]
    return [row for name, events in workloads.items() for row in beside_peers(address, name, events)]


def beside_peers(address: str, name: str, events: Events) -> list[Row]:
    few = events[: len(events) // 10]
    ours = rate(address, events, lambda stream: stream.start("worker"))
    on_faust = rate(address, few, lambda stream: stream.start("worker", "--engine", "faust"))
    quix = rate(address, events, peer(quix_python(), "peer_quix.py"))
    table = rate(address, few, peer(sys.executable, "peer_faust.py"))
    what, measured = f"`worker`, {name}, events per CPU-second", f"{ours:,.0f}"
    return [
        (what, f"{measured} ({ours / quix:.1f}x)", f"Quix Streams, a counter per game: {quix:,.0f}; target 2x"),
        (what, f"{measured} ({ours / table:.1f}x)", f"Faust Table, a counter per game: {table:,.0f}; target 10x"),
        ("the same with `--engine faust`", f"{on_faust:,.0f} ({on_faust / table:.1f}x)", "that Faust Table"),
    ]


async def delays(stream: Stream, events: Events) -> list[float]:
    """Seconds from when each event was due, at 1,000 a second, until a reader has its committed prediction."""
    settings, due, seen = stream.settings, {}, []
    reader: Any = AIOKafkaConsumer(bootstrap_servers=settings.hosts, isolation_level="read_committed")

    async def read() -> None:
        while len(seen) < len(events):
            for records in (await reader.getmany(timeout_ms=1000)).values():
                now = time.perf_counter()
                seen.extend(now - due[p["game"], p["n"]] for p in (json.loads(record.value) for record in records))

    async with reader, stream.producer() as producer:
        places = [TopicPartition(settings.predictions, number) for number in range(settings.partitions)]
        reader.assign(places)
        await reader.seek_to_end()
        reading, began = asyncio.create_task(read()), time.perf_counter()
        for index, (game, event) in enumerate(events):
            at = due[game, json.loads(event)["seq"]] = began + index / 1000
            if index % 5 == 0:
                await asyncio.sleep(at + 0.004 - time.perf_counter())
            await producer.send(settings.events, event, game.encode())
        await asyncio.wait_for(reading, 60)
    return seen


def latency(address: str, quick: bool) -> list[Row]:
    with Stream(address) as stream:
        worker = stream.start("worker")
        until(lambda: worker.metric("tellstream_partitions") == stream.settings.partitions, "the worker")
        asyncio.run(delays(stream, simulate("warm", 100, 50 if quick else 100)))
        # Long enough to include a snapshot of every partition.
        cuts = statistics.quantiles(asyncio.run(delays(stream, simulate("g", 1000, 5 if quick else 30))), n=100)
    measured = f"p99 {cuts[98] * 1000:.0f} ms, median {cuts[49] * 1000:.0f} ms"
    return [("publish to committed prediction on Kafka, 1,000 events a second", measured, "p99 under 100 ms")]


def open_games(address: str, quick: bool) -> list[Row]:
    games = 1000 if quick else 10_000
    events = simulate("g", games, 40, lines_a_day=20)
    with Stream(address) as stream:
        worker = stream.start("worker")
        publish(stream, events)
        until(lambda: worker.metric("tellstream_events_total") == len(events), "the games", pause=0.5)
        megabytes = peak_megabytes(worker)
        worker.kill()
        killed = time.perf_counter()
        worker = stream.start("worker")
        probes = [json.dumps({"game": f"g{number}", "player": None, "text": "hi"}).encode() for number in range(100)]
        publish(stream, [(f"g{number}", probe) for number, probe in enumerate(probes)])
        worker.says("Assigned partitions")
        assigned = time.perf_counter()
        until(lambda: worker.metric("tellstream_events_total") == len(probes), "the restore")
        ended = time.perf_counter()
        assert worker.metric("tellstream_open_games") == games
        megabytes = max(megabytes, peak_megabytes(worker))
    restored = f"{ended - killed:.1f} s, of which {assigned - killed:.1f} s to start and be given the partitions"
    return [
        (f"{games:,} open games in one worker, peak memory", f"{megabytes:.0f} MB", "under 1 GB"),
        ("from kill -9 until a new worker answers for those games", restored, "under 15 s"),
    ]


def measure(quick: bool) -> list[Row]:
    with any_broker() as address:
        return [row for part in (throughput, latency, open_games) for row in part(address, quick)]


if __name__ == "__main__":
    require(["worker"])
    for row in measure("--quick" in sys.argv):
        print(*row, sep=" | ")
