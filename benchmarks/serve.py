"""`tellstream serve` on SQLite with its defaults, from another process over loopback."""

import asyncio
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from urllib.request import urlopen

import msgspec

from tests.support.corpora import SHARED
from tests.support.server import Server
from tests.support.simulated import as_bytes, interleave, werewolf_game

from .commands import NO_CORPORA, TELLSTREAM, TYPED_CHAT, Row, cpu_seconds, repeated

GAMES = 200
RATE = 1000
BATCH = 1000


def games(name: str, events: int) -> list[list[dict]]:
    """`GAMES` games that have at least this many events between them. None of them ends."""
    each = -(-events // GAMES)
    return [werewolf_game(f"{name}-{index}", lines_a_day=each // 2 + 1)[:each] for index in range(GAMES)]


async def _call(connection: tuple[asyncio.StreamReader, asyncio.StreamWriter], request: bytes) -> None:
    """A bare client, so that it leaves the processor to the server."""
    reader, writer = connection
    writer.write(request)
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"Content-Length: (\d+)", head)
    assert length and head.startswith(b"HTTP/1.1 200"), head
    await reader.readexactly(int(length[1]))


async def _latencies(port: int, scripts: list[list[dict]], watched: bool = True) -> list[float]:
    """One request an event, on a connection a game. Each is timed from when it was due, so a stall counts in full."""
    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(GAMES + 1)]
    head = b"POST /events HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b"
    requests = [[head % (len(event), event) for event in as_bytes(script)] for script in scripts]
    start, latencies = time.perf_counter() + 0.2, []

    async def play(index: int) -> None:
        for turn, request in enumerate(requests[index]):
            due = start + (turn * GAMES + index) / RATE
            await asyncio.sleep(due - time.perf_counter())
            await _call(connections[index], request)
            latencies.append(time.perf_counter() - due)

    async def moderate() -> None:
        while watched:
            await _call(connections[-1], b"GET /games HTTP/1.1\r\nHost: localhost\r\n\r\n")
            await asyncio.sleep(1)

    moderator = asyncio.create_task(moderate())
    await asyncio.gather(*map(play, range(GAMES)))
    moderator.cancel()
    for _, writer in connections:
        writer.close()
    return latencies


def _cpu(server: Server) -> float:
    """The server's CPU-seconds, once it has done all that it put off."""
    # Counting the open games empties the backlog, and a search waits for the index.
    assert server.get("/metrics").status == server.get("/search?q=nothing").status == 200
    with closing(sqlite3.connect(server.data / "history.db")) as db:
        assert not db.execute("SELECT 1 FROM backlog").fetchall()
    return server.metric("process_cpu_seconds_total") or 0.0


def _own_rate(server: Server, scripts: list[list[dict]]) -> float:
    """Events per CPU-second."""
    before = _cpu(server)
    return len(asyncio.run(_latencies(server.port, scripts, watched=False))) / (_cpu(server) - before)


def _peer_rate(scripts: list[list[dict]]) -> float:
    """Events per CPU-second of a bare server, under the same load."""
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, "-m", "benchmarks.peer_aiohttp", folder], stdout=subprocess.PIPE) as peer,
    ):
        try:
            assert peer.stdout
            url = f"http://127.0.0.1:{(port := int(peer.stdout.readline()))}/cpu"
            before = float(urlopen(url).read())
            events = len(asyncio.run(_latencies(port, scripts, watched=False)))
            return events / (float(urlopen(url).read()) - before)
        finally:
            peer.terminate()


def _get_time(server: Server, paths: list[str]) -> float:
    """The median, in milliseconds."""
    times = []
    for path in paths:
        start = time.perf_counter()
        assert server.get(path).status == 200
        times.append(time.perf_counter() - start)
    return median(times) * 1000


