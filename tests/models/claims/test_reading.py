"""What is read in a single line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.talk import PLAYERS, dies, last, play

OUTPUTS = ("moves", "accused", "defended", "claimed_role", "retracted_role", "checks")
SEATS = [str(number) for number in range(1, 10)]


def read(*steps, **start):
    prediction = last(*steps, **start)
    return {name: prediction[name] for name in OUTPUTS if prediction.get(name)}


def results(*steps, **start):
    return {check["player"]: check["team"] for check in last(*steps, **start).get("checks", ())}


@pytest.mark.parametrize(
    ("text", "accused"),
    [
        ("i think its kai", ["kai"]),
        ("Kai is the werewolf.", ["kai"]),
        ("no way, bo is a wolf", ["bo"]),
        ("i'm not sure, but bo is sus", ["bo"]),
        ("dee is so sus", ["dee"]),
        ("@bo you're lying", ["bo"]),
        ("youre mafia kai", ["kai"]),
        ("bo, kai is a wolf", ["kai"]),
        ("bo's obviously scum", ["bo"]),
        ("i agree with bo, kai is mafia", ["kai"]),
        ("bo is right, its kai", ["kai"]),
        ("i dont trust kai", ["kai"]),
        ("i don't think kai is town", ["kai"]),
        ("kai and bo are the wolves", ["kai", "bo"]),
        ("kai, dee and bo are all evil", ["kai", "dee", "bo"]),
        ("its either bo or kai", ["bo", "kai"]),
        ("the wolf is dee", ["dee"]),
        ("kai is a wolf, right?", ["kai"]),
        ("look at eli. he is lying", ["eli"]),
        ("We talked about the weather for a while. " * 200 + "I think Kai is scum.", ["kai"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_accusation_names_its_targets(text, accused):
    assert read(f"ana: {text}") == {"moves": ["accusation"], "accused": accused}


@pytest.mark.parametrize(
    "text",
    [
        "i trust kai",
        "kai is not mafia",
        "kai isn't a wolf",
        "i dont think kai is a wolf",
        "no way kai is a wolf",
        "kai is probably town",
        "its not kai",
        "kai is telling the truth",
        "i can vouch for kai",
    ],
)
def test_a_defence_names_its_target_and_is_no_move(text):
    assert read(f"ana: {text}") == {"defended": ["kai"]}


def test_a_line_can_defend_one_player_and_accuse_another():
    for text in ("its not bo, its kai", "i trust bo and kai is a wolf", "bo is town but kai is scum"):
        assert read(f"ana: {text}") == {"moves": ["accusation"], "accused": ["kai"], "defended": ["bo"]}


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("im the cop", "cop"),
        ("I was the Troublemaker.", "troublemaker"),
        ("no, i am the seer", "seer"),
        ("doc here", "doctor"),
        ("im cop", "cop"),
        ("i am the village seer", "seer"),
        ("Claim: 1-shot Vig", "vigilante"),
        ("I'm the town jk", "jailkeeper"),
        ("my role is tavern keeper", "tavern keeper"),
        ("im not mafia, im just a villager", "villager"),
        ("I'm a vanilla townie.", "villager"),
        ("VT", "villager"),
        ("i'm town", "town"),
        ("im the seer, not kidding", "seer"),
        ("fine, i am the werewolf", "werewolf"),
        ("Ana the Lookout N1: bo", "lookout"),
    ],
)
def test_a_claim_names_its_role(text, role):
    assert read(f"ana: {text}") == {"moves": ["role_claim"], "claimed_role": role}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "thanks bo",
        "hi kai",
        "who is the wolf?",
        "im not mafia",
        "if i were the seer i'd check bo",
        "suppose I'm the doctor",
        "if kai is a wolf we lose",
        "i'm the seer jk",
        "kai is the wolf. just kidding",
        "im the doctor /s",
        "Dee voted for Bo",
        "bo said kai is a wolf",
        "according to bo, kai is a wolf",
        "i was the seer last game",
        "im the wolf lol",
        "lynch bo",
        "!vote bo",
        "> I am the seer\nI do not believe this claim",
        ">>> I am the seer\nand bo is a wolf",
        "[quote=dee]bo is scum [quote]im the cop[/quote] for sure[/quote] that is a bad read",
        '"i am the seer and bo is a wolf" is what came before',
    ],
)
def test_jokes_suppositions_quotes_and_narration_are_nothing(text):
    assert read(f"ana: {text}") == {}


@pytest.mark.parametrize(
    "text",
    [
        "is bo a wolf?",
        "why would i be the seer",
        "haha yeah im totally the wolf lol",
        "bo is a wolf if kai is not",
        "I'm town reading nobody",
        "im drunk",
        "bo is good at this",
        "i am the seer's target",
        "kai claims he is the doctor",
    ],
)
def test_near_misses_name_nobody_and_no_role(text):
    assert read(f"ana: {text}").keys() <= {"moves"}


def test_the_words_beside_a_quote_are_the_speakers_own():
    assert read("ana: > kai is town\nno, kai is a wolf") == {"moves": ["accusation"], "accused": ["kai"]}
    assert read("ana: >_< kai is a wolf")["accused"] == ["kai"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("n1 bo sus, n2 kai inno", {"bo": "wolf", "kai": "village"}),
        ("SheriffN1: bo (not sus)N2: kai - SUS", {"bo": "village", "kai": "wolf"}),
        ("im seer, i checked kai and he is not a wolf", {"kai": "village"}),
        ("im the seer and kai is a wolf, 100%", {"kai": "wolf"}),
        ("I investigated Dee last night. She's town.", {"dee": "village"}),
        ("I have a guilty on bo", {"bo": "wolf"}),
        ("I'm a mason with eli", {"eli": "village"}),
        ("kai is a wolf, i checked him", {"kai": "wolf"}),
        ("I checked bo and kai, both villagers", {"bo": "village", "kai": "village"}),
        ("im seer, bo wolf, kai clear", {"bo": "wolf", "kai": "village"}),
        ("kai is a wolf", {}),
        ("im the seer and i think kai is a wolf", {}),
        ("bo checked kai and he is a wolf", {}),
        ("if i checked kai and he is a wolf, would you vote?", {}),
        ("n1 bo no blood", {}),
        ("n1 bo inno/book", {}),
    ],
)
def test_checks_are_the_results_reported_as_ones_own(text, found):
    assert results(f"ana: {text}") == found


def test_a_claimed_investigator_can_report_later():
    assert results("ana: i am the seer", "bo: and?", "ana: kai is a wolf") == {"kai": "wolf"}
    assert results("ana: i am the doctor", "bo: and?", "ana: kai is a wolf") == {}


@pytest.mark.parametrize("text", ["i retract my claim", "ok i'm not the seer", "i lied about being seer", "jk"])
def test_a_claim_can_be_taken_back(text):
    assert read("ana: i am the seer", f"ana: {text}").get("retracted_role") == "seer"
    assert "retracted_role" not in read("bo: i am the seer", f"ana: {text}")


def test_you_is_whom_the_line_is_to_or_else_the_last_other_player_to_speak():
    before = ("kai: hi", "bo: it wasnt me", "host: two minutes left", "ana: hmm")
    assert last(*before, "ana: you are lying")["accused"] == ["bo"]
    assert last(*before, {"player": "ana", "text": "you are lying", "to": "kai"})["accused"] == ["kai"]


def test_what_is_said_of_the_dead_accuses_nobody():
    assert read(dies("bo"), "ana: bo was a werewolf").keys() <= {"moves"}
    assert results(dies("bo"), "ana: n1 bo guilty") == {"bo": "wolf"}


def test_he_is_the_last_player_named():
    assert last("bo: what about kai?", "ana: he is a werewolf")["accused"] == ["kai"]


def test_a_target_that_cannot_be_told_is_left_empty():
    prediction = last("ana: you are lying")
    assert (prediction["moves"], prediction["accused"]) == (["accusation"], [])


@pytest.mark.parametrize("mention", ["<@4400117>", "<@!4400117>", "<@4400117|luna>", "@4400117", "@luna"])
def test_a_mention_names_its_player_beside_display_names(mention):
    names = {"4400116": "Max", "4400117": "luna🌙", "4400118": "4400117x"}
    assert last(f"4400116: {mention} is the wolf", players=list(names), names=names)["accused"] == ["4400117"]


@pytest.mark.parametrize(
    ("text", "accused"),
    [
        ("7 sus", ["7"]),
        ("#7 is the wolf", ["7"]),
        ("i have 2 reasons to think 5 is the wolf", ["5"]),
        ("there are 2 wolves left", []),
        ("day 3 is sus", []),
        ("9:05 is suspicious", []),
    ],
)
def test_a_number_names_a_seat_unless_it_counts(text, accused):
    assert last(f"1: {text}", players=SEATS, names={"7": "Giles"}).get("accused", []) == accused


@pytest.mark.parametrize("text", ["!vote bo", ".vote bo", "/vote bo", "!lynch kai"])
def test_a_command_is_a_directive(text):
    assert last(f"ana: {text}")["act"] == "directive"


def test_other_kinds_of_game_have_no_moves():
    assert "moves" not in last("ana: kai is mafia", kind="chat")


def test_the_dead_and_outsiders_are_read_but_leave_no_trace():
    start, end = (dies("gus"), "bo: what about kai"), ("ana: he is lying and you are too", "dee: i am the seer")
    noise = ("gus: i am the seer and eli is a wolf", "host: im the seer, what about fay")
    with_noise, without = play(*start, *noise, *end), play(*start, *end)
    assert with_noise[3]["claimed_role"] == "seer"
    for name in (*OUTPUTS, "contradictions", "suspicion"):
        assert [each.get(name) for each in with_noise[-2:]] == [each.get(name) for each in without[-2:]]


WORDS = 'i im you he is not and , . ? > " \n [quote] [/quote] wolf cop seer lying its n1 checked inno jk if <@bo>'
TEXTS = st.lists(st.sampled_from([*PLAYERS, *WORDS.split(" ")])).map(" ".join)


@given(st.lists(st.tuples(st.sampled_from([*PLAYERS, "host", None]), TEXTS), min_size=1))
def test_targets_are_other_players_and_come_only_with_their_move(lines):
    prediction = last(*({"player": player, "text": text} for player, text in lines))
    named = prediction.get("accused", []) + prediction.get("defended", [])
    assert set(named) <= set(PLAYERS) - {lines[-1][0]}
    assert len(set(named)) == len(named)
    assert {check["player"] for check in prediction.get("checks", ())} <= set(named)
    assert ("accused" in prediction) == ("accusation" in prediction["moves"])
    assert "claimed_role" not in prediction or "role_claim" in prediction["moves"]
