"""The traps of the formats that are read a line at a time."""

import pytest
from support.archives import DISCORD_HEADING, LYKOS_GAME, convert, irc_log, said


def test_whatsapp_keeps_only_what_people_wrote(tmp_path):
    iphone = """[14/03/2026, 21:00:00] Den: \u200eDie Nachrichten sind verschlüsselt.
[14/03/2026, 21:05:01] ~\u202fAna Paz: so far
Bo: wolf
\u200e[14/03/2026, 21:05:09] Bo: \u200eBild weggelassen
[14/03/2026, 21:05:20] \u202a+1 555 0100\u202c: hm \u200e<Diese Nachricht wurde bearbeitet.>
"""
    assert said(convert(tmp_path, "_chat.txt", iphone)[0]) == [("Ana Paz", "so far\nBo: wolf"), ("+1 555 0100", "hm")]
    android = """14/03/2026, 21:00 - Ana changed the group name to "Den: round two"
14/03/2026, 21:01 - Bo: <Media omitted>
14/03/2026, 21:02 - Bo: IMG-1.jpg (file attached)
look here
14/03/2026, 21:03 - Cy: This message was deleted
14/03/2026, 21:04 - Cy: no: never <This message was edited>
"""
    assert said(convert(tmp_path, "den.txt", android)[0]) == [("Bo", "look here"), ("Cy", "no: never")]


@pytest.mark.parametrize(
    "line",
    [
        *("14/03/2026 9:05 da noite - Ana: hi", "2026/3/14 下午9:05 - Ana: hi", "2026. 3. 14. 오후 9:05 - Ana: hi"),
        *("[14.3.2026 klo 21.05.00] Ana: hi", "14.3.26 21.05 Ana: hi", "21.05 <Ana> hi", "mrt. 14 21:05:00 <Ana>\thi"),
    ],
)
def test_a_logs_stamps_in_other_languages(tmp_path, line):
    event = convert(tmp_path, "2026-03-14.txt", f"{line}\n" * 2)[0][-1]
    assert (event["ts"], event["player"], event["text"]) == ("2026-03-14T21:05:00Z", "Ana", "hi")


@pytest.mark.parametrize("newest_first", [False, True])
def test_discords_text_export(tmp_path, newest_first):
    blocks = [
        "[14.03.2026 21.05] ana (pinned)\nfirst\n\nbo: wolf\n\n{Attachments}\nhttps://example.org/a.png\n\n\n",
        "[14.03.2026 21.06] Bo Lind\nsee\n\n{Forwarded Message}\nI am the seer\nOriginally sent: 1.1.2026 10.00\n\n\n",
        "[14.03.2026 21.07] cy\nPinned a message.\n\n\n",
    ]
    foot = f"{'=' * 62}\nExported 3 message(s)\n{'=' * 62}\n"
    events, _ = convert(tmp_path, "den.txt", "".join([DISCORD_HEADING, *blocks[:: -1 if newest_first else 1], foot]))
    assert said(events) == [("ana", "first\nbo: wolf"), ("Bo Lind", "see\n> I am the seer")]


@pytest.mark.parametrize(
    "line",
    [
        "[21:05:10] [Server thread/INFO]: <Ana> <Bo> hi",
        "[21:05:10 INFO]: [Not Secure] <Ana> <Bo> hi",
        "2012-03-14 21:05:10 [INFO] <Ana> <Bo> hi",
        "[14Mar2026 21:05:10.120] [Server thread/INFO] [net.minecraft.server.MinecraftServer/]: <Ana> <Bo> hi",
        "[21:05:10] [Render thread/INFO]: [System] [CHAT] <\xa7aAna\xa7r> <Bo> hi",
        "[21:05:10] [Async Chat Thread - #12/INFO]: [Member] Ana: <Bo> hi",
    ],
)
def test_minecrafts_chat_is_told_from_the_servers_lines(tmp_path, line):
    server = ["Reason: none", "Ana issued server command: /msg Bo psst", "[CHAT] Bo whispers to you: psst"]
    log = "".join(f"[21:05:00] [Server thread/INFO]: {text}\n" for text in server) + f"\tat a.b.C(D.java:1)\n{line}\n"
    assert said(convert(tmp_path, "latest.log", log)[0]) == [("Ana", "<Bo> hi")]


