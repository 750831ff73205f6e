"""Suspicion: reasoning over the table, forecasts of the vote, and explanations."""

import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.simulated import as_bytes, werewolf_game

from tellstream.models import Analyzer, Model
from tellstream.models.deception.explain import Casebook, explain
from tellstream.models.deception.size_kernel import Headcount, team_sizes
from tellstream.models.deception.team_kernel import infer
from tellstream.models.history import read_history

PLAYERS = ["ana", "bo", "cyrus", "dee", "eli", "farah", "gus"]
START = {"type": "game_start", "players": PLAYERS, "wolves": 2}


def last(*events):
    analyzer = Analyzer()
    return [analyzer.analyze({"game": "g", **event}) for event in events][-1]


def vote(player, target):
    return {"type": "vote", "player": player, "target": target}


def enumerated(log_odds, bonds, counts):
    chance, total = np.zeros(len(log_odds)), 0.0
    for size, weight in enumerate(counts):
        for team in map(list, combinations(range(len(log_odds)), size)):
            likelihood = weight * np.exp(log_odds[team].sum() + bonds[np.ix_(team, team)].sum() / 2)
            chance[team] += likelihood
            total += likelihood
    return chance / total


@pytest.mark.parametrize(("bond_spread", "tolerance"), [(0.0, 1e-9), (0.4, 0.025)])
@pytest.mark.parametrize(("players", "wolves"), [(5, 1), (7, 2), (13, 3), (12, 4)])
def test_inference_agrees_with_enumerating_every_team(players, wolves, bond_spread, tolerance):
    rng = np.random.default_rng(players)
    for revealed in (0.0, 8.0, -8.0):
        rate, _ = team_sizes(Headcount(players, wolves, True), np.ones(2), counts := np.empty(wolves + 1))
        evidence, known, chance = rng.normal(0, 0.7, players), np.full(players, rate), np.zeros(players)
        known[0] += revealed
        bonds = np.triu(rng.normal(0, bond_spread, (players, players)), 1).astype(np.float32)
        infer(evidence, known, np.expm1(bonds + bonds.T), counts, chance, np.zeros(1000))
        error = np.abs(chance - enumerated(evidence + known, bonds + bonds.T, counts))
        assert error.mean() < tolerance and error.max() < 4 * tolerance


@pytest.mark.parametrize(("players", "wolves"), [(5, 1), (13, 3), (200, 50), (200, 1)])
def test_scores_add_up_to_the_wolves_at_any_table(players, wolves):
    names = [f"p{number}" for number in range(players)]
    talk = [{"player": name, "text": f"i think {names[seat // 2]} is a wolf"} for seat, name in enumerate(names)]
    row = last({"type": "game_start", "players": names, "wolves": wolves}, *talk, vote("p1", "p2"))
    assert sum(row["suspicion"].values()) == pytest.approx(wolves, abs=1e-3)
    assert len(set(row["suspicion"].values())) > 1


def test_thin_evidence_stays_near_the_prior():
    assert list(last(START, {"player": "ana", "text": "hi"})["suspicion"].values()) == pytest.approx(
        [2 / 7] * 7, abs=0.04
    )


def test_an_unknown_count_gives_a_plausible_prior():
    for size in (4, 13, 200):
        scores = last({"type": "game_start", "players": list(range(size))})["suspicion"].values()
        assert all(0.18 < score < 0.4 for score in scores)


def test_a_reveal_is_strong_but_not_certain():
    scores = last(START, {"type": "reveal", "player": "bo", "team": "wolf"})["suspicion"]
    assert 0.95 < scores["bo"] < 1
    assert scores["ana"] == pytest.approx(1 / 6, abs=0.01)


def test_a_reveal_rereads_the_past():
    def gap(team):
        death = {"type": "elimination", "player": "gus", "cause": "vote", "team": team}
        scores = last(START, vote("ana", "gus"), vote("bo", "farah"), death)["suspicion"]
        return scores["bo"] - scores["ana"]

    assert gap("wolf") > gap("village") + 0.05


def test_reveals_that_contradict_the_count_set_it_aside():
    reveals = [{"type": "reveal", "player": player, "team": "wolf"} for player in PLAYERS[:3]]
    scores = last(START, *reveals)["suspicion"]
    assert min(scores[player] for player in PLAYERS[:3]) > 0.8
    assert all(0 < scores[player] < 0.3 for player in PLAYERS[3:])


def test_repeating_a_line_never_outweighs_a_reveal():
    spam = [{"player": "bo", "text": "sorry, i will post more later, however i do agree"}] * 3000
    assert last(START, {"type": "reveal", "player": "bo", "team": "village"}, *spam)["suspicion"]["bo"] < 0.5


def test_the_forecast_follows_standing_votes():
    wagon = [vote(player, "gus") for player in PLAYERS[:4]]
    forecast = last(START, *wagon)["voted_out"]
    assert sum(forecast.values()) == pytest.approx(1, abs=1e-4)
    assert forecast["gus"] > 0.8
    assert last(START, *wagon, {"type": "phase", "phase": "day"}, vote("ana", "bo"))["voted_out"]["gus"] < 0.2
    assert last(START, *wagon, *(vote(player, None) for player in PLAYERS[:4]))["voted_out"]["gus"] < 0.3


@given(strategies.games() | st.integers(0, 50).map(lambda seed: werewolf_game("g", seed)), st.data())
def test_an_explanation_adds_up_to_the_published_score(game, data):
    predictions = [outcome for outcome in map(Analyzer().process, as_bytes(game)) if isinstance(outcome, bytes)]
    scored = [row for row in map(json.loads, predictions) if row.get("suspicion")]
    if scored:
        row = data.draw(st.sampled_from(scored))
        player = data.draw(st.sampled_from(list(row["suspicion"])))
        why = explain(read_history(predictions), Model.shipped(), player, row["n"], limit=3)
        assert why.score == row["suspicion"][player]
        everything = explain(read_history(predictions), Model.shipped(), player, row["n"], limit=1000).evidence
        assert why.start + sum(item.change for item in everything) == pytest.approx(why.score, abs=1e-5)
        assert why.rest == pytest.approx(sum(item.change for item in everything[3:]), abs=1e-5)


