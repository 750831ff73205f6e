"""What is private stays private: across reused ids, edits and moderated channels."""

import json

import pytest

from tellstream.models import Analyzer, Expiry
from tellstream.schemas.predictions import Rejection, Repeat

START = {"type": "game_start", "players": ["ana", "bo", "kai"], "wolves": 1, "public": ["town"]}
END = {"type": "game_end"}
SECRET = {"player": "bo", "text": "we eat kai tonight", "channel": "town"}


def play(*events, expiry=None):
    """Through a save and a restore after every event, since a refused start must be remembered too."""
    log, outcomes = [], []
    for event in events:
        analyzer = Analyzer(expiry=expiry)
        analyzer.restore(log)
        outcome = analyzer.process(json.dumps({"game": "g", **event}).encode(), event.get("at", 0))
        outcomes.append(json.loads(outcome) if isinstance(outcome, bytes) else outcome)
        log += analyzer.changes()
    return outcomes


@pytest.mark.parametrize(
    "evidence",
    [
        [END, START],
        [END, {**START, "ts": "never"}],
        [END, {"seq": 0, "player": "ana", "text": "a new game with no start"}],
        [{**START, "players": ["ana", "zed"]}],
        [{**START, "seq": 0, "kind": "chat"}],
    ],
)
def test_once_reuse_is_evident_the_rest_is_rejected(evidence):
    *_, refused, secret, vote, label = play(
        {**START, "seq": 0},
        *evidence,
        SECRET,
        {"type": "vote", "player": "ana", "target": "bo", "seq": 99},
        {"type": "label", "of": 0, "act": "other"},
    )
    assert all("being reused" in outcome.reason for outcome in (refused, secret, vote))
    assert (vote.game, vote.type, vote.seq) == ("g", "vote", 99)
    assert label["type"] == "label"


def test_a_true_retry_is_still_a_repeat_in_a_reused_game():
    assert play({**START, "seq": 0}, END, START, {**START, "seq": 0})[-1] == Repeat("g", 0)


def test_one_clashing_seq_does_not_end_a_running_game():
    *_, clash, later = play({**START, "seq": 0}, {**SECRET, "seq": 0}, SECRET)
    assert isinstance(clash, Rejection) and later["type"] == "message"


@pytest.mark.parametrize("second", [{"public": []}, {"public": None}, {"public": ["den"]}, {"public": [], "seq": 0}])
def test_a_channel_is_public_only_while_every_start_says_so(second):
    *_, town, den = play({**START, "seq": 0}, START | second, START, SECRET, {**SECRET, "channel": "den"})
    assert (town["type"], den["type"]) == ("private", "private")


def test_a_private_start_after_the_end_closes_the_old_channels():
    assert play(START, END, {**START, "channel": "lobby", "public": []}, SECRET)[-1]["type"] == "private"


def test_an_expired_id_says_that_it_cannot_be_reused():
    *_, start, secret = play(START, END, START | {"at": 50}, SECRET | {"at": 51}, expiry=Expiry(ended=10))
    assert all("expired" in outcome.reason and "reused" in outcome.reason for outcome in (start, secret))


@pytest.mark.parametrize(
    ("channel", "edited_on", "of_seq", "shown"),
    [("town", None, 1, True), ("town", "den", 1, True), ("den", "town", 1, False), ("den", None, 1, False)]
    + [("town", "town", missing, False) for missing in (0, 7)],
)
def test_an_edit_is_as_private_as_its_message(channel, edited_on, of_seq, shown):
    edit = {"type": "edit", "of_seq": of_seq, "player": "bo", "text": "thanks", "channel": edited_on}
    *_, first, second = play({**START, "seq": 0}, {**SECRET, "seq": 1, "channel": channel}, edit | {"seq": 2}, edit)
    assert ("text" in first, "act" in second) == (shown, shown)


def test_an_edit_moves_nothing():
    line, edit = {"player": "bo", "text": "hi", "seq": 1}, {"type": "edit", "of_seq": 1, "text": "kai is a wolf?"}
    later = [{"player": "kai", "text": "no"}, END]
    plain, edited = play(line, *later), play(line, edit | {"player": "bo"}, edit | {"player": "zed"}, *later)
    assert edited[1]["suspicion"] == plain[0]["suspicion"] and "moves" not in edited[1]
    assert [row | {"n": 0} for row in edited[3:]] == [row | {"n": 0} for row in plain[1:]]


def test_deleting_a_private_message_shows_nothing():
    lines = [{**SECRET, "seq": 1}, {**SECRET, "seq": 2, "channel": "den"}]
    *_, public, private = play(START, *lines, {"type": "delete", "of_seq": 1}, {"type": "delete", "of_seq": 2})
    assert (public["type"], public["of_seq"], private["type"]) == ("delete", 1, "private")
