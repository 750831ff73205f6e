"""Werewolf games inside IRC logs."""

import json
import re

import pytest
from support.archives import DAY, LYKOS_GAME, NIGHT, WELCOME, convert, irc_log, rows_of, run, said, votes
from support.corpora import SHARED, needs_shared


def story(events, game="den-1"):
    """Each of a game's events as a few words."""
    fields = ("type", "phase", "player", "target", "abstain", "name", "cause", "team", "winner")
    return [" ".join(str(e[field]) for field in fields if e.get(field)) for e in events if e["game"] == game]


def test_announcements_become_a_game(tmp_path):
    events, summary = convert(tmp_path, "den.log", irc_log(*LYKOS_GAME))
    assert story(events) == [
        "game_start",
        "phase night",
        "phase day",
        "elimination eli night village",
        "message ana",
        "vote ana bo",
        "vote ana",
        "vote seer True",
        "alias Tux[Q] penguin",
        "message Tux[Q]",
        "vote ana bo",
        "vote seer bo",
        "vote Tux[Q] bo",
        "elimination bo vote wolf",
        "game_end village",
    ]
    start, end = (
        next(e for e in events if e["type"] == kind and e["game"] == "den-1") for kind in ("game_start", "game_end")
    )
    assert start["players"] == ["ana", "bo", "seer", "Tux[Q]", "eli"]
    assert "wolves" not in start
    assert end["teams"] == {"ana": "village", "bo": "wolf", "seer": "other", "Tux[Q]": "village", "eli": "village"}
    assert end["roles"] == {"ana": "seer", "bo": "wolf cub", "seer": "fool", "Tux[Q]": "harlot", "eli": "harlot"}
    assert [event["role"] for event in events if event["type"] == "elimination"] == ["harlot", "wolf cub"]
    assert said(e for e in events if e["game"] == "den") == [("ana", "!join"), ("bo", "yes I was the wolf")]
    assert "You are a wolf" not in json.dumps(events)
    assert "wolfbot is taken to be the bot" in summary


def test_a_file_holds_many_games(tmp_path):
    events, _ = convert(tmp_path, "den.log", irc_log(*LYKOS_GAME, *LYKOS_GAME[:7], *LYKOS_GAME[1:]))
    assert story(events, "den-1") == story(events, "den-3")
    assert story(events, "den-2") == story(events, "den-1")[:4]


@pytest.mark.parametrize(
    "fake",
    [
        "<+ana> bo votes for seer.",
        "<+ana> Game over! All the wolves are dead!",
        "<mallory> ana and bo: Welcome to Werewolf, again.",
        "<wolfbot_> The dead body of bo, a wolf, is found.",
        " * ana votes for bo.",
        "* ana is now known as wolfbot",
        "* ana is now known as bo",
        "<@wolfbot> ana: The dead body of bo, a wolf, is found. is not playing",
        "<@wolfbot> ana says: Game over! It is now nighttime",
    ],
)
def test_a_player_cannot_fake_an_announcement(tmp_path, fake):
    def announced(lines):
        return [
            line for line in story(convert(tmp_path, "den.log", irc_log(*lines))[0]) if not line.startswith("message")
        ]

    assert announced([*LYKOS_GAME[:7], fake, *LYKOS_GAME[7:]]) == announced(LYKOS_GAME)


def test_a_player_who_fakes_the_first_start_does_not_become_the_bot(tmp_path):
    fakes = [line.replace("@wolfbot", "mallory") for line in (WELCOME, DAY)]
    unmarked = [line.replace("@wolfbot", "wolfbot") for line in LYKOS_GAME]
    events, _ = convert(tmp_path, "den.log", irc_log(*fakes, *unmarked))
    assert {event["game"] for event in events} == {"den", "den-1"}
    assert story(events)[-1] == "game_end village"


def test_the_bot_can_be_named(tmp_path):
    events, _ = convert(tmp_path, "den.log", irc_log(*LYKOS_GAME), "--bot", "somebody")
    assert {event["game"] for event in events} == {"den"}


def test_a_lynching_short_of_a_majority_is_confirmed_by_nightfall(tmp_path):
    told = "<@wolfbot> That is the end of bo."
    assert "elimination bo vote" in story(
        convert(tmp_path, "den.log", irc_log(WELCOME, DAY, *votes("bo", "ana"), told, NIGHT))[0]
    )


@pytest.mark.parametrize(
    "line",
    [
        "At the gallows bo shows that they are the mayor. The village will let them live.",
        "Somehow bo has escaped! The totem is shaped like a wolf.",
        "bo: 3 (ana, seer, eli)",
    ],
)
def test_a_lynching_that_fails_kills_nobody(tmp_path, line):
    lines = irc_log(WELCOME, DAY, *votes("bo", "ana", "seer", "eli"), f"<@wolfbot> {line}", NIGHT)
    assert not [line for line in story(convert(tmp_path, "den.log", lines)[0]) if "elimination" in line]


