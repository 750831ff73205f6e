import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.components import fitted
from support.labelled import SHORT, WINDING, hidden_team_games, labelled, require_parser

from tellstream.models import Model
from tellstream.models.base.corpus import TrainingData
from tellstream.models.deception.belief_kernel import SYNTAX_PRIOR_LINES
from tellstream.models.syntax.component import Syntax
from tellstream.models.syntax.model import SyntaxModel
from tellstream.models.syntax.parser import load_parser, parse
from tellstream.models.syntax.talk import Talk, parse_sample, players_talk


def fit(games):
    return Model(fitted(Syntax, TrainingData(games))).folder("syntax")


@pytest.fixture(scope="module")
def files():
    require_parser()
    return fit(hidden_team_games(30, tell=0.4))


def shifts(model, talks):
    return np.array([sum(map(model.evidence, talk.lines)) / (len(talk.lines) + SYNTAX_PRIOR_LINES) for talk in talks])


def test_rules_are_read_off_the_dependency_tree():
    require_parser()
    (features,) = parse(["She said that the dog barked"])
    assert {name for name in features if name.startswith("rule")} == {
        "rule ROOT -> S",
        "rule S -> PRP VBD SBAR",
        "rule SBAR -> IN NP VBD",
        "rule NP -> DT NN",
    }
    assert (features["tag VBD"], features["dep nsubj"]) == (2, 2)


def test_evidence_is_calibrated_on_new_games(files):
    talks = players_talk(hidden_team_games(200, tell=0.4, seed=1))
    wolf = np.array([talk.wolf for talk in talks])
    chance = 1 / (1 + 2 * np.exp(-shifts(SyntaxModel.from_files(files), talks)))
    assert np.mean((chance - wolf) ** 2) < 0.8 * wolf.var()
    for half in (chance > np.median(chance), chance <= np.median(chance)):
        assert chance[half].mean() == pytest.approx(wolf[half].mean(), abs=0.1)


def test_talk_that_tells_nothing_moves_next_to_nothing():
    require_parser()
    talks = players_talk(hidden_team_games(20, seed=9))
    # One sample of twenty games can show a pattern by luck.
    models = [SyntaxModel.from_files(fit(hidden_team_games(20, seed=seed))) for seed in range(3)]
    assert np.median([np.abs(shifts(model, talks)).max() for model in models]) < 0.2


def test_no_weight_belongs_to_a_word(files):
    words = {word for line in SHORT + WINDING for word in line.split()}
    weights = json.loads(files["weights.json"])["weights"]
    assert weights
    assert not words & {part for name in weights for part in name.split()}


def test_evidence_depends_on_the_line_alone_and_the_vocabulary_does_not_grow(files):
    lines = ["", " \n", "\U0001f43a\x00", *(f"zorb{n} said that quux{n} lied" for n in range(30))]
    known = len(load_parser().vocab.strings)
    expected = list(map(SyntaxModel.from_files(files).evidence, lines))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(SyntaxModel.from_files(files).evidence, lines[::-1])) == expected[::-1]
    assert len(load_parser().vocab.strings) == known


def test_only_the_start_of_a_huge_line_is_read(files):
    model = SyntaxModel.from_files(files)
    assert model.evidence("we know that they lied " * 11_000) == model.evidence("we know that they lied " * 30) != 0


def test_only_the_talkative_are_sampled():
    require_parser()
    quiet, talkative = parse_sample([Talk("g", False, ["hello"] * 3), Talk("g", True, ["hello"] * 5000)], 100)
    assert len(quiet) == 3
    assert len(talkative) == pytest.approx(17, abs=1)


def test_lines_that_could_give_a_role_away_are_left_out():
    events = [
        {"player": "ana", "text": "alive"},
        {"player": "ana", "text": "private", "channel": "wolves"},
        {"player": "host", "text": "no team"},
        {"type": "elimination", "player": "ana"},
        {"player": "ana", "text": "dead"},
        {"type": "join", "player": "ana"},
        {"player": "ana", "text": "revived"},
        {"type": "game_end", "teams": {"ana": "wolf", "bo": "village"}},
        {"player": "ana", "text": "after the end"},
    ]
    assert players_talk(labelled([{"game": "g", **event} for event in events])) == [
        Talk("g", True, ["alive", "revived"])
    ]


def test_too_few_games_are_refused():
    with pytest.raises(ValueError, match=r"needs 5 games .* found 2"):
        fit(hidden_team_games(2))


@pytest.mark.parametrize(("saved", "cause"), [(b"{", "damaged"), (b'{"format": 9}', "format 9")])
def test_a_bad_file_is_refused(saved, cause):
    with pytest.raises(ValueError, match=cause):
        SyntaxModel.from_files({"weights.json": saved})


@pytest.mark.parametrize("module", ["spacy", "en_core_web_sm"])
def test_a_missing_parser_says_how_to_get_it(module, monkeypatch):
    pytest.importorskip("spacy")
    load_parser.cache_clear()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=f"need {module}: .*spacy download en_core_web_sm"):
        SyntaxModel.from_files({"weights.json": b'{"format": 1}'})
