"""Many events at once give what they give one by one."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.simulated import as_bytes, interleave, werewolf_game

from tellstream.app.demo import GAMES
from tellstream.models import Analyzer, Model
from tellstream.models.analyzer.expiry import Expiry
from tellstream.models.claims.component import Claims
from tellstream.models.harm.policy import with_policy
from tellstream.schemas.codec import decode_all
from tellstream.schemas.events import Message
from tellstream.schemas.predictions import Rejection


def one_by_one(raws, analyzer=None):
    return list(map((analyzer or Analyzer()).process, raws))


def state(analyzer):
    return sorted(analyzer.save())


@given(strategies.games("a"), strategies.games("b"), st.integers(), st.data())
def test_any_batches_give_the_same_outcomes_and_state(first, second, seed, data):
    raws = as_bytes(interleave([first, second, werewolf_game("c", seed)], seed))
    for extra in (b"{", b'{"game": "a"}', *data.draw(st.lists(st.sampled_from(raws), max_size=4))):
        raws.insert(data.draw(st.integers(0, len(raws))), extra)
    cuts = sorted({0, len(raws), *data.draw(st.lists(st.integers(0, len(raws)), max_size=4))})
    batched, single = Analyzer(), Analyzer()
    outcomes = [outcome for start, end in pairwise(cuts) for outcome in batched.process_all(raws[start:end])]
    assert outcomes == one_by_one(raws, single)
    assert state(batched) == state(single)


@given(strategies.games(), st.data())
def test_a_game_expires_and_is_forgotten_within_a_batch(game, data):
    events, expiry = decode_all(as_bytes(game)), Expiry(ended=2, idle=5, marker=5)
    times = sorted(data.draw(st.lists(st.integers(0, 80), min_size=len(game), max_size=len(game))))
    batched, single = Analyzer(expiry=expiry), Analyzer(expiry=expiry)
    assert batched.apply_all(events, times) == list(map(single.apply, events, times))
    assert state(batched) == state(single)


def test_the_sample_games_in_one_batch():
    raws = interleave([file.read_bytes().splitlines() for file in sorted(GAMES.iterdir())])
    assert Analyzer().process_all(raws) == one_by_one(raws)


@pytest.mark.parametrize(
    "text", ["hi bo", "is it bo? " * 300, "> a quote\n" + "a," * 100_000, "\ufdfa" * 40_000], ids=len
)
def test_a_batch_of_more_events_or_text_than_the_kernels_hold_at_once(text):
    lines = [{"game": "g", "player": player, "text": text} for player in ("ana", "bo")]
    raws = as_bytes(lines * min(1500, 1 + 500_000 // len(text) // 4))
    assert Analyzer().process_all(raws) == one_by_one(raws)


def test_the_longest_prediction_is_whole():
    """Twice the limit of players have seats, since a late start makes outsiders of those who spoke before it."""
    early, listed = ([f"{side}{number:03}" + "\x01" * 200 for number in range(200)] for side in "ab")
    events = [{"player": player, "text": "hi"} for player in early] + [{"type": "game_start", "players": listed}]
    events += [{"type": "vote", "player": listed[0], "target": listed[1]}, {"type": "game_end"}]
    *_, vote, end = map(json.loads, Analyzer().process_all(as_bytes([{"game": "g", **event} for event in events])))
    assert list(vote["suspicion"]) == list(vote["voted_out"]) == list(end["personality"]) == listed


def test_an_event_that_was_never_decoded_is_still_held_to_a_size():
    outcome = Analyzer().apply(Message(game="g", player="ana", text="a" * (8 << 20)))
    assert isinstance(outcome, Rejection) and "256 KiB" in outcome.reason


def test_games_on_two_models_share_a_batch(tmp_path):
    (tmp_path / "policy.toml").write_text('[words]\nflag = ["lol"]\n')
    old, new = as_bytes(werewolf_game("old")), as_bytes(werewolf_game("new"))
    analyzer = Analyzer()
    first = analyzer.process(old[0])
    analyzer.model = with_policy(Model.shipped(), tmp_path / "policy.toml")
    mixed = interleave([old[1:], new])
    outcomes = dict(zip(mixed, analyzer.process_all(mixed), strict=True))
    assert [first, *map(outcomes.get, old[1:])] == one_by_one(old)
    assert list(map(outcomes.get, new)) == one_by_one(new, Analyzer(analyzer.model)) != one_by_one(new)


def test_a_model_that_fails_costs_only_its_own_part_of_one_prediction(monkeypatch):
    texts = ("hi all", "i am the seer", "who is it?")
    raws = as_bytes([{"game": "g", "player": "ana", "text": text} for text in texts])
    monkeypatch.setattr(Claims, "_hear", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Analyzer().process_all(raws)
    failed = []
    rows = list(map(json.loads, Analyzer(on_failure=lambda event, _: failed.append(event.text)).process_all(raws)))
    assert failed == ["i am the seer"]
    assert [(row["n"], row["act"], "claimed_role" in row) for row in rows] == [
        (0, "greeting", False),
        (1, "assertion", False),
        (2, "question", False),
    ]
