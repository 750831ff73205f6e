import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.components import rerun

from tellstream.models import Analyzer, Model
from tellstream.models.acts.material import DATA, written_for_training, written_games
from tellstream.models.acts.weights import PART
from tellstream.models.base.model import ModelError, pack_arrays
from tellstream.schemas.events import ACTS


def last_of(*lines, players=("ana", "bo", "sam")):
    analyzer = Analyzer()
    analyzer.analyze({"game": "g", "type": "game_start", "kind": "chat", "players": list(players)})
    return [analyzer.analyze({"game": "g", "player": player, "text": text}) for player, text in lines][-1]


def outcomes(file):
    """Whether each line's act was right, and its `act_p`."""
    return np.array(
        [
            (step.analysis.act == game.acts[step.n], step.analysis.act_p)
            for game in written_games(DATA / file)
            for step in rerun(game.history, Model.shipped())
            if step.n in game.acts
        ]
    ).T


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("hi all", "greeting"),
        ("HELLOOOO", "greeting"),
        ("who should we vote for", "question"),
        ("wat r u doing", "question"),
        ("let's wait", "directive"),
        ("Could you bring me the bill?", "directive"),
        ("I’ll bring it right out", "promise"),
        ("yep", "confirmation"),
        ("im not mafia", "denial"),
        ("i thnik its sam", "assertion"),
        ("lmaooo", "expressive"),
        ("😂😂", "expressive"),
    ],
)
def test_plain_cases(text, act):
    assert last_of(("ana", text))["act"] == act


@pytest.mark.parametrize(("file", "floor"), [("restaurant-test.txt", 0.68), ("reference.txt", 0.9)])
def test_dialogues_that_were_not_trained_on_are_read_well_and_with_honest_confidence(file, floor):
    right, confidence = outcomes(file)
    assert right.mean() > floor
    assert abs(right.mean() - confidence.mean()) < 0.1
    assert confidence[right == 1].mean() > confidence[right == 0].mean() + 0.1


def test_the_reference_set_covers_every_act_and_is_not_trained_on():
    reference = written_games(DATA / "reference.txt")
    counts = Counter(act for game in reference for act in game.acts.values())
    assert min(counts[act] for act in ACTS) >= 5
    assert not {game.source for game in written_for_training()} & {"reference", "restaurant-test"}


def test_a_line_is_likelier_a_greeting_among_greetings():
    early = last_of(("bo", "hi"), ("sam", "hello"), ("ana", "yo"))
    late = last_of(*[("bo", "i think it is sam"), ("sam", "bo is lying")] * 20, ("ana", "yo"))
    assert early["act"] == "greeting"
    assert late["act"] != "greeting" or late["act_p"] < early["act_p"]


def test_no_weight_belongs_to_a_name():
    first = last_of(("ana", "why would sam do that"))
    second = last_of(("ana", "why would Quixote77 do that"), players=("ana", "bo", "Quixote77"))
    assert (first["act"], first["act_p"]) == (second["act"], second["act_p"])


@given(
    st.lists(st.tuples(st.sampled_from(["ana", "host", None]), st.text() | st.text("a?. \n", min_size=200)), min_size=1)
)
def test_any_text_gets_an_act_and_a_probability(lines):
    prediction = last_of(*lines)
    assert prediction["act"] in ACTS
    assert math.floor(1e6 / len(ACTS)) / 1e6 <= prediction["act_p"] <= 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": np.array(99)}, "format 99"),
        ({"rows": np.zeros((5, 64), np.int8)}, "`rows`"),
        ({"checks": np.zeros(1000, np.uint16)}, "`checks`"),
        ({"cues": np.zeros(3)}, "`cues`"),
    ],
)
def test_a_part_that_does_not_fit_is_refused(change, message):
    shipped = Model.shipped()
    damaged = shipped.with_parts({PART: pack_arrays(**shipped.arrays(PART) | change)})
    with pytest.raises(ModelError, match=message):
        Analyzer(damaged).analyze({"game": "g", "player": "ana", "text": "hi"})
