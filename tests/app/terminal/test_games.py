"""What `replay` shows on a terminal."""

import re
from types import SimpleNamespace

import pytest
from support.pages import event, say
from support.simulated import as_bytes, werewolf_game

from tellstream.app.terminal.games import games_view
from tellstream.models import Analyzer
from tellstream.models.training.provenance import fingerprint, having_seen


@pytest.fixture
def shown(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")

    def shown(events, model=None):
        analyzer = Analyzer(model)
        predictions = list(map(analyzer.process, as_bytes(events)))
        with games_view(lambda: [predictions], lambda _: analyzer.model, transcript=True) as write:
            write(SimpleNamespace(events=predictions))
        return capsys.readouterr().out

    return shown


def test_lines_and_their_counts_belong_to_whoever_held_the_seat(shown):
    text = shown(
        [
            event("g", "game_start", players=["1", "2"], names={"1": "Ana", "2": "Bo"}),
            say("g", "first words", "1"),
            say("g", "second words", "1"),
            event("g", "vote", player="2", target="1"),
            event("g", "alias", player="1", name="Dee", substitute=True),
            say("g", "last words", "1"),
        ]
    )
    for expected in ("Ana: first words", "Bo -> Ana", "Dee takes the seat of Ana", "Dee: last words"):
        assert expected in text
    assert re.search(r"Ana +2 .* replaced", text)
    assert re.search(r"Dee +1 .*%", text)


def test_it_says_whether_the_model_was_trained_on_the_game_or_is_a_stranger_to_it(shown):
    game = werewolf_game("g")
    model = having_seen(
        Analyzer().model, {fingerprint(it["text"] for it in game if "text" in it and "channel" not in it)}
    )
    notes = [("trained on this game" in text, "stranger's guess" in text) for text in (shown(game), shown(game, model))]
    assert notes == [(False, True), (True, False)]


def test_a_summary_has_the_games_contradictions(shown):
    claims = [say("g", "i am the seer", player) for player in ("ana", "bo")]
    start = event("g", "game_start", players=["ana", "bo", "cy"], setup={"seer": 1, "werewolf": 1, "villager": 1})
    assert "ana and bo cannot both have told the truth" in shown([start, *claims])
