import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support.labelled import hidden_team_games, labelled, require_parser

from tellstream.models.studies.papers.plan import by_source
from tellstream.models.studies.papers.werewolf import study
from tellstream.models.studies.papers.werewolf.weka import CorrelationSubset, OneAtATime, VotedPerceptron
from tellstream.models.syntax.parser import load_parser


def figures(table):
    return {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}


def test_a_planted_tell_is_found_on_unseen_games():
    require_parser()
    classifiers, selection, syntax, odds = study(hidden_team_games(20, tell=0.7), folds=3, jobs=1, parsed=8000)
    assert [len(table.rows) for table in (classifiers, selection, syntax, odds)] == [7, 3, 7, 20]
    for table in (classifiers, selection, syntax):
        assert all(row["AUC"].low > 0.6 for row in figures(table).values()), table
    assert figures(odds)["words per line"]["Points to"] == "wolf"
    assert "120 players who spoke, 40 of them wolves, in 20 games. Syntax is estimated from" in classifiers.note


def test_resampling_first_flatters_noise_and_no_parser_is_needed_to_see_it(monkeypatch):
    load_parser.cache_clear()
    monkeypatch.setitem(sys.modules, "spacy", None)
    classifiers, _, syntax, odds = study(hidden_team_games(30), folds=3, jobs=1)
    forest = figures(classifiers)["random forest"]
    assert forest["AUC"].low < 0.5 < forest["AUC"].high
    assert min(forest["Resampled AUC"], forest["Shuffled AUC"]) > 0.7
    assert not syntax.rows
    assert "spacy download" in syntax.note
    assert "nouns" not in figures(odds)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_games_in_which_nothing_is_said_give_chance():
    events = []
    for game in range(5):
        events += [{"game": game, "player": player, "text": ""} for player in "abc"]
        events.append({"game": game, "type": "game_end", "teams": {"a": "wolf", "b": "village", "c": "other"}})
    assert figures(study(labelled(events), folds=2, jobs=1)[0])["logistic regression"]["AUC"].value == 0.5


@pytest.mark.parametrize(("count", "reason"), [(0, "no game has"), (3, "in 5 games, and one does in 3")])
def test_too_few_games_say_so(count, reason):
    (table,) = study(hidden_team_games(count))
    assert reason in table.note


def test_files_with_a_game_each_are_studied_together():
    games = hidden_team_games(9)
    for game in games[:4]:
        game.source = game.id
    assert {name: len(held) for name, held in by_source(games).items()} == {"4 small files": 4, "simulated": 5}


def test_the_weka_methods_find_the_two_columns_that_matter():
    rng = np.random.default_rng(0)
    first, second, noise = rng.normal(size=(3, 600))
    rows, labels = np.column_stack([noise, first, first, second]), first + second > 0
    assert list(CorrelationSubset().fit(rows, labels).get_support()) == [False, True, False, True]
    kept = OneAtATime(LogisticRegression(C=100)).fit(rows, labels).get_support()
    assert kept[3]
    assert kept[1:3].any()
    assert not kept.all()
    assert VotedPerceptron().fit(rows[:400], labels[:400]).score(rows[400:], labels[400:]) > 0.95
