"""A contradiction comes with the event that exposes it, and cites those that prove it."""

import pytest
from support.talk import dies, play

SEER, OTHER_SEER = "ana: i am the seer", "bo: no, i am the seer"
GUILTY = "ana: i checked kai and he is a wolf"


def exposed(*steps, **start):
    return [
        (prediction["n"], each["kind"], each["players"], each["because"])
        for prediction in play(*steps, **start)
        for each in prediction.get("contradictions", ())
    ]


@pytest.mark.parametrize(
    ("steps", "found"),
    [
        ([SEER, "kai: hm", OTHER_SEER, OTHER_SEER], [(3, "counter_claim", ["ana", "bo"], [1, 3])]),
        ([SEER, dies("kai", role="Town Seer")], [(2, "role_taken", ["ana"], [1, 2])]),
        ([dies("kai", role="seer"), "bo: hi", SEER], [(3, "role_taken", ["ana"], [1, 3])]),
        ([GUILTY, dies("kai", team="village")], [(2, "false_check", ["ana"], [1, 2])]),
        (["ana: n1 kai inno", dies("kai", role="Mafia Goon")], [(2, "false_check", ["ana"], [1, 2])]),
        ([{"type": "reveal", "player": "kai", "role": "mayor"}, GUILTY], [(2, "false_check", ["ana"], [1, 2])]),
        ([GUILTY, "bo: n1 kai inno"], [(2, "false_check", ["ana", "bo"], [1, 2])]),
        (["kai: im town", GUILTY], [(2, "false_check", ["ana", "kai"], [1, 2])]),
        (["ana: im the jailor", "bo: im jailor"], [(2, "counter_claim", ["ana", "bo"], [1, 2])]),
        ([GUILTY, "kai: im the doctor"], [(2, "false_check", ["ana", "kai"], [1, 2])]),
        ([SEER, "bo: hi", "ana: i'm the doctor"], [(3, "changed_claim", ["ana"], [1, 3])]),
        (["ana: im just a villager", SEER], [(2, "changed_claim", ["ana"], [1, 2])]),
        ([GUILTY, "ana: n1 kai inno"], [(2, "changed_claim", ["ana"], [1, 2])]),
    ],
)
def test_each_kind(steps, found):
    assert exposed(*steps) == found


@pytest.mark.parametrize(
    "steps",
    [
        [SEER, SEER, "ana: im town", dies("ana", role="seer")],
        ["ana: im a villager", "bo: im a villager"],
        [SEER, "ana: i retract my claim", OTHER_SEER],
        [SEER, dies("ana", team="wolf"), OTHER_SEER],
        [SEER, "bo: > i am the seer\nprove it"],
        [SEER, "host: i am the seer"],
        [SEER, {"type": "game_end"}, OTHER_SEER],
        [SEER, {"player": "bo", "text": "i am the seer", "channel": "wolves"}],
        ["ana: im an odd-night cop", "bo: im an even-night cop"],
        [dies("kai", role="Town Neighborizer"), "ana: im the cop", "bo: im the cop"],
        ["ana: im a miller", "ana: im also a vig"],
        [GUILTY, dies("kai", team="wolf")],
        [GUILTY, dies("kai", role="Town Miller")],
        ["ana: n1 kai inno", dies("kai", role="Mafia Godfather")],
    ],
)
def test_what_can_all_be_true_is_none(steps):
    assert exposed(*steps) == []


def test_the_setup_says_how_many_can_have_a_role():
    claims = (SEER, OTHER_SEER, "kai: seer here")
    assert exposed(*claims, setup={"seer": 2}) == [(3, "counter_claim", ["ana", "bo", "kai"], [1, 2, 3])]
    assert exposed(*claims, setup={"seer": {"team": "village"}}) == []
    assert exposed(SEER, setup={"seer": 0}) == [(1, "role_taken", ["ana"], [0, 1])]
