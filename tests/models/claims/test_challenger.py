"""The rates adapt to a community."""

import json
import random

from support.components import engine, fitted
from support.talk import PLAYERS, dies, events_of, last

from tellstream.models import Analyzer, Model
from tellstream.models.base.corpus import LabelledGame, TrainingData
from tellstream.models.claims.challenger import Refitter
from tellstream.models.claims.component import Claims
from tellstream.models.history import read_history

CAUGHT = ("bo: im the seer and kai is a wolf", dies("kai", team="village"))


def history(*steps, **start):
    analyzer = Analyzer()
    return read_history(analyzer.process(json.dumps(event).encode()) for event in events_of(*steps, **start))


def framed_game(rng, shuffled, **start):
    """The seer is honest and always wrong, and only wolves claim to be the doctor."""
    seer, framed, wolf, other_wolf = rng.sample(PLAYERS, 4)
    wolves = rng.sample(PLAYERS, 2) if shuffled else (wolf, other_wolf)
    end = {"type": "game_end", "teams": {player: "wolf" if player in wolves else "village" for player in PLAYERS}}
    return history(f"{seer}: im the seer and {framed} is a wolf", f"{wolf}: im the doctor", end, wolves=2, **start)


def refit(shuffled, games=40, seed=0):
    rng, refitter = random.Random(seed), Refitter(engine(), engine())
    examples = [refitter.example(framed_game(rng, shuffled)) for _ in range(games)]
    return examples, refitter.refit([example.data for example in examples])


def test_where_seers_are_often_wrong_a_wrong_one_is_forgiven():
    examples, learned = refit(shuffled=False)
    assert learned.beats_guess
    assert sum(learned.losses) < sum(example.loss for example in examples)
    taught = Model.shipped().with_parts(learned.parts)
    assert last(*CAUGHT, wolves=2, model=taught)["suspicion"]["bo"] < 0.3 < last(*CAUGHT, wolves=2)["suspicion"]["bo"]


def test_shuffled_teams_teach_nothing():
    assert not any(refit(shuffled=True, seed=seed)[1].beats_guess for seed in range(3))


def test_only_the_first_end_of_a_game_with_teams_and_claims_is_an_example():
    example, end = Refitter(engine(), engine()).example, {"type": "game_end", "teams": {"bo": "wolf"}}
    assert example(history("ana: hello", end)) == "it had no role claims"
    assert example(history(*CAUGHT, {"type": "game_end"})) is None
    assert example(history(*CAUGHT, end, end)) is None
    assert b"kai" not in example(history(*CAUGHT, end)).data


def test_a_kind_of_game_that_training_lacked_borrows_from_the_others_that_are_not_plain():
    rng = random.Random(0)
    games = [LabelledGame(f"g{n}", "framed", framed_game(rng, False, setup={"framer": {"max": 1}})) for n in range(40)]
    model = Model.shipped().with_parts(fitted(Claims, TrainingData(games)))
    swapping, plain = (
        last(*CAUGHT, wolves=2, model=model, setup={role: {"max": 1}})["suspicion"]["bo"] for role in ("robber", "seer")
    )
    assert swapping < 0.3 and plain > 0.6
