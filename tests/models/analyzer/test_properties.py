"""A prediction depends only on the model and on its game's public events so far."""

import json

import jsonschema
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.simulated import as_bytes, interleave, werewolf_game

from tellstream.models import Analyzer
from tellstream.schemas.json_schema import json_schema
from tellstream.schemas.predictions import Rejection, Repeat

any_game = strategies.games() | st.integers(0, 99).map(lambda seed: werewolf_game("g", seed))
PREDICTION = jsonschema.Draft202012Validator(json_schema("Prediction"))


def run(events, analyzer=None):
    return list(map((analyzer or Analyzer()).process, as_bytes(events)))


def shown(outcomes, *without):
    rows = [json.loads(outcome) for outcome in outcomes if isinstance(outcome, bytes)]
    return [{name: value for name, value in row.items() if name not in without} for row in rows]


@given(any_game, st.data())
def test_a_prefix_gives_a_prefix(game, data):
    cut = data.draw(st.integers(0, len(game)))
    assert run(game[:cut]) == run(game)[:cut]


@given(strategies.games("a"), strategies.games("b"), st.integers())
def test_other_games_change_nothing(first, second, seed):
    mixed = interleave([first, second, werewolf_game("c")], seed)
    outcomes = run(mixed)
    for game in (first, second):
        assert [out for event, out in zip(mixed, outcomes, strict=True) if event["game"] == game[0]["game"]] == run(
            game
        )


@given(any_game)
def test_a_save_and_restore_after_every_event_changes_nothing(game):
    analyzer, outcomes = Analyzer(), []
    for event in game:
        outcomes += run([event], analyzer)
        saved, analyzer = analyzer.save(), Analyzer()
        analyzer.restore(saved)
    assert outcomes == run(game)


@given(any_game, st.lists(st.integers(1, 15), min_size=1))
def test_any_batching_through_a_change_log_changes_nothing(game, sizes):
    log, outcomes, rest = [], [], game
    while rest:
        size = sizes[len(log) % len(sizes)]
        analyzer = Analyzer()
        analyzer.restore(log)
        outcomes += run(rest[:size], analyzer)
        log, rest = log + analyzer.changes(), rest[size:]
    assert outcomes == run(game)


@given(any_game, st.lists(st.tuples(st.integers(0, 40), strategies.events | strategies.starts), min_size=1, max_size=8))
def test_private_events_change_nothing_and_show_nothing(game, secrets):
    game = [event for event in game if event.get("type") not in ("label", "edit") and "channel" not in event]
    noisy = list(game)
    for number, (place, secret) in enumerate(secrets):
        noisy.insert(place, {**secret, "game": "g", "seq": 1000 + number, "of_seq": 999 + number, "channel": "wolves"})
    # Private events take up an `n`, and contradictions cite events by theirs.
    rows = shown(run(noisy), "n", "contradictions")
    assert [row for row in rows if row["type"] != "private"] == shown(run(game), "n", "contradictions")
    assert all(set(row) == {"game", "seq", "type", "model"} for row in rows if row["seq"] >= 1000)


@given(st.integers(0, 99), st.lists(st.tuples(st.integers(1, 60), st.sampled_from(["host", None]), strategies.texts)))
def test_outsiders_move_no_score(seed, interruptions):
    game = werewolf_game("g", seed)
    noisy = list(game)
    for place, speaker, text in interruptions:
        noisy.insert(place, {"game": "g", "player": speaker, "text": text, "ts": 1_900_000_000})

    def scores(events):
        rows = [row for row in shown(run(events)) if row["seq"] is not None]
        return [(row.get("suspicion"), row.get("voted_out"), row.get("personality")) for row in rows]

    assert scores(noisy) == scores(game)


@given(any_game, st.randoms())
def test_retries_are_repeats_and_change_nothing(game, rng):
    analyzer, outcomes, accepted = Analyzer(), [], []
    for event in game:
        outcomes += run([event], analyzer)
        accepted += [event] * isinstance(outcomes[-1], bytes)
        if accepted:
            again = rng.choice(accepted)
            assert run([again], analyzer) == [Repeat("g", again["seq"])]
    assert outcomes == run(game)


@given(any_game)
def test_no_feature_reads_seq(game):
    renumbered = [event | {name: 7 - 3 * event[name] for name in {"seq", "of_seq"} & event.keys()} for event in game]
    assert shown(run(renumbered), "seq", "of_seq") == shown(run(game), "seq", "of_seq")


@given(any_game)
def test_predictions_keep_their_schema_and_count_from_zero(game):
    rows = shown(run(game))
    assert [row["n"] for row in rows] == list(range(len(rows)))
    for row in rows[:: max(1, len(rows) // 6)]:
        PREDICTION.validate(row)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


@given(any_game, st.data())
def test_damaged_events_are_rejected_without_a_trace_or_analysed(game, data):
    analyzer, kept = Analyzer(), []
    for event in game[:25]:
        name = data.draw(st.sampled_from([*event, "ts", "channel"]))
        raw = json.dumps({**event, name: data.draw(json_values)}).encode()
        raw = data.draw(st.sampled_from([raw, raw, raw[:-3], raw.replace(b"a", b"\xff")]))
        for line in (raw, json.dumps(event).encode()):
            outcome = analyzer.process(line)
            kept += [] if isinstance(outcome, Rejection) else [(line, outcome)]
    fresh = Analyzer()
    assert [(line, fresh.process(line)) for line, _ in kept] == kept
