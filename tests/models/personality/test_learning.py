"""Training and online learning, on simulated games."""

import random

import msgspec
import numpy as np
import pytest
from support.components import engine, fitted, rerun
from support.corpora import GAMES, needs_shared
from support.simulated import as_bytes

from tellstream.models.base.corpus import LabelledGame, TrainingData, split_by_game
from tellstream.models.base.model import Model
from tellstream.models.base.scratch import scratch
from tellstream.models.experiments.counting import rank_auc
from tellstream.models.personality.challenger import Challenger
from tellstream.models.personality.component import Personalities
from tellstream.models.personality.tone_data import Example, written_line
from tellstream.models.personality.tone_fit import fit_tones
from tellstream.models.personality.tone_kernel import FUNNY, score_tones
from tellstream.models.personality.tone_study import study
from tellstream.streams.corpora import histories, read_games

SMALL_TALK = ["hello", "a table by the window", "what is good today", "here you are", "anything else", "the bill"]


def game(number, ratings=None):
    """In this community, whoever says "zorp" is found funny."""
    rng = random.Random(number)
    joker, other = rng.sample(["ana", "bo"], 2)
    events = [{"type": "game_start", "kind": "restaurant", "players": ["ana", "bo"]}]
    for _ in range(3):
        events.append({"player": joker, "text": f"{rng.choice(SMALL_TALK)} zorp"})
        events.append({"player": other, "text": rng.choice(SMALL_TALK)})
    events.append({"type": "game_end", "ratings": ratings or {joker: ["funny", "????"], other: "kind, boring"}})
    return histories(as_bytes({"game": "g", **event} for event in events), pytest.fail)["g"]


def final(history, model):
    return list(rerun(history, model))[-1].analysis.personality


def funniness(model):
    history = game(-1)
    players = final(history, model)
    return players[history[1][1].player].funny, players[history[2][1].player].funny


def test_ratings_teach_online():
    challenger = Challenger(engine())
    marks = [challenger.study(game(number)) for number in range(40)]
    assert marks[0].challenger_loss == marks[0].serving_loss
    assert marks[-1].challenger_loss < marks[-1].serving_loss / 2
    joker, other = funniness(Model.shipped().with_parts(challenger.parts()))
    assert joker > 0.7 > 0.3 > other
    assert funniness(Model.shipped())[0] < 0.3


def test_the_promoted_model_is_the_challenger_that_was_judged():
    serving = Model.shipped()
    for first in (0, 5):
        challenger = Challenger(engine(serving))
        for number in range(first, first + 5):
            challenger.study(game(number))
        serving = serving.with_parts(challenger.parts())
        assert Challenger(engine(serving)).study(game(99)).serving_loss == pytest.approx(
            challenger.study(game(99)).challenger_loss, abs=0.002
        )


def test_a_restored_challenger_learns_as_the_original_does():
    challenger = Challenger(engine())
    challenger.study(game(0))
    restored = Challenger(engine(), challenger.save())
    assert [restored.study(game(n)) for n in (1, 2)] == [challenger.study(game(n)) for n in (1, 2)]
    assert restored.save() == challenger.save()
    with pytest.raises(ValueError, match="format 9"):
        Challenger(engine(), msgspec.msgpack.encode(msgspec.msgpack.decode(challenger.save()) | {"format": 9}))


def test_corrections_are_bounded(monkeypatch):
    monkeypatch.setattr("tellstream.models.personality.challenger._MAX_CORRECTIONS", 40)
    challenger = Challenger(engine())
    for number in range(10):
        challenger.study(game(number))
    saved = msgspec.msgpack.decode(challenger.save())
    assert max(len(kept) for name in ("corrections", "squared_gradients") for kept in saved[name].values()) <= 40


def test_nonsense_strangers_and_a_repeated_end_teach_nothing():
    challenger = Challenger(engine())
    untaught = challenger.save()
    for history in (game(0, {"ana": "asdf"}), game(0, {"nobody": "rude"}), game(0)[:-1], game(0) + game(0)[-1:]):
        assert challenger.study(history) is None
    assert challenger.save() == untaught


def test_training_learns_traits_from_rated_games_and_is_repeatable():
    data = TrainingData([LabelledGame(str(number), "simulated", game(number)) for number in range(30)])
    parts = fitted(Personalities, data)
    joker, other = funniness(Model.shipped().with_parts(parts))
    assert joker > 0.7 > 0.3 > other
    assert fitted(Personalities, data) == parts


def test_without_ratings_or_corpora_training_gives_the_rules():
    others = {name: part for name, part in Model.shipped().parts.items() if not name.startswith("personality")}
    assert max(funniness(Model(others | fitted(Personalities, TrainingData([]))))) < 0.3
    assert "tone/" in study(TrainingData([]))[0].note


def test_the_kernel_scores_what_the_fit_learned():
    """Each label needs another of the model's features: a word, its letters, or a pair."""
    lessons = [("utter blorf", 1), ("blorf utter", 0), ("snargle", 1), ("snargled", 1), ("so", 0), ("so so utter", 0)]
    tones = fit_tones([Example(written_line(text), {FUNNY: y}, 300) for text, y in lessons], [FUNNY])

    def funny(text):
        return score_tones(tones, *written_line(text), scratch.work)[FUNNY] > 0.5

    assert [funny(text) for text, _ in lessons] == [y for _, y in lessons]
    assert funny("snaaaargles")


@needs_shared
def test_good_is_learned_from_real_ratings():
    seen, unseen = split_by_game(read_games(GAMES / "casino.jsonl.gz"), 2)[0]
    model = Model.shipped().with_parts(fitted(Personalities, TrainingData(seen)))
    rows = [
        ("good" in tags, final(game.history, model)[player].good)
        for game in unseen
        for player, tags in game.end.ratings.items()
        if tags
    ]
    assert rank_auc(*map(np.array, zip(*rows, strict=True))) > 0.75
