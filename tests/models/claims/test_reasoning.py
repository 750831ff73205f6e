"""What claims and checks do to suspicion, with the shipped weights."""

import msgspec
import pytest
from support.talk import PLAYERS, dies, events_of, last, play

from tellstream.models import Analyzer

DAY, NIGHT = ({"type": "phase", "phase": phase} for phase in ("day", "night"))


def plain(size, wolves, with_setup):
    players = [*PLAYERS, "hal", "ivy", "jo", "lev", "max"][:size]
    setup = {"seer": 1, "doctor": 1, "werewolf": wolves, "villager": size - wolves - 2}
    return {"players": players, **({"setup": setup} if with_setup else {"wolves": wolves})}


plain_games = pytest.mark.parametrize(
    "start",
    [plain(*size, with_setup) for size in ((7, 1), (7, 2), (9, 2), (12, 1), (12, 3)) for with_setup in (False, True)],
    ids=lambda start: f"{len(start['players'])}-{start.get('wolves', 'setup')}",
)


def votes(target, *voters):
    return [{"type": "vote", "player": voter, "target": target} for voter in voters]


def assert_top(suspicion, player, at_least):
    assert max(suspicion, key=suspicion.get) == player
    assert suspicion[player] >= at_least


@plain_games
@pytest.mark.parametrize(
    "talk",
    [
        ["bo: I'm the seer and kai is a wolf"],
        ["bo: seer here", "dee: go on", "bo: i checked kai last night, he's a werewolf", "kai: that is not true"],
    ],
)
def test_a_seer_whose_wolf_was_a_villager_is_the_top_suspect(start, talk):
    steps = (DAY, *talk, *votes("kai", "bo", "dee", "eli", "fay"), dies("kai", team="village"), NIGHT, DAY)
    for prediction in play(*steps, **start)[-3:]:
        assert_top(prediction["suspicion"], "bo", 0.6)


@plain_games
@pytest.mark.parametrize("role", ["seer", "doctor"])
@pytest.mark.parametrize("first", ["ana", "bo"])
def test_the_survivor_of_two_claimants_is_suspect_once_the_other_is_shown_to_have_had_the_role(start, role, first):
    second = "bo" if first == "ana" else "ana"
    talk = (f"{first}: i am the {role}", f"{second}: no, I'm the real {role}")
    opening, *_, contested, shown = play(DAY, *talk, dies("ana", role=role.title()), **start)
    assert all(contested["suspicion"][player] > opening["suspicion"][player] for player in ("ana", "bo"))
    assert_top(shown["suspicion"], "bo", 0.7)


@plain_games
def test_a_shown_seers_results_are_believed(start):
    death = (NIGHT, dies("ana", "night", role="seer"), DAY)
    assert_top(last(DAY, "ana: im the seer, i checked bo and he is a wolf", *death, **start)["suspicion"], "bo", 0.7)
    cleared = last(DAY, "ana: im seer, i checked kai and he is not a wolf", *death, **start)["suspicion"]
    assert min(cleared, key=cleared.get) == "kai"
    assert cleared["kai"] < 0.08


@pytest.mark.parametrize("text", ["kai is a wolf", "im the seer and kai is a wolf", "n1 kai sus", "i trust kai"])
def test_a_flood_counts_for_no_more_than_saying_it_twice(text):
    boards = [each["suspicion"] for each in play(DAY, *[f"bo: {text}"] * 40, wolves=2)]
    assert abs(boards[-1]["kai"] - boards[1]["kai"]) <= abs(boards[3]["kai"] - boards[1]["kai"]) + 0.01


def test_the_results_of_a_shown_wolf_do_not_condemn():
    start, *_, shown = play("bo: im the seer and kai is a wolf", dies("bo", role="werewolf"), wolves=2)
    assert shown["suspicion"]["kai"] < start["suspicion"]["kai"]


def test_a_retraction_takes_back_the_results():
    start, claimed, retracted = play("bo: im the seer and kai is a wolf", "bo: i retract my claim", wolves=2)
    assert claimed["suspicion"]["kai"] > start["suspicion"]["kai"] + 0.2
    assert retracted["suspicion"]["kai"] < start["suspicion"]["kai"] + 0.1


def test_a_wrong_result_counts_for_less_where_there_is_a_framer():
    def after_a_wrong_result(wolf):
        setup = {"cop": 1, wolf: 2, "villager": 4}
        return last("bo: im the cop, guilty on kai", dies("kai", team="town"), setup=setup)["suspicion"]["bo"]

    assert after_a_wrong_result("framer") < after_a_wrong_result("mafia") - 0.2


def test_a_substitute_inherits_the_seats_claim():
    substitute = {"type": "alias", "player": "bo", "name": "Bea", "substitute": True}
    shown = last("bo: im the seer and kai is a wolf", substitute, dies("kai", team="village"), wolves=1)
    assert shown["contradictions"][0]["players"] == ["bo"]


def test_state_stays_bounded_whatever_is_claimed():
    players = [f"p{number}x" for number in range(60)]
    roles = ("seer", "doctor", "cop", "villager", "mason")
    lines = [f"p{turn % 3}x: im the {roles[turn // 90 % 5]}. n1 {players[turn // 3 % 60]} sus" for turn in range(1800)]
    analyzer, sizes = Analyzer(), []
    for event in events_of(*lines, players=players):
        assert 0 <= min(analyzer.analyze(event)["suspicion"].values()) <= 1
        sizes.append(len(msgspec.msgpack.encode(analyzer.games["g"].table.notes["claims"])))
    assert max(sizes) < 3 * 200