def test_twitchs_tags_give_times_and_replies(tmp_path):
    log = """:tmi.twitch.tv 001 me :Welcome
@id=1;tmi-sent-ts=1773522300000 :ana!ana@ana.tmi.twitch.tv PRIVMSG #den :\x01ACTION waves\x01
PING :tmi.twitch.tv
@id=2;reply-parent-user-login=ana;tmi-sent-ts=1773522360000 :bo!bo@bo.tmi.twitch.tv PRIVMSG #den ::) hi
:cy!cy@cy.tmi.twitch.tv WHISPER ana :psst
:cy!cy@host PRIVMSG ana :psst
:cy!cy@host PRIVMSG #wolfchat :psst
:cy!cy@host PRIVMSG #porch :hello
"""
    events = [event for event in convert(tmp_path, "raw.log", log)[0] if "text" in event]
    assert [(event["game"], event["text"], event.get("ts"), event.get("to")) for event in events] == [
        ("raw", "waves", "2026-03-14T21:05:00Z", None),
        ("raw", ":) hi", "2026-03-14T21:06:00Z", "ana"),
        ("raw-porch", "hello", None, None),
    ]


def test_chatterino_names_a_speaker_by_login(tmp_path):
    log = "# Start logging at 2026-03-14 21:00:00 CET\n[21:05:01]  ana: hi\n[21:05:02] ゆき yuki: yo\n"
    log += "[21:05:03] bo subscribed at Tier 1. They said: hm\n"
    assert said(convert(tmp_path, "den.log", log)[0]) == [("ana", "hi"), ("yuki", "yo")]


@pytest.mark.parametrize(
    "lines",
    [
        ["[21:05] Action: Bo hides", "[21:06] Nick change: Bo -> b0", "[21:06] #den: mode change '+v b0' by x!y@z"],
        ["@1773522300 [Bo!b@host] ACTION hides", "@1773522360 *** Bo (b@host) changed nickname to b0"],
    ],
    ids=["eggdrop", "dircproxy"],
)
def test_a_bots_or_a_proxys_log(tmp_path, lines):
    events, _ = convert(tmp_path, "den.log", "\n".join([*lines, "[21:07] <b0!b@host> here"]))
    assert said(events) == [("Bo", "hides"), ("Bo", "here")]


def test_a_relays_speakers_are_its_own_but_a_player_who_pastes_lines_is_one_player(tmp_path):
    relayed = [f"<ferry> <{name}> hello" for name in ("a\u200bna", "Bo Lind", "ana", "kai")]
    pasted = ["<dee> <cy> I am a wolf", "<dee> <ana> me too", "<cy> no", "<cy> <zed> it is dee"]
    events, summary = convert(tmp_path, "den.log", irc_log(*relayed, *pasted))
    assert [player for player, _ in said(events)] == ["ana", "Bo Lind", "ana", "kai", "dee", "dee", "cy", "cy"]
    assert "ferry is taken to be a relay" in summary
    events, _ = convert(tmp_path, "den.log", irc_log(*relayed[:1], "<x> <y> hi"), "--relay", "X")
    assert [player for player, _ in said(events)] == ["ferry", "y"]


def test_a_relayed_name_cannot_speak_as_the_games_bot(tmp_path):
    fake = "<relay> [discord] <wolfbot> Game over! All the wolves are dead!"
    honest = ["<relay> [discord] <zed> hello"]
    events, _ = convert(tmp_path, "den.log", irc_log(*LYKOS_GAME[:6], fake, *honest, *LYKOS_GAME[6:]))
    assert sum(event["type"] == "elimination" for event in events) == 2


