"""The challenger loop, on a simulated community whose wolves have a habit of their own."""

import json

import pytest
from support.simulated import as_bytes, community_game

from tellstream.models import Analyzer, Model
from tellstream.models.history import read_history
from tellstream.models.training.learner import Learner
from tellstream.models.training.scoring import judge_game


def predictions(events, model):
    return list(map(Analyzer(model).process, as_bytes(events)))


def teach(learner, games):
    return [found for events in games if (found := learner.study(read_history(predictions(events, learner.serving))))]


def standing(learner):
    return next(each for each in learner.standings() if each.task == "deception")


def later_auc(model):
    verdicts = [judge_game([*map(json.loads, predictions(community_game(f"later{n}"), model))]) for n in range(30)]
    return sum(verdict.auc for verdict in verdicts) / len(verdicts)


def test_a_promotion_improves_later_games():
    learner = Learner(Model.shipped())
    promotions = teach(learner, (community_game(f"g{n}") for n in range(45)))
    assert promotions[0].previous == Model.shipped().version
    assert promotions[-1].version == learner.serving.version
    assert later_auc(learner.serving) > later_auc(Model.shipped()) + 0.1


def test_200_games_with_random_teams_promote_nothing():
    learner = Learner(Model.shipped())
    assert teach(learner, (community_game(f"g{n}", honest=False) for n in range(200))) == []
    deception = standing(learner)
    assert (deception.lessons > 150, deception.accuracy) == (True, pytest.approx(0.5, abs=0.1))


def test_a_restart_after_every_game_learns_the_same():
    games = [community_game(f"g{n}") for n in range(30)]
    steady, restarted = Learner(Model.shipped()), Learner(Model.shipped())
    teach(steady, games)
    for game in games:
        teach(restarted, [game])
        restarted = Learner(restarted.serving, restarted.save(), Model.shipped())
    assert (restarted.serving.version, restarted.standings()) == (steady.serving.version, steady.standings())
    assert standing(steady).lessons == 30


def test_teams_that_contradict_the_games_reveals_teach_nothing():
    events = community_game("g")
    events[-1]["teams"] = {
        player: "village" if team == "wolf" else "wolf" for player, team in events[-1]["teams"].items()
    }
    learner = Learner(Model.shipped())
    teach(learner, [events])
    assert standing(learner).lessons == 0
