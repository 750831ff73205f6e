"""Floods and repeats."""

import pytest
from support.harm import flags, play

from tellstream.models import Analyzer

NOON = 1_800_000_000


def spam(lines, pause=None, player="ana", first=NOON + 1, **start):
    times = [{} if pause is None else {"ts": first + place * pause} for place in range(len(lines))]
    events = [{"player": player, "text": text} | time for text, time in zip(lines, times, strict=True)]
    return ["spam" in row.get("flags", ()) for row in play(events, **start)]


@pytest.mark.parametrize("player", ["ana", "spectator"])
@pytest.mark.parametrize("pause", [None, 10])
def test_the_fourth_copy_is_spam_however_it_is_dressed(player, pause):
    lines = ["join my clan", "JOIN MY CLAN!!", "anyone?", "j0in my clan", "join my clan...", "sorry"]
    assert spam(lines, pause, player, players=["ana", "bo"]) == [False, False, False, False, True, False]


def test_the_same_words_from_others_or_much_later_are_not():
    assert not any(spam(["bump"] * 8, pause=3600))
    assert not any("flags" in row for row in play([{"player": player, "text": "gg"} for player in "abcdefgh"]))


def test_a_flood_is_spam_until_it_slows():
    lines = [f"point number {number}" for number in range(12)]
    assert spam(lines, pause=0.25) == [False] * 6 + [True] * 6
    assert not any(spam(lines, pause=3))


def test_a_log_that_gives_only_minutes_shows_no_flood():
    assert not any(spam([f"point number {number}" for number in range(12)], pause=0, first=NOON))


def test_one_line_can_be_a_flood():
    assert flags("vote for me " * 15) == ["spam"]
    assert flags("no no no no no") == []


def test_edits_and_private_lines_count_for_nothing():
    line = {"player": "ana", "text": "over here"}
    noise = [line | {"type": "edit", "of_seq": 1}, line | {"channel": "den"}] * 4
    assert not any("flags" in row for row in play([line | {"seq": 1}, *noise, line], moderated=["den"]))


def test_spectators_are_remembered_over_a_restart_but_only_so_many():
    analyzer, sizes = Analyzer(), []
    analyzer.analyze({"game": "g", "type": "game_start", "players": ["ana"]})
    for number in range(100):
        for player in (f"viewer{number}", "pest"):
            saved, analyzer = analyzer.save(), Analyzer()
            analyzer.restore(saved)
            row = analyzer.analyze({"game": "g", "player": player, "text": "hello"})
            assert ("flags" in row) == (player == "pest" and number >= 3)
        sizes.append(len(saved[-1].data))
    assert sizes[-1] <= sizes[50] + 16
