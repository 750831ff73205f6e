"""When a refit is made, when it is promoted, and what is kept for it."""

import pytest

from tellstream.models import Model
from tellstream.models.training import refitting
from tellstream.models.training.learner import Learner
from tellstream.schemas.events import GameEnd
from tellstream.schemas.learning import NotCounted


@pytest.fixture
def learner(tally):
    return Learner(Model.shipped())


def teach(learner, numbers, teams=True):
    """The games after which there was a promotion."""
    ends = {number: GameEnd(game=f"g{number}", teams={"ana": "wolf"} if teams else None) for number in numbers}
    return [number for number, end in ends.items() if learner.study([(0, end)])]


def test_refits_come_as_the_games_grow_and_each_starts_from_the_prior(learner):
    assert teach(learner, range(1, 31)) == [10, 12, 14, 17, 20, 24, 29]
    (standing,) = learner.standings()
    assert (standing.lessons, standing.learned_from, standing.next_refit) == (30, 29, 5)
    assert learner.serving.parts["tally.txt"] == b"29"


def test_a_refit_must_beat_a_guess_and_the_serving_model(learner, tally):
    tally.real = False
    assert teach(learner, range(1, 11)) == []
    assert "guessing" in learner.standings()[0].held_back
    tally.real = True
    assert (teach(learner, range(11, 13)), learner.standings()[0].held_back) == ([12], None)
    # Still far better than the model that scored those games at the time, but not than the one that serves.
    tally.harm = 0.1
    assert teach(learner, range(13, 30)) == []
    assert "did not beat" in learner.standings()[0].held_back


def test_a_rollback_holds_for_ten_games_and_keeps_the_examples(learner, tally):
    teach(learner, range(1, 13))
    learner.serve(Model.shipped(), Model.shipped())
    assert (learner.standings()[0].learned_from, teach(learner, range(13, 23))) == (0, [22])
    assert len(tally.fitted[-1]) == 22


def test_the_examples_are_bounded_in_number_and_in_bytes(learner, tally, monkeypatch):
    tally.real = False
    monkeypatch.setattr(refitting, "MOST_GAMES", 40)
    teach(learner, range(100, 300))
    assert list(learner.save().values())[1:] == [b"g%d" % number for number in range(260, 300)]
    tally.size = 1 << 19
    teach(learner, range(300, 330))
    assert list(learner.save())[1:] == [f"example/tally/{number - 99}/g{number}" for number in range(314, 330)]


def test_a_forgotten_game_reaches_no_later_refit_and_is_named_nowhere(learner, tally):
    teach(learner, range(1, 9))
    teach(learner, [98, 99], teams=False)
    assert (learner.forget({"g3", "g99"}), learner.forget({"g3"})) == (True, False)
    saved = learner.save()
    assert not any(game in name.encode() + data for name, data in saved.items() for game in (b"g3", b"g99"))
    # As when a game is erased while no learner runs.
    del saved["example/tally/4/g4"]
    learner = Learner(learner.serving, saved)
    assert teach(learner, range(9, 13)) == [12]
    assert not {b"g3", b"g4"} & {*tally.fitted[0]}
    erased = NotCounted("it was deleted, or one of its players was erased", 2)
    assert learner.standings()[0].not_counted == [NotCounted("no teams", 2, ["g98"]), erased]


def test_weights_taught_by_an_earlier_release_yield_only_to_a_clear_gain(tally):
    tally.luck = 0.05
    learner = Learner(Model.shipped().with_parts({"tally.txt": b"7"}), prior=Model.shipped())
    assert teach(learner, range(1, 15)) == [12, 14]
