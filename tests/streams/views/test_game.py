"""The reading of a game that every view shares."""

import json

import msgspec
from hypothesis import given
from support.simulated import as_bytes
from support.strategies import games

from tellstream.models import Analyzer
from tellstream.streams.views.annotated import Annotator
from tellstream.streams.views.game import GameView, Player, Score
from tellstream.streams.views.rows import Row, read_row


def viewed(*rows):
    view = GameView()
    for n, row in enumerate(rows):
        view.take(Row("g", n=n, model="m", **row))
    return view


def start(*players, **more):
    return {"type": "game_start", "players": list(players), **more}


def event(kind, player=None, **more):
    return {"type": kind, "player": player, **more}


def test_a_substitute_is_another_person_and_a_new_nick_is_not():
    begin = start("ana", "bo", "7", names={"ana": "Ana", "7": "Gus"}, accounts={"bo": "u2"})
    view = viewed(begin, event("alias", "ana", name="Annie"), event("alias", "bo", name="Bob"))
    assert [(view.name(it), view.account(it)) for it in view.seated] == [("Annie", "ana"), ("Bob", "u2"), ("Gus", None)]
    view = viewed(
        begin,
        event("alias", "ana", name="Cy", substitute=True, account="u9"),
        event("alias", "bo", name="Di", substitute=True),
        event("alias", "bo", name="Diana"),
        event("alias", "7", name="Ed", substitute=True),
    )
    assert [(view.name(it), view.account(it)) for it in view.seated] == [("Cy", "u9"), ("Diana", "Di"), ("Ed", None)]


def test_a_late_start_unseats_the_host_and_keeps_whoever_joined():
    view = viewed(event("message", "host"), event("join", "cy"), start("ana", "bo"), event("message", "guest"))
    assert set(view.seated) == {"ana", "bo", "cy"}


def test_days_and_nights_are_each_counted_from_one():
    phases = [{"type": "phase", "phase": phase} for phase in ("night", "day", "night")]
    assert [viewed(*phases[:count]).phase_title for count in range(4)] == [None, "Night 1", "Day 1", "Night 2"]
    assert viewed(*phases[1:]).phase_title == "Night 1"


def test_a_vote_stands_until_it_is_replaced_or_someone_dies_or_the_phase_turns():
    def standing(*more):
        votes = [event("vote", voter, target=target) for voter, target in ("ab", "bc", "ca")]
        view = viewed(start(*"abcd"), *votes, *more)
        return {voter + known.vote for voter, known in view.players.items() if known.vote}

    assert standing(event("vote", "a", target="d"), event("vote", "host", target="a")) == {"ad", "bc", "ca"}
    assert standing(event("vote", "a")) == {"bc", "ca"}
    assert standing(event("elimination", "b"), event("vote", "b", target="a"), event("vote", "d", target="b")) == {"ca"}
    assert standing({"type": "phase", "phase": "night"}) == set()


def test_final_scores_are_from_before_the_answer_was_shown():
    view = viewed(
        start(*"abc", suspicion={"a": 0.5, "b": 0.2, "c": 0.3}),
        event("reveal", "a", team="wolf", suspicion={"a": 0.9, "b": 0.04, "c": 0.06}),
        event("elimination", "a", cause="vote", team="wolf", suspicion={"b": 0.0, "c": 0.0}),
        event("game_end", teams={"b": "village"}, roles={"b": "seer"}, suspicion={"b": 0.0, "c": 0.0}),
    )
    assert [view.players[it].final for it in "abc"] == [Score(0.5, 0), Score(0.04, 1), Score(0.06, 1)]
    assert (view.players["b"].team, view.players["b"].role) == ("village", "seer")


@given(games())
def test_it_agrees_with_the_analyzer_survives_storage_and_reaches_the_browser_whole(events):
    analyzer, annotate, view, sent = Analyzer(), Annotator(), GameView(), {}
    for raw in as_bytes(events):
        if not isinstance(prediction := analyzer.process(raw), bytes):
            continue
        view = msgspec.msgpack.decode(msgspec.msgpack.encode(view), type=GameView)
        view.take(row := read_row(prediction))
        if row.suspicion is not None:
            assert {player for player in view.seated if not view.players[player].out} == set(row.suspicion)
        sent |= json.loads(annotate(prediction)).get("view", {}).get("players", {})
        assert msgspec.convert(sent, dict[str, Player]) == view.players
