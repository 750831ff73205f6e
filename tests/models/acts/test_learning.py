import random

import msgspec
import pytest
from support.components import engine, fitted

from tellstream.models import Analyzer, Model
from tellstream.models.acts.challenger import Challenger
from tellstream.models.acts.component import Acts
from tellstream.models.acts.context_study import study
from tellstream.models.acts.material import DATA, Texts, labelled_lessons, taught_lessons, written_games
from tellstream.models.acts.weights import CORRECTIONS_PART
from tellstream.models.acts.worth_labelling import lines_worth_labelling
from tellstream.models.base.corpus import LabelledGame, TrainingData
from tellstream.models.training.learner import Learner
from tellstream.schemas.events import ACTS, Label, Message

SLANG = ["skoden", "skoden skoden", "skoden folks", "skoden!"]


def corrected(text, act, game="g"):
    return [(0, Message(game=game, player="ana", text=text)), (1, Label(game=game, of=0, act=act))]


def game_of(game, *texts, acts=None):
    history = [(n, Message(game=game, seq=n, player="ana", text=text)) for n, text in enumerate(texts)]
    return LabelledGame(game, "own", history, acts or {})


def act_of(model, text):
    return Analyzer(model).analyze({"game": "new", "player": "bo", "text": text})["act"]


def test_corrections_teach_a_communitys_slang_through_the_challenger_loop():
    learner = Learner(Model.shipped())
    assert act_of(learner.serving, "skoden") != "promise"
    assert any(learner.study(corrected(text, "promise")) for text in SLANG * 10)
    assert act_of(learner.serving, "skoden") == "promise"
    assert act_of(learner.serving, "hi folks") == "greeting"
    assert len(learner.serving.parts[CORRECTIONS_PART]) < 50_000


def test_corrections_that_harm_the_reference_set_are_not_promoted():
    learner = Learner(Model.shipped())
    harmful = ["yes", "ok", "hi", "lol", "nope", "thanks", "sure", "agreed"] * 5
    for text in harmful:
        learner.study(corrected(text, "other"))
    assert [act_of(learner.serving, text) for text in ("yes", "hi", "lol")] == [
        "confirmation",
        "greeting",
        "expressive",
    ]
    standing = next(standing for standing in learner.standings() if standing.task == "acts")
    assert standing.challenger_loss < standing.serving_loss


def test_random_corrections_are_not_promoted():
    learner, rng = Learner(Model.shipped()), random.Random(0)
    texts = [event.text for game in written_games(DATA / "restaurant-test.txt") for _, event in game.history[1:]]
    assert not any(learner.study(corrected(text, rng.choice(ACTS))) for text in texts[:100])


def test_the_promoted_model_is_the_challenger_that_was_judged():
    model = Model.shipped()
    for act in ("promise", "denial"):
        challenger = Challenger(engine(model))
        for text in SLANG:
            challenger.study(corrected(text, act))
        model = model.with_parts(challenger.parts())
        lesson = corrected("skoden now", act)
        assert Challenger(engine(model)).study(lesson).serving_loss == pytest.approx(
            challenger.study(lesson).challenger_loss, abs=0.03
        )


def test_a_restored_challenger_carries_on_exactly():
    challenger = Challenger(engine())
    challenger.study(corrected("skoden", "promise"))
    restored = Challenger(engine(), challenger.save())
    lesson = corrected("skoden folks", "promise")
    assert restored.study(lesson) == challenger.study(lesson)
    assert restored.parts() == challenger.parts()


def test_an_unknown_saved_format_is_refused():
    with pytest.raises(ValueError, match="format 99"):
        Challenger(engine(), msgspec.msgpack.encode({"format": 99, "lessons": 0, "weights": []}))


def test_only_a_label_of_a_public_message_is_a_lesson():
    challenger, (message, label) = Challenger(engine()), corrected("hi", "other")
    assert challenger.study([message]) is None
    assert challenger.study([label]) is None


def test_a_users_own_labels_adapt_the_shipped_model():
    data = TrainingData([game_of("g", *SLANG, acts=dict.fromkeys(range(4), "promise"))])
    model = Model.shipped().with_parts(fitted(Acts, data, from_scratch=False))
    assert [act_of(model, text) for text in ("skoden", "who is it?")] == ["promise", "question"]


def test_training_from_scratch_is_repeatable_and_learns_the_games_labels():
    games = [game_of(f"g{i}", *SLANG, "hello", acts=dict.fromkeys(range(4), "promise")) for i in range(9)]
    parts = fitted(Acts, TrainingData(games))
    assert parts == fitted(Acts, TrainingData(games))
    model = Model.shipped().with_parts(parts)
    assert [act_of(model, text) for text in ("skoden", "where are you from?")] == ["promise", "question"]


def test_extra_labels_are_used_only_for_games_that_training_was_given():
    known = msgspec.json.decode((DATA / "labels.jsonl").read_bytes().splitlines()[0])
    game = game_of(known["of"], *["a marked line"] * (max(known["keys"]) + 1))

    def marked(games):
        texts = Texts(TrainingData(games))
        return sum(said.text == "a marked line" for said, _ in labelled_lessons(texts) + taught_lessons(texts))

    assert marked([game]) >= len(known["keys"])
    assert marked([]) == 0


def test_the_lines_worth_labelling_are_doubtful_distinct_and_unlabelled():
    games = [
        game_of("g", "hello everyone", "blorp the vex", "who is it?", "blorp the vex", "zim zam", acts={4: "other"})
    ]
    lines = lines_worth_labelling(games, Model.shipped(), 10)
    assert (lines[0].text, lines[0].repeats) == ("blorp the vex", 2)
    assert sorted(line.text for line in lines) == ["blorp the vex", "hello everyone", "who is it?"]
    assert lines_worth_labelling(games, Model.shipped(), 1) == lines[:1]


def test_the_context_study_finds_a_gain_where_only_context_can_tell():
    rng, games = random.Random(0), []
    for number in range(20):
        pairs = rng.choices([("who is it?", "question", "assertion"), ("hello all", "greeting", "greeting")], k=8)
        acts = [act for _, *both in pairs for act in both]
        texts = [text for first, _, _ in pairs for text in (first, "zork")]
        games.append(game_of(f"g{number}", *texts, acts=dict(enumerate(acts))))
    ours, papers = study(TrainingData(games), 3)
    assert ours.rows[0][1] < 0.85
    assert next(row for row in ours.rows if "default" in row[0])[2].low > 0.1
    assert len(papers.rows) == 3


def test_the_context_study_says_why_it_cannot_run():
    (table,) = study(TrainingData([game_of("g", "hi", acts={0: "greeting"})]), 5)
    assert "2 games" in table.note