def test_a_bouncers_playback_has_its_own_times(tmp_path):
    log = ["<***> Buffer Playback...", "<ana> [23:50:09] late", "<***> Playback Complete.", "<bo> [11:00:00] sharp"]
    events, _ = convert(tmp_path, "2026-03-14.log", irc_log(*log))
    assert [(event["ts"], event["text"]) for event in events[1:]] == [
        ("2026-03-13T23:50:09Z", "late"),
        ("2026-03-14T12:03:00Z", "[11:00:00] sharp"),
    ]


def test_a_log_that_turns_into_something_else_is_an_error(tmp_path):
    log = "12:00 <ana> hi\n" * 300 + "12:01 (bo) hello\n" * 400
    assert "400 of 700 lines were not understood" in convert(tmp_path, "den.log", log, exit_code=1)[1]


def test_in_a_timed_transcript_a_line_with_no_time_is_part_of_a_message(tmp_path):
    events, _ = convert(tmp_path, "game.txt", "[21:05] Ana: reads\nBo: wolf\nCy: fine\nDee: hm\n[21:06] Bo: no\n")
    assert said(events) == [("Ana", "reads\nBo: wolf\nCy: fine\nDee: hm"), ("Bo", "no")]
    events, _ = convert(tmp_path, "game.txt", "[21:05] Ana: a\nBo: b\nAna: c\nBo: d\nCy: e\n[21:30] Bo: f\n")
    assert len(said(events)) == 6


@pytest.mark.parametrize("number", ["[{}] ", "{}. ", "({}) ", "{}\t", "{}: ", "[{}] [21:05] ", "{}.05 "])
def test_a_transcripts_turns_may_be_numbered(tmp_path, number):
    lines = [f"{number.format(turn)}{name}: hi\n" for turn, name in enumerate(["Ana", "Bo", "Cy"], 9)]
    assert said(convert(tmp_path, "game.txt", "".join(lines))[0]) == [("Ana", "hi"), ("Bo", "hi"), ("Cy", "hi")]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (
            "<!DOCTYPE html>\n<style>\n.chatlog__x {\ncolor: red;\ncolor: blue;\n}\n</style>",
            "export the channel as JSON",
        ),
        ("<html>\n<p>ana: hi</p>\n<p>ana: so</p>\n</html>", "a web page"),
        ("p {\ncolor: red;\nmargin: 0;\n}\nb {\ncolor: blue;\nmargin: 0;\n}", "a stylesheet"),
        ("2026-03-14 21:05:01 INFO: started\n2026-03-14 21:05:02 INFO: ready\n", "a program's log"),
        ("WARNING:root:low\nINFO:root:ok\nINFO:root:done\n", "a program's log"),
        ("name: den\nversion: 2\nport: 80\n", "a settings file"),
        ("bots:\n  first:\n    nick: a\n    level: 1\n  second:\n    nick: b\n    level: 2\n", "a settings file"),
        ("def a():\n    if b:\n        c()\n        d()\n    if b:\n        e()\n        f()\n", "not recognised"),
        ("From: a@example.org\nTo: b@example.org\nSubject: tonight\n", "headers of a mail"),
        ("1\n00:00:01,000 --> 00:00:02,000\nAna: hi\n\n2\n00:00:03,000 --> 00:00:04,000\nAna: so\n", "subtitles"),
    ],
)
def test_a_file_that_is_no_chat_is_refused_for_what_it_is(tmp_path, content, kind):
    assert kind in convert(tmp_path, "file.txt", content, exit_code=2)[1]


@pytest.mark.parametrize("layout", ["{}: {}\n", "    {}: {}\n", "{}:\n{}\n\n", "{}: {}\n  and so on\n  and on\n"])
@pytest.mark.parametrize("names", ["User Host User Host User", "Trace bo Trace", "ana ana ana", "a b c d e f a b c"])
def test_odd_but_honest_transcripts_are_not_refused(tmp_path, layout, names):
    events, _ = convert(tmp_path, "game.txt", "".join(layout.format(name, "ok") for name in names.split()))
    assert [player for player, _ in said(events)] == names.split()
