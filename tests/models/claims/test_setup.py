"""A game's `setup`, and the roles that deaths and reveals show."""

import json

import pytest
from support.talk import dies, events_of, last, play

from tellstream.models import Analyzer
from tellstream.schemas.roles import Trait, spelled, well_known

SETUP = {
    "Night Owl": {"team": "Town", "max": 1, "aliases": ["owl"], "investigates": True},
    "doc": 1,
    "werewolf": {"team": "other"},
    "witch": {"team": "wolf", "count": 2},
}


@pytest.mark.parametrize(
    ("text", "role"),
    [("im the night owl", "Night Owl"), ("owl here", "Night Owl"), ("I'm the doctor", "doc"), ("im cop", "cop")],
)
def test_a_claim_takes_the_name_in_the_setup(text, role):
    assert last(f"ana: {text}", setup=SETUP)["claimed_role"] == role


def test_the_setup_says_who_is_bad_and_who_investigates():
    assert last("ana: bo is the witch", setup=SETUP)["accused"] == ["bo"]
    assert last("ana: bo is the witch")["defended"] == ["bo"]
    assert last("ana: im the owl and bo is evil", setup=SETUP)["checks"] == [{"player": "bo", "team": "wolf"}]


def test_the_setup_lasts_through_a_restore():
    start, line = events_of("ana: owl here", setup=SETUP)
    first, second = Analyzer(), Analyzer()
    first.analyze(start)
    second.restore(first.save())
    assert second.analyze(line)["claimed_role"] == "Night Owl"


@pytest.mark.parametrize(
    ("start", "wolves"),
    [
        ({"setup": {"werewolf": 2, "Alpha Wolf": 1, "villager": 4}}, 3),
        ({"setup": SETUP}, 2),
        ({"setup": {"werewolf": 3}, "wolves": 1}, 1),
    ],
)
def test_the_setup_gives_the_number_of_wolves_unless_it_is_stated(start, wolves):
    assert sum(last(**start)["suspicion"].values()) == pytest.approx(wolves, abs=0.01)


@pytest.mark.parametrize(
    ("role", "team"),
    [
        ("Town 2-shot Cop", "village"),
        ("Mafia Roleblocker", "wolf"),
        ("vanilla townie", "village"),
        ("One-Shot Bulletproof Serial Killer", "other"),
        ("Morgana", "wolf"),
        ("Werewolf", "wolf"),
        ("lighthouse keeper", None),
    ],
)
def test_a_shown_role_gives_the_team(role, team):
    by_role, by_team = (last(dies("kai", **shown), wolves=2) for shown in ({"role": role}, {"team": team}))
    assert by_role.get("team") == team
    assert by_role["suspicion"] == by_team["suspicion"]


def test_the_setup_and_a_stated_team_override_what_is_known():
    assert last(dies("kai", role="Werewolf"), setup=SETUP)["team"] == "other"
    assert last(dies("kai", role="seer", team="wolf"))["team"] == "wolf"


def test_a_late_start_takes_the_claims_of_outsiders_off_the_table():
    first, start = {"game": "g", "player": "host", "text": "im the seer and kai is a wolf"}, events_of(wolves=2)[0]
    analyzer = Analyzer()
    analyzer.analyze({"game": "g", "player": "kai", "text": "hi"})
    analyzer.analyze(first)
    assert analyzer.analyze(start)["suspicion"]["kai"] < play(wolves=2)[0]["suspicion"]["kai"] + 0.1


@pytest.mark.parametrize(
    ("setup", "named"),
    [
        ({"night owl": 1}, ("night owl", "team")),
        ({"seer": {"team": "purple"}}, ("seer", "team", "village")),
        ({"seer": {"count": "two"}}, ("seer", "count")),
        ({"seer": -1}, ("seer", "count")),
        ({"seer": "one"}, ("seer", "count")),
        ({"seer": {"count": 3, "max": 1}}, ("seer", "count", "max")),
        ({"seer": {"max": 999}}, ("seer", "max")),
        ({"seer": {"aliases": "eye"}}, ("seer", "aliases")),
        ({"seer": {"aliases": ["eye"]}, "cop": {"aliases": ["Eye"]}}, ("cop", "aliases", "seer")),
        ({"?": {"team": "wolf"}}, ("?", "name")),
        (["seer"], ()),
    ],
)
def test_a_bad_setup_is_rejected_with_the_role_and_the_field(setup, named):
    reason = Analyzer().process(json.dumps(events_of(setup=setup)[0]).encode()).reason
    assert all(word in reason for word in ("setup", *named)), reason


def test_the_well_known_roles_are_well_formed():
    spellings = [spelling for role in well_known() for spelling in role.spellings]
    assert len(set(spellings)) == len(spellings)
    assert all(spelling == spelled(spelling) for spelling in spellings)
    assert {role.team for role in well_known()} == {"village", "wolf", "other"}
    assert {trait for role in well_known() for trait in role.traits} == set(Trait.__args__)
