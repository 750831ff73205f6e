"""The history's rules, on predictions and conditions that are hard to bring about over HTTP."""

import asyncio
import json
from contextlib import closing

import pytest
from support.server import analysed
from support.simulated import as_bytes, interleave, werewolf_game

from tellstream.models import Expiry, Model
from tellstream.models.analyzer.expiry import DAY
from tellstream.schemas.codec import decode_event
from tellstream.streams.sqlite import recorder, state
from tellstream.streams.sqlite.runtime import Arrival
from tellstream.streams.sqlite.standalone import Standalone


@pytest.fixture
def runtime(tmp_path):
    with closing(Standalone(tmp_path, Model.shipped(), Expiry(), retention=365 * DAY, learn=False)) as runtime:
        yield runtime


def prediction(n, game="g", **fields):
    return json.dumps(
        {"game": game, "type": "message", "n": n, "model": "m", "player": "a", "text": "hi"} | fields
    ).encode()


def record(runtime, predictions, at=0.0):
    recorder.record(runtime.database.writer, [(body, at) for body in predictions], may_repeat=True)


def submit(runtime, events, at=0.0):
    return asyncio.run(runtime.submit([Arrival(raw, decode_event(raw), at) for raw in as_bytes(events)]))


def rises(runtime):
    return [(alert.n, alert.player) for alert in runtime.history.game("g").alerts]


def test_a_sharp_rise_is_an_alert_and_a_slow_one_is_not(runtime):
    scores = [0.2 + 0.004 * step for step in range(100)] + [0.65, 0.8, 0.85]
    record(runtime, [prediction(n, suspicion={"a": score, "b": 1 - score}) for n, score in enumerate(scores[:100])])
    assert rises(runtime) == []
    record(runtime, [prediction(n, suspicion={"a": scores[n], "b": 1 - scores[n]}) for n in (100, 101, 102)])
    assert rises(runtime) == [(101, "a")]


@pytest.mark.parametrize(("after", "expected"), [({"a": 0.5, "b": 0.5}, []), ({"a": 0.9, "b": 0.1}, [(1, "a")])])
def test_a_death_alerts_only_beyond_the_lift_that_it_gives_everyone(runtime, after, expected):
    before = prediction(0, suspicion={"a": 0.2, "b": 0.2, "c": 0.6})
    record(runtime, [before, prediction(1, type="elimination", player="c", cause="night", suspicion=after)])
    assert rises(runtime) == expected


def test_an_old_alert_gives_way_to_a_milder_new_one(runtime):
    record(runtime, [prediction(0, "old", rude=0.99)], at=0)
    record(runtime, [prediction(0, "new", rude=0.75)], at=3600)
    record(runtime, [prediction(0, "worse", rude=0.95)], at=3590)
    assert [it.game for it in asyncio.run(runtime.history.games("", "all", 9, 0)).games] == ["worse", "new", "old"]


def test_repeated_and_foreign_records_change_nothing(runtime):
    predictions = [prediction(n) for n in range(4)]
    record(runtime, [*predictions[:3], b"not a prediction", *predictions])
    record(runtime, predictions)
    assert runtime.history.page("g", -1) == list(enumerate(predictions))
    assert runtime.history.game("g").messages == 4


def test_an_id_that_the_analyzer_has_forgotten_starts_a_new_history(runtime):
    line = {"game": "g", "player": "ana", "text": "hi"}
    submit(runtime, [line] * 3)
    (fresh,) = submit(runtime, [line], at=100 * DAY)
    assert runtime.history.page("g", -1) == [(0, fresh)]


def test_games_that_do_not_fit_in_memory_give_the_same_predictions(runtime, monkeypatch):
    monkeypatch.setattr(state, "_MEMORY_BYTES", 30_000)
    events = interleave([werewolf_game(f"g{index}")[:30] for index in range(6)])
    outcomes = [outcome for start in range(0, 180, 9) for outcome in submit(runtime, events[start : start + 9])]
    assert list(map(json.loads, outcomes)) == analysed(events)
    assert len(runtime._analyzer.games) < 6


def test_a_games_state_leaves_the_disk_when_its_marker_does(runtime):
    submit(runtime, werewolf_game("g"))
    rows = []
    for now in (DAY, 40 * DAY):
        asyncio.run(runtime._sweep(now))
        rows.append(runtime.database.reader.execute("SELECT part, open FROM state").fetchall())
    assert rows == [[(0, False)], []]
