import random

import pytest
from support.components import engine
from support.labelled import labelled

from tellstream.models.studies.papers.restaurant import acts, study

TELLS = {"rude": "idiot", "friendly": "welcome", "funny": "haha", "quick": "coming", "crazy": "blorp"}
ACT_LINES = {"greeting": "hello there {}", "question": "where is the {} ?", "directive": "bring the {}"}
FILLER = ["soup", "table", "menu", "water", "bill", "salad"]


def by_title(games, jobs=1):
    return {table.title: table for table in study(games, engine(), folds=3, jobs=jobs)}


def figure(table, row, column):
    return next(cells for cells in table.rows if cells[0] == row)[list(table.columns).index(column)]


def rated_games(count):
    """Simulated ratings: each player says the word that goes with each of their one or two tags."""
    rng, events = random.Random(0), []
    for game in range(count):
        ratings = {player: rng.sample(sorted(TELLS), rng.choice([1, 1, 1, 2])) for player in ("waitress", "customer")}
        events.append({"game": game, "type": "game_start", "kind": "restaurant", "players": list(ratings)})
        for player, tags in ratings.items():
            events += [{"game": game, "player": player, "text": f"{TELLS[tag]} {rng.choice(FILLER)}"} for tag in tags]
        events.append(
            {"game": game, "type": "game_end", "ratings": {p: [*tags, "asdf"] for p, tags in ratings.items()}}
        )
    return labelled(events)


def act_games(count, source):
    rng, events = random.Random(0), []
    for game in range(count):
        for n, (act, line) in enumerate(ACT_LINES.items()):
            events.append({"game": f"{source}{game}", "player": "ana", "text": line.format(rng.choice(FILLER))})
            events.append({"game": f"{source}{game}", "type": "label", "of": 2 * n, "act": act})
    return labelled(events, source)


@pytest.fixture(scope="module")
def rated():
    return by_title(rated_games(90))


def test_good_and_bad_are_told_apart(rated):
    table = rated["Good or bad: classifiers"]
    assert figure(table, "commonest class", "Accuracy").value < 0.6
    assert all(row[1].value > 0.9 for row in table.rows[1:])
    assert len(rated["Good or bad: SVM kernels"].rows) == 11
    first, *_, last = rated["Good or bad: AUC by training size"].rows
    assert first[2] < last[2]


def test_five_traits(rated):
    assert figure(rated["Five traits: equal priors"], "linear SVM", "Accuracy").value > 0.8
    combined = rated["Trait combinations: each as one class"]
    assert figure(combined, "linear SVM", "Accuracy").value > 3 * figure(combined, "commonest class", "Accuracy").value
    ranked = rated["Five traits: one versus all"]
    assert figure(ranked, "logistic regression", "Traits in top three").value > 0.98
    assert figure(ranked, "each trait's frequency", "Traits in top three").value < 0.7


def test_deeds_alone_can_tell_good_from_bad():
    events = []
    for game in range(12):
        events += [
            {"game": game, "type": "game_start", "kind": "restaurant", "players": ["ana"], "menu": ["soup"]},
            {"game": game, "type": "action", "player": "ana", "action": "EAT", "object": ["soup", "vase"][game % 2]},
            {"game": game, "type": "game_end", "ratings": {"ana": ["good", "bad"][game % 2]}},
        ]
    tables = by_title(labelled(events))
    assert figure(tables["Good or bad: classifiers"], "linear SVM", "Accuracy").value == 1
    assert "funny in 0" in tables["Five traits, their combinations and the top three"].note


def test_speech_acts_on_a_sample_that_keeps_the_small_source(monkeypatch):
    monkeypatch.setattr(acts, "MOST_LINES", 60)
    tables = by_title(act_games(50, "large") + act_games(5, "small"))
    assert figure(tables["Speech acts: classifiers"], "linear SVM", "Accuracy").value == 1
    assert "a seeded sample of 165" in tables["Speech acts: classifiers"].note
    assert [row[:2] for row in tables["Speech acts: the linear SVM by source"].rows] == [["large", 45], ["small", 15]]
    assert figure(tables["Speech acts: accuracy by number of features"], 5, "Naive Bayes") == 1


def test_games_without_labels_say_what_is_missing():
    tables = study(labelled([{"game": "g", "player": "ana", "text": "hi"}]), engine())
    assert len(tables) == 3
    assert all(table.note.startswith("Not run: ") and not table.rows for table in tables)


def test_more_processes_give_the_same_tables():
    games = act_games(6, "few")
    assert by_title(games, jobs=2) == by_title(games)
