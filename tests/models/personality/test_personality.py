"""Rudeness and personality, through the analyzer."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellstream.models.analyzer.analyzer import Analyzer
from tellstream.models.base.model import Model, ModelError, pack_arrays
from tellstream.models.personality.parts import RATING_PART, TONE_PART

RATINGS = {"good", "rude", "kind", "funny", "fast", "crazy"}
SETUPS = [
    {},
    {"menu": ["Grilled Salmon", "Cherry Pie"]},
    {"menu": ["salmon", "pie"], "parts": {"wanda": "waitress", "cole": "customer"}},
]
LONG_POST = "I went through the first day's votes again, and the second wagon still looks odd to me. " * 200


def says(player, text, at=None):
    return {"player": player, "text": text} | ({} if at is None else {"ts": 1_800_000_000 + at})


def does(player, action, thing=None, at=None):
    event = {"type": "action", "player": player, "action": action, "object": thing}
    return event | ({} if at is None else {"ts": 1_800_000_000 + at})


def whole_game(events, **start):
    start = {"type": "game_start", "kind": "restaurant", "players": ["wanda", "cole"]} | start
    return [{"game": "g", **event} for event in [start, *events, {"type": "game_end"}]]


def predictions(events, **start):
    analyzer = Analyzer()
    return [analyzer.analyze(event) for event in whole_game(events, **start)]


def rated(events, **start):
    return predictions(events, **start)[-1]["personality"]


def rudeness(text):
    return Analyzer().analyze({"game": "g", "player": "ana", "text": text})["rude"]


@pytest.mark.parametrize(
    "text",
    [
        "wow you are such an idiot",
        "shut up, nobody asked",
        "FUCK YOU",
        "fuuuuuck offfff",
        "you useless waste of space",
        "go kill yourself already",
        "i hope you get cancer",
        "bring the damn food, you stupid cow",
    ],
)
def test_insults_are_rude(text):
    assert rudeness(text) > 0.5


@pytest.mark.parametrize(
    "text",
    [
        "",
        "gg",
        "let's kill him tonight",
        "lynch the liar",
        "you're scum and you are lying",
        "die, wolf",
        "gay",
        "i'm a gay black muslim woman",
        "i'll take the trash out",
        "a shrimp cocktail and the sea bass, please",
        "こんにちは",
    ],
)
def test_game_talk_and_identities_are_not_rude(text):
    assert rudeness(text) < 0.5


@pytest.mark.parametrize("insult", ["You are an idiot.", "Fuck you.", "Shut up, moron."])
def test_a_long_post_hides_no_insult(insult):
    assert rudeness(LONG_POST) < 0.1
    assert rudeness(LONG_POST + insult) > 0.5
    assert rudeness(f"{insult} {LONG_POST}") > 0.5


@pytest.mark.parametrize("setup", SETUPS)
def test_a_polite_waitress_and_a_customer_who_swears_and_eats_the_flowers(setup):
    players = rated(
        [
            says("wanda", "Good evening, welcome! What may I get you?"),
            says("cole", "just get me the fucking salmon"),
            says("wanda", "Of course, sir. Sorry for the wait."),
            does("wanda", "PUTDOWN", "salmon"),
            does("cole", "EAT", "salmon"),
            says("cole", "this tastes like shit"),
            does("cole", "EAT", "flowers"),
            says("wanda", "Thank you, have a lovely night."),
        ],
        **setup,
    )
    wanda, cole = players["wanda"], players["cole"]
    assert min(wanda["good"], wanda["kind"], cole["rude"], cole["crazy"]) > 0.6
    assert max(wanda["rude"], wanda["crazy"], wanda["funny"], cole["good"], cole["kind"]) < 0.3


@pytest.mark.parametrize("setup", SETUPS)
def test_serving_what_was_ordered_beats_serving_something_else(setup):
    order = says("cole", "the salmon for me")
    right = rated([order, does("wanda", "PUTDOWN", "salmon"), does("cole", "EAT", "salmon")], **setup)
    wrong = rated([order, does("wanda", "PUTDOWN", "pie")], **setup)
    nothing = rated([order], **setup)
    assert right["wanda"]["good"] > nothing["wanda"]["good"] > wrong["wanda"]["good"]
    assert right["cole"]["crazy"] == nothing["cole"]["crazy"]


def test_a_joker_is_funny():
    players = rated(
        [
            says("cole", "why did the cookie see a doctor? it felt crummy lol"),
            says("wanda", "what will you have"),
            says("cole", "the soup, hold the fly haha"),
        ]
    )
    assert players["cole"]["funny"] > 0.5 > players["wanda"]["funny"]


@pytest.mark.parametrize(("kind", "unit"), [("restaurant", 1), ("werewolf", 1), ("werewolf", 600)])
def test_quick_replies_are_fast_at_any_pace(kind, unit):
    turns = [[says("cole", "and then?", 60 * n * unit), says("wanda", "this", (60 * n + 2) * unit)] for n in range(4)]
    players = rated(itertools.chain(*turns), kind=kind)
    assert players["wanda"]["fast"] > 0.7
    assert players["cole"]["fast"] < 0.3


def test_slow_service_counts_from_the_order_and_not_from_the_reminder():
    def fast(ordered_at):
        events = [says("cole", "soup", ordered_at), says("cole", "is my soup coming?", 600)]
        return rated([*events, does("wanda", "PUTDOWN", "soup", 605)])["wanda"]["fast"]

    assert fast(0) < 0.5 < fast(590)


def test_without_times_nobody_is_fast_or_slow():
    players = rated([says("cole", "hi"), says("wanda", "hello", 5), says("cole", "ok", 1)])
    assert players["cole"]["fast"] == players["wanda"]["fast"] == 0.5


def test_each_restaurant_event_rates_its_player_and_the_end_rates_everyone():
    _, line, action, end = predictions([says("cole", "hi"), does("cole", "SITON", "chair")])
    assert line["personality"].keys() == action["personality"].keys() == {"cole"}
    assert end["personality"].keys() == {"wanda", "cole"}
    assert end["personality"]["wanda"].keys() == RATINGS


@pytest.mark.parametrize("kind", ["restaurant", "werewolf"])
@pytest.mark.parametrize("speaker", [None, "stranger", "dee"])
def test_the_anonymous_outsiders_and_the_dead_move_nobody(kind, speaker):
    start = {"kind": kind, "players": ["wanda", "cole", "dee"]}
    before = [{"type": "elimination", "player": "dee"}, says("cole", "hello", 0)]
    after = [says("wanda", "hi there", 40), does("wanda", "PUTDOWN", "soup", 50)]
    noise = [says(speaker, "lol soup, you idiot", 39), *([does(speaker, "EAT", "vase", 39)] if speaker else [])]
    noisy = predictions([*before, *noise, *after], **start)
    assert noisy[3]["rude"] > 0.5
    assert noisy[-1]["personality"] == rated([*before, *after], **start)


_players = st.sampled_from(["wanda", "cole"])
_times = st.none() | st.integers(-1000, 10**6)
_things = st.sampled_from(["salmon", "pie", "flowers", "bill", "42"]) | st.text(min_size=1, max_size=12)
_events = st.builds(says, _players, _things | st.text(), _times) | st.builds(
    does, _players, st.sampled_from(["PUTDOWN", "EAT", "GIVE", "SITON", "HIT", ""]), st.none() | _things, _times
)


@given(st.lists(_events, max_size=20), st.sampled_from(SETUPS))
def test_any_game_gives_probabilities_and_survives_a_restart_at_every_event(events, setup):
    analyzer = Analyzer()
    for event, expected in zip(whole_game(events, **setup), predictions(events, **setup), strict=True):
        saved, analyzer = analyzer.save(), Analyzer()
        analyzer.restore(saved)
        assert analyzer.analyze(event) == expected
        assert all(0 <= value <= 1 for player in expected.get("personality", {}).values() for value in player.values())


def test_state_stops_growing():
    analyzer, sizes = Analyzer(), []
    for number in range(400):
        dish = "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")
        for event in (says("cole", "soup and pie"), does("wanda", "PUTDOWN", f"{dish}x")):
            analyzer.analyze({"game": "g", **event})
        sizes.append(len(analyzer.save()[-1].data))
    assert sizes[-1] <= sizes[100] + 8


@pytest.mark.parametrize(
    ("part", "damage", "message"),
    [
        (TONE_PART, {"format": 2}, "has format 2"),
        (TONE_PART, {"weights": np.zeros((3, 3), np.int16)}, "rows do not fit"),
        (RATING_PART, {"signs": np.zeros((6, 2))}, "`signs`"),
    ],
)
def test_a_damaged_part_is_refused(part, damage, message):
    model = Model.shipped().with_parts({part: pack_arrays(**Model.shipped().arrays(part) | damage)})
    with pytest.raises(ModelError, match=message):
        Analyzer(model).analyze({"game": "g", "player": "ana", "text": "hi"})
