import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.components import fitted, rerun
from support.corpora import GAMES, needs_shared

from tellstream.models import Analyzer, Model
from tellstream.models.base.corpus import TrainingData, split_by_game
from tellstream.models.claims.component import Moves
from tellstream.streams.corpora import read_games

PLAYERS = ["ana", "bo", "sam", "Katherine Lee", "seer"]


def last_of(*lines, kind="werewolf"):
    analyzer = Analyzer()
    analyzer.analyze({"game": "g", "type": "game_start", "kind": kind, "players": PLAYERS})
    return [analyzer.analyze({"game": "g", "player": player, "text": text}) for player, text in lines][-1]


@pytest.mark.parametrize(
    ("text", "accused"),
    [
        ("i think its sam", ["sam"]),
        ("Sam is the werewolf.", ["sam"]),
        ("kath is so sus", ["Katherine Lee"]),
        ("@bo you're lying", ["bo"]),
        ("youre mafia sam", ["sam"]),
        ("i agree with bo, sam is mafia", ["sam"]),
        ("bo is right, its sam", ["sam"]),
        ("its not bo, its sam", ["sam"]),
        ("i dont trust sam", ["sam"]),
        ("sam and bo are the wolves", ["sam", "bo"]),
        ("its either bo or sam", ["bo", "sam"]),
        ("seer is lying", ["seer"]),
    ],
)
def test_an_accusation_names_its_targets(text, accused):
    prediction = last_of(("ana", text))
    assert (prediction["moves"], prediction["accused"]) == (["accusation"], accused)


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("im the cop", "cop"),
        ("I was the Troublemaker.", "troublemaker"),
        ("i'm the seer", "seer"),
        ("doc here", "doctor"),
        ("im not mafia, im just a villager", "villager"),
    ],
)
def test_a_claim_names_its_role(text, role):
    prediction = last_of(("ana", text))
    assert (prediction["moves"], prediction["claimed_role"]) == (["role_claim"], role)


def test_one_line_can_make_both_moves():
    prediction = last_of(("ana", "I'm the doctor and bo is a wolf"))
    assert prediction["moves"] == ["accusation", "role_claim"]
    assert (prediction["accused"], prediction["claimed_role"]) == (["bo"], "doctor")


@pytest.mark.parametrize(
    "text",
    ["hi sam", "who is the wolf?", "i trust sam", "im not mafia", "sam is not mafia", "i dont think bo is a wolf", ""],
)
def test_ordinary_talk_and_defences_are_not_moves(text):
    assert last_of(("ana", text))["moves"] == []


def test_you_is_the_last_other_speaker():
    assert last_of(("sam", "hi"), ("bo", "it wasnt me"), ("ana", "hmm"), ("ana", "you are lying"))["accused"] == ["bo"]


def test_he_is_the_last_player_named():
    assert last_of(("bo", "what about sam?"), ("ana", "he is a werewolf"))["accused"] == ["sam"]


def test_a_target_that_cannot_be_told_is_left_empty():
    prediction = last_of(("ana", "you are lying"))
    assert (prediction["moves"], prediction["accused"]) == (["accusation"], [])


def test_the_end_of_a_long_post_is_read():
    assert last_of(("ana", "We talked about the weather for a while. " * 200 + "I think Sam is scum."))["accused"] == [
        "sam"
    ]


def test_other_kinds_of_game_have_no_moves():
    assert "moves" not in last_of(("ana", "sam is mafia"), kind="chat")


WORDS = st.sampled_from([*PLAYERS, "i", "im", "you", "he", "is", "not", "and", ",", "wolf", "cop", "lying", "its"])


@given(st.lists(st.tuples(st.sampled_from([*PLAYERS, "host", None]), st.lists(WORDS).map(" ".join)), min_size=1))
def test_targets_are_other_players_and_come_only_with_their_move(lines):
    prediction = last_of(*lines)
    accused = prediction.get("accused", [])
    assert set(accused) <= set(PLAYERS) - {lines[-1][0]}
    assert len(set(accused)) == len(accused)
    assert ("accused" in prediction) == ("accusation" in prediction["moves"])
    assert "claimed_role" not in prediction or "role_claim" in prediction["moves"]


@needs_shared
def test_training_beats_tf_idf_on_games_it_has_not_seen():
    seen, unseen = split_by_game(read_games(GAMES / "onuw.jsonl.gz"), 4)[0]
    model = Model.shipped().with_parts(fitted(Moves, TrainingData(seen)))
    steps = [
        (game.moves.get(n, []), said.moves or []) for game in unseen for n, _, _, said in rerun(game.history, model)
    ]
    for move, tf_idf in (("accusation", 0.58), ("role_claim", 0.70)):
        pairs = [(move in truth, move in found) for truth, found in steps]
        assert 2 * sum(a and b for a, b in pairs) / sum(a + b for a, b in pairs) > tf_idf
