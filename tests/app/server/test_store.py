"""The store's rules, on predictions and conditions that are hard to bring about over HTTP."""

import json
import random
import time

import pytest
from support.desk import YEAR, Desk, line, start
from support.server import PUBLISH_TOKEN, analysed
from support.simulated import as_bytes, interleave, werewolf_game

from tellstream.app.server.store import recorder, search
from tellstream.models.analyzer.expiry import DAY
from tellstream.schemas.codec import decode_event
from tellstream.streams.sqlite import state
from tellstream.streams.sqlite.runtime import Arrival

DERIVED = ("games", "appearances", "names", "playing", "alerts", "offenders")


def prediction(n, game="g", **fields):
    said = {"game": game, "type": "message", "n": n, "model": "m", "player": "a", "text": "hi"}
    return json.dumps(said | fields).encode()


async def record(desk, predictions, at=None):
    async with desk.store.database.transaction() as db:
        desk.store.record(db, [(body, at or time.time()) for body in predictions], may_repeat=True)


async def submit(desk, events, at=None):
    return await desk.runtime.submit([Arrival(raw, decode_event(raw), at or time.time()) for raw in as_bytes(events)])


async def kept(desk, game="g"):
    return (await desk.get(f"/games/{game}/export"))["predictions"]


async def test_repeated_and_foreign_records_change_nothing(desk):
    predictions = [prediction(n, flags=["spam"]) for n in range(4)]
    await record(desk, [*predictions[:3], b"not a prediction", *predictions])
    await record(desk, predictions)
    assert await kept(desk) == [json.loads(it) for it in predictions]
    assert [(await desk.get("/games/g"))[name] for name in ("messages", "open_alerts")] == [4, 4]


async def test_only_a_prediction_from_before_the_harm_model_alerts_by_rudeness_alone(desk):
    await record(
        desk, [prediction(0, rude=0.9), prediction(1, rude=0.9, harm={"insult": 0.4}), prediction(2, rude=0.6)]
    )
    assert [(it["n"], it["kind"]) for it in await desk.alerts()] == [(0, "insult")]


@pytest.mark.parametrize("seed", range(3))
async def test_any_batching_stores_what_a_rebuild_from_the_predictions_does(desk, seed):
    rng, events = random.Random(seed), werewolf_game("g", seed)[: -1 if seed else None]
    events[0] |= {"community": "inn", "accounts": {events[2]["player"]: "u1"}}
    events.insert(3, events.pop(0))
    predictions = analysed(events)
    for row in predictions:
        row["suspicion"] = row.get("suspicion") and {player: rng.random() ** 4 for player in row["suspicion"]}
        row["flags"] = ["insult"] * ("act" in row and rng.random() < 0.2)
    while part := predictions[: rng.randint(1, 12)]:
        await record(desk, as_bytes(part), at=2e9)
        del predictions[: len(part)]

    async def derived():
        tables = [await desk.store.database.scan(f"SELECT * FROM {table}") for table in DERIVED]
        counts = await desk.store.database.scan("SELECT * FROM alert_counts WHERE count")
        return [
            sorted(repr(row[name == "alerts" :]) for row in rows) for name, rows in zip(DERIVED, tables, strict=True)
        ], counts

    piecemeal = await derived()
    async with desk.store.database.transaction() as db:
        recorder.rebuild(db, "g")
    assert await derived() == piecemeal


async def test_any_number_of_spectators_can_be_found_and_the_games_row_stays_small(desk):
    await record(desk, [prediction(0, type="game_start", player=None, text="", players=["a"])])
    for first in range(1, 4001, 1000):
        await record(desk, [prediction(n, player=f"{'spectator' * 5}{n}x") for n in range(first, first + 1000)])
    assert len((await desk.get("/search?q=r4000x"))["accounts"]) == 1
    assert len((await desk.get("/accounts?q=spectator&limit=1000&offset=3500"))["accounts"]) == 500
    assert await desk.store.database.scan("SELECT length(words) + length(summary) < 40000 FROM games") == [(True,)]


async def test_an_id_that_the_analyzer_has_forgotten_starts_a_new_history(desk):
    await submit(desk, [line("g", "ana", "hi")] * 3)
    (fresh,) = await submit(desk, [line("g", "bo", "new")], at=time.time() + 100 * DAY)
    assert await kept(desk) == [json.loads(fresh)]
    assert (await desk.call("GET", "/accounts/ana")).status == 404


