"""What was acknowledged, but was only in the backlog when the server died or a write failed."""

import json
import random
import sqlite3
import time
from contextlib import closing

import pytest
from support.desk import Desk, line, soon, start
from support.server import PUBLISH_TOKEN, RUDE, Server
from support.simulated import as_bytes, interleave, werewolf_game

from tellstream.models import Analyzer, Expiry, Model
from tellstream.models.analyzer.expiry import DAY
from tellstream.schemas.codec import decode_event
from tellstream.schemas.predictions import Repeat
from tellstream.streams.sqlite import standalone, state
from tellstream.streams.sqlite.database import StorageError
from tellstream.streams.sqlite.runtime import Arrival, Unavailable


@pytest.fixture(autouse=True)
def nothing_is_written_by_the_clock(monkeypatch):
    monkeypatch.setattr(standalone, "_RECORDING_SECONDS", 1e6)


def crashed(desk, folder):
    """A copy of what is committed, as a server that dies now would leave it."""
    folder.mkdir()
    for file in desk.folder.glob("*.db"):
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(folder / file.name)) as copy:
            source.backup(copy)
    return folder


async def submit(desk, events, at=None):
    return await desk.runtime.submit([Arrival(raw, decode_event(raw), at or time.time()) for raw in as_bytes(events)])


async def history(desk, game):
    return (await desk.get(f"/games/{game}/export"))["predictions"]


def untidy(game):
    """With all that a prediction does not show: private words, a role that gives a team, retries and rejections."""
    events = werewolf_game(game, lines_a_day=4)
    events[0] |= {"moderated": ["wolves"], "setup": {"a": {"team": "wolf"}, "n": {"team": "village"}}}
    for event in events:
        if event.get("team") == "wolf":
            event["role"] = "a"
            del event["team"]
        elif "channel" in event and event["seq"] % 2:
            event["text"] = RUDE
    label = {"game": game, "type": "label", "of": 2, "act": "other"}
    reuse = {"game": game, "type": "game_start", "players": ["zed"]}
    return [*events[:20], label, *events[:20], *events[20:-6], reuse, *events[-6:]]


@pytest.mark.parametrize(("seed", "memory"), [(0, 1 << 30), (1, 1 << 30), (2, 50_000)])
async def test_a_crash_at_any_step_changes_no_outcome(tmp_path, monkeypatch, seed, memory):
    monkeypatch.setattr(state, "_MEMORY_BYTES", memory)
    monkeypatch.setattr(standalone, "_GAMES_AT_ONCE", 2)
    rng, games = random.Random(seed), [f"g{number}" for number in range(5)]
    events = interleave([untidy(game) for game in games], seed)
    expected = list(map(Analyzer().process, as_bytes(events)))
    folder, outcomes = tmp_path / "first", []
    while len(outcomes) < len(events):
        async with Desk(folder) as desk:
            for _ in range(4):
                if part := events[len(outcomes) :][: rng.choice([1, 3, 10, 60])]:
                    outcomes += await submit(desk, part)
                if rng.random() < 0.5:
                    await rng.choice([desk.runtime.settle, lambda: desk.runtime.catch_up(rng.choice(games))])()
            folder = crashed(desk, tmp_path / str(len(outcomes)))
    assert outcomes == expected
    predictions = [json.loads(it) for it in expected if isinstance(it, bytes)]
    async with Desk(folder) as desk:
        for game in games:
            assert await history(desk, game) == [it for it in predictions if it["game"] == game]
        assert sorted(await desk.store.database.scan("SELECT game FROM lessons")) == [(game,) for game in games]


async def test_a_private_event_is_known_again_after_a_crash_and_its_words_are_nowhere(desk, tmp_path):
    events = [start("g", "ana", "bo"), line("g", "ana", "narwhal", channel="wolves", seq=1), line("g", "bo", "hi")]
    await submit(desk, events)
    assert not desk.on_disk("narwhal")
    async with Desk(crashed(desk, tmp_path / "after")) as after:
        reply = await after.call("POST", "/events", [events[1], events[1] | {"text": "other"}], PUBLISH_TOKEN)
        assert [it["status"] for it in reply.json["results"]] == ["repeat", "rejected"]
        assert [it["type"] for it in await history(after, "g")] == ["game_start", "private", "message"]


async def test_a_retry_after_a_crash_is_a_repeat_though_its_prediction_gained_a_team(desk, tmp_path):
    death = {"game": "g", "seq": 1, "type": "elimination", "player": "ana", "role": "werewolf"}
    _, prediction = await submit(desk, [start("g", "ana", "bo", "cy"), death])
    assert json.loads(prediction)["team"] == "wolf"
    async with Desk(crashed(desk, tmp_path / "after")) as after:
        assert await submit(after, [death]) == [Repeat("g", 1)]


