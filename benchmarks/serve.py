"""`tellstream serve` on SQLite with its defaults, from another process over loopback. The games are simulated."""

import asyncio
import re
import subprocess
import sys
import tempfile
import time
from statistics import median, quantiles
from urllib.request import urlopen

from tests.support.server import Server
from tests.support.simulated import as_bytes, interleave, werewolf_game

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
    return server.metric("process_cpu_seconds_total") or 0.0


def _index(server: Server) -> None:
    """A search makes the server finish indexing, so that the work is counted."""
    assert server.get("/search?q=nothing").status == 200


def _peer_rate(folder: str, scripts: list[list[dict]]) -> float:
    """Events per CPU-second of a bare server, under the same load."""
    with subprocess.Popen([sys.executable, "-m", "benchmarks.peer_aiohttp", folder], stdout=subprocess.PIPE) as peer:
        try:
            assert peer.stdout
            url = f"http://127.0.0.1:{(port := int(peer.stdout.readline()))}/cpu"
            before = float(urlopen(url).read())
            events = len(asyncio.run(_latencies(port, scripts, watched=False)))
            return events / (float(urlopen(url).read()) - before)
        finally:
            peer.terminate()


def _get_time(server: Server, path: str) -> str:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        assert server.get(path).status == 200
        times.append(time.perf_counter() - start)
    return f"{median(times) * 1000:.0f} ms"


def measure(quick: bool) -> list[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        count = RATE * (5 if quick else 30)
        percentiles = quantiles(asyncio.run(_latencies(server.port, games("paced", count))), n=100)
        _index(server)
        before = _cpu(server)
        asyncio.run(_latencies(server.port, games("single", count), watched=False))
        _index(server)
        single, peer = count / (_cpu(server) - before), _peer_rate(folder, games("single", count))
        listing = _get_time(server, "/games")

        events = as_bytes(interleave(games("bulk", 20_000 if quick else 200_000)))
        before, start = _cpu(server), time.perf_counter()
        for first in range(0, len(events), BATCH):
            assert server.post(b"\n".join(events[first : first + BATCH])).status == 200
        _index(server)
        wall, cpu = time.perf_counter() - start, _cpu(server) - before

        server.publish(long := werewolf_game("long", lines_a_day=5000)[:5000])
        explanation = _get_time(server, f"/games/long/explanation?player={long[2]['player']}")
    return [
        (
            f"`serve`: publish to committed prediction, {RATE:,} requests a second, p99",
            f"{percentiles[98] * 1000:.1f} ms (median {percentiles[49] * 1000:.1f} ms)",
            "target: under 20 ms",
        ),
        (
            "`serve`: one event a request",
            f"{single:,.0f} events per CPU-second",
            f"aiohttp that only stores it: {peer:,.0f}",
        ),
        (
            f"`serve`: {BATCH:,} events a request, over {GAMES} games",
            f"{len(events) / cpu:,.0f} events per CPU-second ({len(events) / wall:,.0f} a second)",
            "",
        ),
        (f"`serve`: `GET /games` with {2 * GAMES} games", listing, ""),
        ("`serve`: an explanation in a 5,000-line game", explanation, ""),
    ]


if __name__ == "__main__":
    for row in measure("--quick" in sys.argv):
        print(*row, sep=" | ")