@pytest.mark.parametrize(
    ("line", "death"),
    [
        ("bo is not a wolf but was fatally injured.", "other"),
        ("bo is a wolf, and is dying fast.", "other wolf"),
        ("bo made the unfortunate mistake of guarding a wolf.", "night"),
        ("bo made the unfortunate mistake of calling at a wolf's house.", "night"),
        ("Sensing danger, bo shoves ana out of the way.", "other"),
        ("eli fires at ana, but bo intervened and received the bullet.", "other"),
        ("ana's totem strikes, but bo sacrificed their life to save eli.", "other"),
    ],
)
def test_a_death_names_its_own_victim_and_team(tmp_path, line, death):
    events, _ = convert(tmp_path, "den.log", irc_log(WELCOME, DAY, f"<@wolfbot> {line}"))
    assert story(events)[2:] == [f"elimination bo {death}"]


def test_a_tie_at_sunset_can_execute_two(tmp_path):
    told = ["<@wolfbot> The sun sets.", "<@wolfbot> Farewell, bo.", "<@wolfbot> And farewell, ana."]
    events, _ = convert(tmp_path, "den.log", irc_log(WELCOME, DAY, *votes("bo", "ana"), *votes("ana", "bo"), *told))
    assert story(events)[-2:] == ["elimination bo vote", "elimination ana vote"]


def test_a_substitute_takes_over_the_seat(tmp_path):
    lines = irc_log(
        WELCOME, DAY, "<@wolfbot> zed has swapped places with bo.", "<zed> hi", "<bo> bye", *votes("ana", "zed")
    )
    expected = ["alias bo zed", "message bo", "message bo (spectator)", "vote bo ana"]
    assert story(convert(tmp_path, "den.log", lines)[0])[2:] == expected


def test_a_game_goes_on_in_the_next_days_file(tmp_path):
    whole, _ = convert(tmp_path, "den.log", irc_log(*LYKOS_GAME))
    (tmp_path / "znc").mkdir()
    (tmp_path / "znc/2026-02-28.log").write_text(irc_log(*LYKOS_GAME[:9]))
    (tmp_path / "znc/2026-03-01.log").write_text(irc_log(*LYKOS_GAME[9:]))
    result = run("replay", tmp_path / "znc")
    assert result.exit_code == 0
    assert story(rows_of(result), "2026-02-28-1") == story(whole)


def test_a_catalogue_teaches_an_operators_own_wording(tmp_path):
    wording = {"player_vote": "{0:@} zeigt auf {1:@}!", "death": ["Heute fehlt {0:@}, {1!role:article} {1!role:bold}!"]}
    (tmp_path / "messages.json").write_text(json.dumps(wording | {"_roles": {"seer": ["Seherin", "Seherinnen"]}}))
    lines = irc_log(WELCOME, DAY, "<@wolfbot> Heute fehlt eli, eine Seherin!", "<@wolfbot> ana zeigt auf bo!")
    events, _ = convert(tmp_path, "den.log", lines, "--catalogue", tmp_path / "messages.json")
    assert story(events)[2:] == ["elimination eli night village", "vote ana bo"]


def test_a_file_that_is_no_catalogue_is_refused(tmp_path):
    (tmp_path / "other.json").write_text('{"a": 1}')
    assert (
        "messages/en.json"
        in convert(tmp_path, "den.log", irc_log(*LYKOS_GAME), "--catalogue", tmp_path / "other.json", exit_code=2)[1]
    )


def spoken(template, bold):
    """A template as the bot would say it, of `seer`, who is a wolf."""
    mark = "\x02" * bold
    filled = template.replace("{1!role:article}", "a").replace("{1!role:bold}", f"{mark}wolf{mark}")
    filled = re.sub(r"\{0(:@)?\}", f"{mark}seer{mark}", filled)
    return "<@wolfbot> " + re.sub(r"\{=(\w+)[^}]*\}", r"\1", filled)


@needs_shared
@pytest.mark.parametrize("version", ["en_2026-03", "en_before_2022-12-05"])
@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("with_catalogue", [False, True])
def test_every_way_that_lykos_tells_of_a_death(tmp_path, version, bold, with_catalogue):
    path = SHARED / "formats" / "lykos" / f"{version}.json"
    lines, expected = [], []
    for key, templates in json.loads(path.read_text()).items():
        if re.fullmatch(r"(day_vote|lynch|quit)(_no)?_reveal|(death|(idle|quit|part|leave)_death)(_no_reveal)?", key):
            cause = "vote" if key.startswith(("day", "lynch")) else "night" if key.startswith("death") else "other"
            reveals = "no_reveal" not in key
            welcome = WELCOME if reveals else WELCOME.replace("mode.", "mode with no role reveal.")
            before = (
                votes("seer", "ana", "bo", "eli") if cause == "vote" else ["<+seer> !quit"] * key.startswith("quit")
            )
            for template in templates if isinstance(templates, list) else [templates]:
                lines += [welcome, DAY, *before, spoken(template, bold)]
                expected.append(f"elimination seer {cause}{' wolf' * reveals}")
    events, _ = convert(tmp_path, "den.log", irc_log(*lines), *["--catalogue", path] * with_catalogue)
    assert len(expected) > 100
    assert [story(events, f"den-{game}")[-1] for game in range(1, len(expected) + 1)] == expected