def _one_at_a_time(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        count = RATE * (5 if quick else 30)
        percentiles = quantiles(asyncio.run(_latencies(server.port, games("paced", count))), n=100)
        # The two take turns, and each has its best, since a busy machine slows whichever is running.
        single = peer = 0.0
        for turn in range(2 if quick else 4):
            scripts = games(f"single-{turn}", RATE * (5 if quick else 10))
            single, peer = max(single, _own_rate(server, scripts)), max(peer, _peer_rate(scripts))
        listed = server.get("/games").json["counts"]["all"]
        listing = _get_time(server, ["/games"] * 9)
        short, long = (_explanation_time(server, lines) for lines in (500, 5000))
    return [
        (
            f"`serve`: publish to committed prediction, {RATE:,} requests a second, p99",
            f"{percentiles[98] * 1000:.1f} ms (median {percentiles[49] * 1000:.1f} ms)",
            "target: under 20 ms",
        ),
        (
            "`serve`: one event a request",
            f"{single:,.0f} events per CPU-second, {single / peer:.2f}x",
            f"aiohttp that only stores it: {peer:,.0f}; target 0.8x",
        ),
        (f"`serve`: `GET /games` with {listed:,} games", f"{listing:.0f} ms", ""),
        (
            "`serve`: an explanation after the slider moves, in a 5,000-line game",
            f"{long:.1f} ms",
            f"in a 500-line game: {short:.1f} ms",
        ),
    ]


def _explanation_time(server: Server, lines: int) -> float:
    """At places all over the game, in no order, once the player's first explanation has been made."""
    server.publish(events := werewolf_game(f"long-{lines}", lines_a_day=lines)[:lines])
    path = f"/games/long-{lines}/explanation?player={events[2]['player']}"
    assert server.get(path).status == 200
    return _get_time(server, [f"{path}&n={n}" for n in random.Random(0).sample(range(1, lines), 41)])


def _workloads(count: int) -> dict[str, list[bytes]]:
    """About that many events of each kind. Interleaved, `GAMES` games are under way at a time."""
    kinds = {"simulated games": [as_bytes(game) for game in games("bulk", count)]}
    if SHARED.is_dir():
        by_game = defaultdict(list)
        for line in repeated(TYPED_CHAT, count):
            by_game[msgspec.json.decode(line)["game"]].append(line)
        kinds["typed chat"] = list(by_game.values())
    workloads = {}
    for kind, played in kinds.items():
        together = (interleave(played[first : first + GAMES]) for first in range(0, len(played), GAMES))
        workloads[f"{kind}, interleaved"] = [event for events in together for event in events]
        workloads[f"{kind}, one after another"] = [event for game in played for event in game]
    return workloads


def bulk_seconds(server: Server, events: list[bytes]) -> float:
    before = _cpu(server)
    for first in range(0, len(events), BATCH):
        assert server.post(b"\n".join(events[first : first + BATCH])).status == 200
    return _cpu(server) - before


def _in_bulk(name: str, events: list[bytes]) -> Row:
    """Neither side learns, and neither figure includes starting up."""
    with tempfile.TemporaryDirectory() as folder:
        with Server(folder, "--no-learn") as server:
            served = len(events) / bulk_seconds(server, events)
        seconds = []
        for part in (events[:20], events):
            (file := Path(folder) / "events.jsonl").write_bytes(b"\n".join(part))
            seconds.append(cpu_seconds(*TELLSTREAM, "replay", file, output=Path(folder) / "out"))
        replayed = len(events) / (seconds[1] - seconds[0])
    return (
        f"`serve`: {BATCH:,} events a request, {name}",
        f"{served:,.0f} events per CPU-second, {served / replayed:.2f}x",
        f"`replay`: {replayed:,.0f}; target 0.67x",
    )


def measure(quick: bool) -> list[Row]:
    rows = _one_at_a_time(quick)
    rows += [_in_bulk(*workload) for workload in _workloads(50_000 if quick else 200_000).items()]
    return rows if SHARED.is_dir() else [*rows, ("`serve`: typed chat", NO_CORPORA, "")]


if __name__ == "__main__":
    for row in measure("--quick" in sys.argv):
        print(*row, sep=" | ")