def test_an_explanation_names_the_reveal_and_the_words():
    events = [
        START,
        {"player": "bo", "text": "however i do think so, sorry"},
        {"type": "reveal", "player": "gus", "team": "wolf"},
    ]
    history = read_history(map(Analyzer().process, as_bytes({"game": "g", **event} for event in events)))
    reveal, line = explain(history, Model.shipped(), "bo").evidence
    assert (reveal.summary, reveal.change < 0) == ("gus was shown to be a wolf", True)
    assert line.words and {word.word for word in line.words} <= {"however", "i", "do", "think", "so", ",", "sorry"}
    with pytest.raises(ValueError, match="'host'"):
        explain(history, Model.shipped(), "host")


def scores(*events):
    return last(START, *events)["suspicion"]


def say(player, text):
    return {"player": player, "text": text}


@pytest.mark.parametrize(
    "lines",
    [["lol"], ["gus is a wolf"], ["gus is town"], ["ok", "sure", "fine then"], ["gus", "what about dee?"]],
    ids=repr,
)
def test_repeating_lines_counts_for_no_more_than_saying_them_twice(lines):
    said = [say("bo", line) for line in lines]
    assert scores(*said * 20) == scores(*said * 2)


def test_a_flood_of_accusations_counts_for_no_more_than_two():
    flood = [say("bo", f"gus is a wolf {'really ' * n}") for n in range(30)]
    answered = [event for line in flood for event in (line, say("gus", "no"))]
    assert scores(*flood) == scores(*flood[:2])
    assert scores(*answered) == scores(*answered[:4])
    assert scores(*flood, say("dee", "gus is a wolf"))["gus"] > scores(*flood)["gus"]


def test_an_accusation_counts_after_any_number_of_mentions():
    greetings = [say("bo", line) for line in ("hi gus", "gus, are you there?", "welcome back gus")]
    assert scores(*greetings, say("bo", "gus is a wolf"))["gus"] > scores(*greetings)["gus"] + 0.01


def test_quoted_words_are_not_the_speakers():
    assert scores(say("bo", "> gus is a wolf, trust me\nhmm")) == scores(say("bo", "> good morning\nhmm"))


def test_a_verdict_counts_once_and_only_on_the_living():
    def verdict(player, target="gus"):
        return {"type": "action", "player": player, "action": "GUILTY", "target": target}

    agreed = verdict("ana"), verdict("bo")
    assert scores(*agreed) != scores()
    assert scores(*agreed * 5) == scores(*agreed)
    assert scores(verdict("ana", "nobody"), verdict("host"), verdict("gus")) == scores()


def test_a_game_that_plays_on_probably_has_a_wolf_left():
    start = {"type": "game_start", "players": PLAYERS}
    deaths = [{"type": "elimination", "player": player, "cause": "vote", "team": "wolf"} for player in PLAYERS[:2]]
    at_once, next_day = last(start, *deaths), last(start, *deaths, {"type": "phase", "phase": "day"})
    assert sum(at_once["suspicion"].values()) < 0.6 < 0.9 < sum(next_day["suspicion"].values())


def test_the_roles_in_play_limit_the_number_of_wolves():
    start = {"type": "game_start", "players": list(range(15)), "setup": {"imp": {"team": "wolf", "max": 2}}}
    start["setup"]["farmer"] = {"team": "village"}
    assert 1.5 < sum(last(start)["suspicion"].values()) <= 2


def test_evidence_is_told_with_its_day_and_the_names_of_the_time():
    events = [
        START | {"names": {"bo": "Bo"}},
        {"type": "phase", "phase": "day"},
        say("bo", "gus is a wolf"),
        vote("bo", "gus"),
        {"type": "alias", "player": "bo", "name": "Zed", "substitute": True},
        {"type": "phase", "phase": "night"},
        {"type": "elimination", "player": "gus", "cause": "night", "role": "seer"},
        {"type": "phase", "phase": "day"},
        say("bo", "hello there"),
    ]
    history = read_history(map(Analyzer().process, as_bytes({"game": "g", **event} for event in events)))
    told = {item.n: item.summary for item in explain(history, Model.shipped(), "bo").evidence}
    assert told[2] == "Day 1: Bo accused gus: “gus is a wolf”"
    assert told[3] == "Day 1: Bo voted for gus"
    assert told[6].startswith("Night 1: gus died at night and turned out to be a villager (seer). ")
    assert told[6].endswith("Bo had accused and voted for gus")
    assert told[8] == "Day 2: Zed said: “hello there”"


@given(st.integers(0, 50), st.data())
def test_a_casebook_explains_any_moment_as_if_the_game_had_stopped_there(seed, data):
    history = read_history(map(Analyzer().process, as_bytes(werewolf_game("g", seed))))
    players, cut = history[0][1].players, data.draw(st.integers(0, len(history)))
    casebook = Casebook(Model.shipped(), players, limit=3)
    casebook.follow(history[:cut])
    casebook.follow(history[cut:])
    player, n = data.draw(st.sampled_from(players)), data.draw(st.integers(0, history[-1][0]))
    why = casebook.explain(player, n)
    assert why == explain(history, Model.shipped(), player, n, limit=3)
    assert why.evidence == explain(history, Model.shipped(), player, n, limit=1000).evidence[:3]