async def test_games_that_do_not_fit_in_memory_give_the_same_predictions(desk, monkeypatch):
    monkeypatch.setattr(state, "_MEMORY_BYTES", 30_000)
    events = interleave([werewolf_game(f"g{index}")[:30] for index in range(6)])
    outcomes = [outcome for first in range(0, 180, 9) for outcome in await submit(desk, events[first : first + 9])]
    assert list(map(json.loads, outcomes)) == analysed(events)
    assert len(desk.runtime._analyzer.games) < 6


async def test_a_games_state_leaves_the_disk_when_its_marker_does(desk):
    await submit(desk, werewolf_game("g"))
    rows = []
    for later in (DAY, 40 * DAY):
        await desk.runtime.age(time.time() + later)
        rows.append(await desk.store.database.scan("SELECT part, open FROM state"))
    assert rows == [[(0, False)], []]


async def test_a_quiet_game_is_shown_as_expired(desk):
    await record(desk, [prediction(0, "quiet")], at=time.time() - 15 * DAY)
    await record(desk, [prediction(0, "busy")])
    for show, expected in (("live", ("busy", False)), ("ended", ("quiet", True))):
        assert [(it["game"], it["expired"]) for it in (await desk.get(f"/games?show={show}"))["games"]] == [expected]


async def test_retention_takes_a_games_words_off_the_disk_and_leaves_the_audit_log(desk):
    await desk.say(start("g", "ana", names={"ana": "Narwhal"}), line("g", "ana", "walrus", "insult"))
    await desk.decide((await desk.alerts())[0], "banned")
    assert (await desk.get("/search?q=walrus"))["lines"]
    await desk.store.sweep(time.time() + 2 * YEAR)
    await desk.store.purge()
    assert (desk.on_disk("walrus"), desk.on_disk("narwhal")) == (False, False)
    assert sum((await desk.get("/alerts?state=all"))["counts"].values()) == 0
    assert [it["account"] for it in (await desk.get("/audit"))["audit"]] == ["ana"]


async def test_a_deletion_wipes_words_from_a_search_index_of_many_segments(tmp_path):
    async with Desk(tmp_path) as desk:
        for batch in range(40):
            lines = [prediction(n, f"g{batch}", text=f"filler{batch}x{n} " * 3 + f"w{n}y{batch}z") for n in range(400)]
            await record(desk, [*lines, prediction(batch, "doomed", text=f"{chr(97 + batch % 26)}qwalrus")])
            await desk.store.index()
        await desk.call("DELETE", "/games/doomed")
        assert not desk.on_disk("walrus")
        assert len((await desk.get("/search?q=w7y9z"))["lines"]) == 1


@pytest.mark.parametrize("latest", [1, 1500, 1 << 20])
async def test_a_prefix_finds_the_same_lines_however_many_are_looked_at_first(desk, monkeypatch, latest):
    monkeypatch.setattr(search, "_LATEST_BYTES", latest)
    said = [(game, n, f"walrus{n}" if n % 3 else "seal") for n in range(30) for game in ("g", "h")]
    await record(desk, [prediction(n, game, text=text) for game, n, text in said])
    for game in ("", "g"):
        found, after = [], ""
        while after is not None:
            page = await desk.get(f"/search?q=wal*&limit=7&game={game}&after={after}")
            found, after = found + [(it["game"], it["n"], it["text"]) for it in page["lines"]], page["next"]
        assert found == [it for it in reversed(said) if it[2] != "seal" and game in ("", it[0])]


async def test_rejections_name_their_event_and_are_grouped(desk):
    bad = [{"game": f"g{seq % 2}", "seq": seq, "type": "label", "of": seq, "act": "other"} for seq in range(150)]
    await desk.call("POST", "/events", bad)
    reply = await desk.call("POST", "/events", {"game": 7, "seq": 3, "type": "phase", "phase": "x"}, PUBLISH_TOKEN)
    listed = await desk.get("/rejections")
    for named in (reply.json["results"][0], listed["rejections"][0]):
        assert (named["game"], named["type"], named["seq"]) == ("7", "phase", 3)
    assert [(it["count"], it["games"]) for it in listed["groups"]] == [(1, ["7"]), (150, ["g1", "g0"])]


async def test_a_stream_with_views_resumes_with_what_each_prediction_changed(desk):
    await desk.say(start("g", "ana", "bo"), {"game": "g", "type": "vote", "player": "ana", "target": "bo"})
    async with desk.open("GET", "/stream?game=g&after=0&view=1") as stream:
        await stream.content.readuntil(b"id: 1\ndata: ")
        assert json.loads(await stream.content.readline())["view"]["players"]["ana"]["vote"] == "bo"