async def test_a_game_that_a_label_found_expired_stays_so_after_a_crash(desk, tmp_path):
    await submit(desk, [line("g", "ana", "hi")], at=time.time() - 20 * DAY)
    await submit(desk, [{"game": "g", "type": "label", "of": 0, "act": "other"}])
    async with Desk(crashed(desk, tmp_path / "after")) as after:
        (refusal,) = await submit(after, [line("g", "ana", "back")])
        assert "expired" in refusal.reason


async def test_an_id_that_was_forgotten_and_used_again_recovers_as_the_new_game(desk, tmp_path):
    await submit(desk, [line("g", "ana", "old")] * 3, at=time.time() - 100 * DAY)
    new = [line("g", "bo", "new")] * 2
    await submit(desk, new[:1])
    async with Desk(crashed(desk, tmp_path / "after")) as after:
        await submit(after, new[1:])
        assert await history(after, "g") == list(map(Analyzer().analyze, new))


async def test_an_expiry_that_is_shorter_after_a_crash_gives_no_n_twice(desk, tmp_path, monkeypatch):
    for days in (3, 2, 1):
        await submit(desk, [line("g", "ana", "hi")], at=time.time() - days * DAY)
    monkeypatch.setattr("support.desk.Expiry", lambda: Expiry(idle=60))
    async with Desk(crashed(desk, tmp_path / "after")) as after:
        (label,) = await submit(after, [{"game": "g", "type": "label", "of": 0, "act": "other"}])
        assert json.loads(label)["n"] == 3


async def test_a_game_keeps_its_model_through_a_rollback_and_a_crash(desk, tmp_path):
    registry, shipped = desk.runtime.registry, Model.shipped()
    other = shipped.with_parts({"notes.txt": b"another version"})
    events = werewolf_game("g")
    for model, sent in ((other, events[:5]), (shipped, [line("later", "ana", "hi")])):
        with closing(type(registry)(desk.folder)) as beside, beside.writing():
            beside.put(model)
            beside.activate(model.version, "by hand")
        assert {json.loads(it)["model"] for it in await submit(desk, sent)} == {model.version}
    async with Desk(crashed(desk, tmp_path / "after")) as after:
        await submit(after, events[5:])
        assert await history(after, "g") == list(map(Analyzer(other).analyze, events))


@pytest.mark.parametrize("path", ["/accounts/ana", "/games/g"])
async def test_an_erasure_or_a_deletion_leaves_nothing_in_the_backlog(desk, tmp_path, path):
    await submit(desk, [start("g", "ana", "bo"), line("g", "ana", "walrus"), line("other", "cy", "hi")])
    assert desk.on_disk("walrus")
    assert (await desk.call("DELETE", path)).status == 204
    assert not desk.on_disk("walrus")
    async with Desk(crashed(desk, tmp_path / "after")) as after:
        await submit(after, [line("other", "cy", "again")])
        assert [it["n"] for it in await history(after, "other")] == [0, 1]
        assert (await after.get("/search?q=walrus"))["lines"] == []


@pytest.mark.parametrize("table", ["backlog", "predictions", "state"])
async def test_a_write_that_fails_loses_nothing_and_no_read_is_stale(desk, table):
    events, writer = werewolf_game("g"), desk.store.database.writer
    await submit(desk, events[:10])
    # SQLite reports a missing function as it does a full disk, with an operational error.
    writer.execute(f"CREATE TEMP TRIGGER full BEFORE INSERT ON {table} BEGIN SELECT no_space(); END")
    with pytest.raises((StorageError, Unavailable)):
        await (submit(desk, events[10:15]) if table == "backlog" else desk.runtime.settle())
    reply = await desk.call("GET", "/games/g")
    assert reply.json["n"] == 9 if table == "state" else reply.status == 503
    assert [(await desk.call("GET", path)).status for path in ("/status", "/metrics")] == [200, 200]
    async with desk.store.database.transaction() as db:
        db.execute("DROP TRIGGER full")
    await soon(desk._is_healthy)
    await submit(desk, events[10:])
    assert await history(desk, "g") == list(map(Analyzer().analyze, events))


async def test_the_backlog_is_bounded_with_nobody_reading(desk, monkeypatch):
    monkeypatch.setattr(standalone, "_MOST_UNRECORDED_BYTES", 1000)
    for event in (events := werewolf_game("g")):
        await submit(desk, [event])
    assert (await desk.store.database.scan("SELECT count(*) FROM predictions"))[0][0] > len(events) - 10


def test_kill_9_right_after_the_reply_and_a_clean_stop(tmp_path):
    events, analyzer = werewolf_game("g", lines_a_day=100), Analyzer()
    with Server(tmp_path, "--no-learn") as server:
        assert server.post(events[:90]).json["accepted"] == 90
        server.kill()
        server.start()
        assert server.post(events[80:]).json["repeats"] == 10
        assert server.history("g") == list(map(analyzer.analyze, events))
        server.post(line("last", "ana", "hi"))
    with closing(sqlite3.connect(server.data / "history.db")) as db:
        assert db.execute("SELECT count(*) FROM backlog").fetchone() == (0,)
        assert db.execute("SELECT DISTINCT game FROM state ORDER BY game").fetchall() == [("g",), ("last",)]
