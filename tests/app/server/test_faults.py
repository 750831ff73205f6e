"""The server under crashes, a full disk, bad clients, overload and the passing of time."""

import http.client
import json
import random
import resource
import socket
import struct
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from support.server import RUDE, Server, analysed, eventually
from support.simulated import werewolf_game

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process limits and metrics")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("faults"), "--no-learn") as server:
        yield server


def test_kill_9_under_load_loses_and_repeats_nothing(server):
    games = [werewolf_game(f"crash-{index}", lines_a_day=60) for index in range(6)]
    acknowledged = [0] * len(games)
    progress = threading.Semaphore(0)

    def publish(index):
        events, rng = games[index], random.Random(index)
        with suppress(OSError, http.client.HTTPException):
            while part := events[acknowledged[index] : acknowledged[index] + rng.randint(1, 4)]:
                reply = server.post(part).json
                assert reply["accepted"] + reply["repeats"] == len(part)
                acknowledged[index] += len(part)
                progress.release()

    server.publish([{"game": "crash-rude", "player": "ana", "text": RUDE}])
    server.request("POST", "/games/crash-rude/dismissal")
    with ThreadPoolExecutor(len(games)) as pool:
        for _ in range(3):
            progress = threading.Semaphore(0)
            publishing = pool.map(publish, range(len(games)))
            assert all(progress.acquire(timeout=120) for _ in range(30))
            server.kill()
            list(publishing)
            server.start()
            assert all(server.count(f"crash-{index}") >= count for index, count in enumerate(acknowledged))
        assert sum(acknowledged) < sum(map(len, games)), "the last kill came after the load"
        list(pool.map(publish, range(len(games))))
    for events in games:
        assert server.history(events[0]["game"]) == analysed(events)
    assert server.game("crash-rude")["alerts"] == []


@linux_only
def test_a_full_disk_refuses_events_and_recovers(server):
    events = werewolf_game("full")
    server.publish(events[:10])
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        reply = server.post(events[10:20])
        assert (reply.status, reply.json["failed"]) == (503, 10)
        assert "disk" in reply.json["results"][0]["reason"]
        assert server.get("/healthz").status == 503
        assert server.request("DELETE", "/games/full").status == 503
        assert server.count("full") == 10
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    eventually(lambda: server.get("/healthz").status == 200)
    server.publish(events[10:])
    assert server.history("full") == analysed(events)


def connect(server, request):
    """A client that sends `request`, and reads nothing."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.settimeout(120)
    client.connect(("127.0.0.1", server.port))
    client.sendall(request)
    return client


def post_head(size):
    return b"POST /events HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % size


def vanish(client):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


@linux_only
def test_stalled_and_vanishing_clients_hold_up_nobody(server):
    lines = [{"game": "slow", "player": "ana", "text": "x" * 200_000, "seq": seq} for seq in range(60)]
    event = json.dumps({"game": "half", "player": "ana", "text": "hi"}).encode()
    server.publish(lines[:1])
    clients = [connect(server, b"GET /stream?game=slow HTTP/1.1\r\nHost: localhost\r\n\r\n") for _ in range(50)]
    clients += [connect(server, post_head(1000) + event + b"\n") for _ in range(20)]
    before = server.metric("process_resident_memory_bytes")
    for start in range(1, 60, 10):
        server.publish(lines[start : start + 10])
    assert [prediction["seq"] for prediction in server.history("slow")] == list(range(60))
    # Queued for each stalled reader, these lines would take 600 MB.
    assert server.metric("process_resident_memory_bytes") - before < 150e6
    for client in clients:
        vanish(client)
    server.publish([{"game": "slow", "player": "ana", "text": "still here"}])
    assert server.game("half") is None


@linux_only
def test_overload_is_pushed_back_and_memory_stays_bounded(server):
    padding = b" " * (20 << 20)
    event = {"game": "pushed-back", "player": "ana", "text": "hi"}
    before = server.metric("process_resident_memory_bytes")
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(server, post_head(len(padding) + 1) + padding)) for _ in range(4)]
        replies = [server.post(json.dumps(event).encode() + padding) for _ in range(20)]
        refused = [reply for reply in replies if reply.status == 429]
        assert refused
        assert refused[0].headers["Retry-After"]
        assert server.count("pushed-back") == len(replies) - len(refused)
        assert server.metric("process_resident_memory_bytes") - before < 300e6
        assert server.post(event).status == 200
        for client in clients:
            vanish(client)
    eventually(lambda: server.post(json.dumps(event).encode() + padding).status != 429)


def test_history_and_state_go_when_their_time_is_up(tmp_path):
    line = {"game": "brief", "player": "ana", "text": "hi"}
    with Server(tmp_path, "--no-learn", "--retention", "1s", "--expire-ended", "0s") as server:
        assert server.post([line, line | {"game": "paused"}, {"game": "brief", "type": "game_end"}, {}]).status == 200
        eventually(lambda: not server.get("/games").json["games"] and not server.get("/rejections").json["rejections"])
        assert server.metric("tellstream_open_games") == 1
        expired, resumed = server.post([line, line | {"game": "paused"}]).json["results"]
        assert "expired" in expired["reason"]
        assert resumed["prediction"]["n"] == 1


def test_without_a_broker_it_says_so_acknowledges_nothing_and_stops_cleanly(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with Server(tmp_path, "--kafka", f"127.0.0.1:{silent.getsockname()[1]}") as server:
            eventually(lambda: "Waiting for Kafka" in server.log.read_text())
            reply = server.post({"game": "g", "player": "ana", "text": "hi"})
            assert (reply.status, reply.json["failed"]) == (503, 1)
            assert "Kafka" in server.get("/healthz").json["reason"]
            assert [server.get(path).status for path in ("/games", "/models", "/metrics")] == [200] * 3
    assert server.process.returncode == 0
