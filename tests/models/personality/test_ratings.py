"""What ratings mean, and the two action features."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.components import engine
from support.simulated import as_bytes

from tellstream.models.personality.actions import action_features
from tellstream.models.personality.ratings import TRAITS, WEAK, buckets, targets
from tellstream.streams.corpora import histories


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["????", "asdf", ""], {}),
        ("police", {}),
        ("polite", {"kind": WEAK, "good": WEAK}),
        (["Nice", "nice"], {"kind": WEAK, "good": WEAK}),
        (["polite", "nice"], {"kind": 1, "good": 1}),
        (["polite", "freindly"], {"kind": 1, "good": 1}),
        ("rude, polite, crazy", {"rude": 1, "bad": 1, "crazy": 1}),
        ("HORRIBLE!!", {"rude": 1, "bad": 1}),
        ("sooo ruuuude", {"rude": 1, "bad": 1}),
        (["quick", "fun"], {"fast": 1, "funny": 1}),
        ("not funny but efficient", {"fast": 1}),
        ("wasn't very nice", {"bad": 1}),
        ("kind of slow", {}),
    ],
)
def test_buckets(tags, expected):
    assert buckets(tags) == expected


@given(st.text() | st.lists(st.text()))
def test_any_text_gives_known_buckets(tags):
    assert buckets(tags).keys() <= {"good", "bad", *TRAITS}
    assert all(0 < weight <= 1 for _, weight in targets(tags).values())


def test_tags_teach_only_what_they_show():
    assert targets("asdf") == targets([]) == {}
    assert targets("bad") == {"good": (False, 1)}
    assert targets("polite") == {"good": (True, WEAK), "kind": (True, WEAK)}
    taught = targets("funny, slow")
    assert "good" not in taught
    assert (taught["funny"], taught["fast"], taught["crazy"]) == ((True, 1), (False, 1), (False, 0.5))


def features(script, **start):
    events = [{"type": "game_start", "kind": "restaurant", "players": ["w", "c"], **start}]
    for step in script:
        player, verb, rest = step.split(" ", 2)
        deed = {"text": rest} if verb == "says" else {"type": "action", "action": verb, "object": rest}
        events.append({"player": player, **deed})
    found = action_features(histories(as_bytes({"game": "g", **event} for event in events), pytest.fail)["g"], engine())
    return found["w"].service, found["c"].off_menu


MENU = ["Cherry Pie", "Soup du Jour", "French fries", "Table wine"]


@pytest.mark.parametrize("start", [{}, {"menu": MENU}, {"menu": MENU, "parts": {"w": "Waitress", "c": "customer"}}])
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (["c says Two soups, please.", "w PUTDOWN SOUP_DU_JOUR", "c EAT soup"], (1, 0)),
        (["c says fries!", "w put_down FrenchFries", "c eat french fries 2"], (1, 0)),
        (["w says Some pie?", "c says yes please", "w GIVE slice of pie", "c EAT pie", "c EAT pie"], (1, 0)),
        (["c says wine", "w PUTDOWN table wine", "c DRINK table wine"], (1, 0)),
        (["c says soup", "w PUTDOWN soup"], (-1, 0)),
        (["c says soup", "w PUTDOWN pie", "c EAT pie"], (0, 0)),
        (["c says soup", "w PUTDOWN soup", "w EAT soup"], (-1, 0)),
        (["w PUTDOWN bill", "w PUTDOWN menu"], (0, 0)),
        (["c EAT Flowers", "c EAT trash", "c EAT table"], (0, -3)),
    ],
)
def test_action_features(script, expected, start):
    assert features(script, **start) == expected


def test_a_menu_decides_what_may_be_eaten():
    assert features(["c EAT apple pie"], menu=MENU) == (0, -1)
    assert features(["c EAT apple pie"]) == (0, 0)
    assert features(["c EAT flowers"], menu=["Flowers"]) == (0, 0)
