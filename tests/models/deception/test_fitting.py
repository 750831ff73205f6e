"""Fitting suspicion: several communities together, and one community on top of another model."""

import json
import random

import numpy as np
import pytest
from support.components import engine
from support.simulated import as_bytes, community_game, werewolf_game

from tellstream.models import Analyzer, Model
from tellstream.models.base.component import FitJob
from tellstream.models.base.corpus import LabelledGame, TrainingData
from tellstream.models.base.model import ModelError, pack_arrays
from tellstream.models.deception import examples
from tellstream.models.deception.challenger import Refitter
from tellstream.models.deception.component import Deception
from tellstream.models.deception.moments import judged_at
from tellstream.models.history import read_history

HARBOUR = "anchor mast tide rope deck keel sail oar net gull".split()
ORCHARD = "apple pear plum bough root seed graft cider bee ladder".split()
DESERT = "dune camel oasis mirage sand palm tent salt well star".split()
CHINESE = ["我觉得", "今天", "投票", "没有", "问题", "大家", "先听", "发言", "可以", "等等"]


def game_in(words, game, habit, by="wolf", joiner=" "):
    """A game talked in `words`, in which the team `by` often adds `habit`."""
    rng, events = random.Random(game), werewolf_game(game, lines_a_day=24)
    for event in events:
        if "text" in event:
            telling = events[-1]["teams"][event["player"]] == by and rng.random() < 0.6
            event["text"] = joiner.join(rng.sample(words, 4) + [habit] * telling)
    return events


def history(events, model=None):
    return read_history(map(Analyzer(model).process, as_bytes(events)))


def fitted(sources, from_scratch=True, start=None):
    games = [LabelledGame(each[0]["game"], name, history(each)) for name, group in sources.items() for each in group]
    parts = Deception.fit(FitJob(TrainingData(games), engine(start), from_scratch))
    return (start or Model.shipped()).with_parts(parts)


def auc(model, games):
    """At the end of each game's first day."""
    wins = []
    for events in games:
        rows = [json.loads(row) for row in map(Analyzer(model).process, as_bytes(events))]
        scores, teams = rows[min(judged_at(history(events)))]["suspicion"], events[-1]["teams"]
        wins += [scores[a] > scores[b] for a in scores for b in scores if (teams[a], teams[b]) == ("wolf", "village")]
    return np.mean(wins)


def harbour(count, name="harbour"):
    return [game_in(HARBOUR, f"{name}{n}", "honestly") for n in range(count)]


def orchard(count, name="orchard"):
    return [game_in(ORCHARD, f"{name}{n}", "honestly", by="village") for n in range(count)]


@pytest.fixture(scope="module")
def both():
    return fitted({"harbour": harbour(44), "orchard": orchard(44)})


def test_a_word_means_in_each_community_what_it_meant_there(both):
    assert auc(both, harbour(15, "later")) > 0.8
    assert auc(both, orchard(15, "later")) > 0.8


def test_a_stranger_gets_neither_communitys_style(both):
    def lean(words):
        lines = [{"player": "abcd"[n % 4], "text": " ".join(random.Random(n).sample(words, 4))} for n in range(40)]
        start, habit = {"type": "game_start", "players": [*"abcd"], "wolves": 1}, {"player": "a", "text": "honestly"}
        analyzer = Analyzer(both)
        *_, before, _, after = (analyzer.analyze({"game": "g", **event}) for event in (start, *lines, habit, habit))
        return after["suspicion"]["a"] - before["suspicion"]["a"]

    assert lean(HARBOUR) > 0.15
    assert abs(lean(DESERT)) < lean(HARBOUR) / 3


def test_one_communitys_monthly_files_are_fitted_as_one():
    model = fitted({"may": harbour(42, "may"), "june": harbour(42, "june")})
    assert len(Deception.load(model).weights.styles) == 0
    assert auc(model, harbour(15, "later")) > 0.8


def test_a_script_without_spaces_is_learned():
    def games(name, count):
        return [game_in(CHINESE, f"{name}{n}", "说实话", joiner="") for n in range(count)]

    assert auc(fitted({"club": games("g", 25)}, from_scratch=False), games("later", 15)) > 0.8


def test_tuning_overrules_a_prior_that_is_wrong():
    wrong = fitted({"club": [game_in(HARBOUR, f"old{n}", "honestly", by="village") for n in range(30)]})
    assert auc(wrong, harbour(15, "later")) < 0.3
    assert auc(fitted({"club": harbour(25)}, from_scratch=False, start=wrong), harbour(15, "later")) > 0.8


def test_tuning_again_keeps_what_earlier_games_taught():
    first = fitted({"club": harbour(25)}, from_scratch=False)
    second = fitted({"club": harbour(3, "more")}, from_scratch=False, start=first)
    assert auc(second, harbour(15, "later")) > 0.8


def test_an_unannounced_number_of_wolves_is_learned():
    games = [werewolf_game(f"g{n}", players=12) for n in range(20)]
    for events in games:
        del events[0]["wolves"]

    def expected_wolves(model):
        return sum(Analyzer(model).analyze(games[0][0])["suspicion"].values())

    assert expected_wolves(Model.shipped()) > 2.5
    assert expected_wolves(fitted({"club": games}, from_scratch=False)) == pytest.approx(2, abs=0.2)


def test_an_example_is_scored_as_its_game_was(both):
    for model in (Model.shipped(), both, fitted({"club": harbour(12)}, from_scratch=False, start=both)):
        for events in (*harbour(2, "later"), community_game("g")):
            rows, teams = [*map(json.loads, map(Analyzer(model).process, as_bytes(events)))], events[-1]["teams"]
            boards = [rows[n]["suspicion"] for n in judged_at(history(events))]
            losses = [-np.log([p if teams[who] == "wolf" else 1 - p for who, p in b.items()]).mean() for b in boards]
            example = Refitter(engine(model), engine()).example(history(events))
            assert example.loss == pytest.approx(np.mean(losses), abs=1e-3)


def test_a_player_missing_from_teams_that_list_villagers_is_unknown():
    def teams_of(listed):
        events = community_game("g")
        events[-1]["teams"] = listed(events[-1]["teams"])
        stored = examples.decode_example(Refitter(engine(), engine()).example(history(events)).data)
        return sorted(stored.moments[0].teams.tolist())

    wolves, villagers, unknown = [examples.WOLF] * 2, [examples.VILLAGE], [examples.UNKNOWN]
    assert teams_of(lambda teams: dict([*teams.items()][:2])) == wolves + villagers * 6
    assert teams_of(lambda teams: dict([*teams.items()][:5])) == unknown * 3 + wolves + villagers * 3


def test_stored_examples_outlive_a_change_of_features(monkeypatch):
    data = Refitter(engine(), engine()).example(history(community_game("g"))).data
    before = examples.decode_example(data).moments[0].conduct
    monkeypatch.setattr(examples, "CONDUCT_FEATURES", ("a new feature", "lines"))
    after = examples.decode_example(data).moments[0].conduct
    assert after.tolist() == [[0, lines] for lines in before[:, 1].tolist()] and after.any()


@pytest.mark.parametrize(
    "damage",
    [
        {"own_by_style_gaps": np.array([1, 2], np.uint32)},
        {"styles": np.zeros((8, 2))},
        {"sizes": np.zeros(2)},
        {"format": 3},
    ],
)
def test_damaged_weights_are_refused(damage):
    part = pack_arrays(**Model.shipped().arrays("deception.npz") | damage)
    with pytest.raises(ModelError, match="deception model"):
        Deception.load(Model.shipped().with_parts({"deception.npz": part}))
