"""The traps of each format, and the options that describe a game."""

import csv
import json

import pytest
from support.archives import aiwolf_requests, convert, discord_export, discord_post, rows_of, run, said, workbook

from tellstream.streams.archives.labelled import labelled_games
from tellstream.streams.archives.options import ReadOptions
from tellstream.streams.archives.reading import Archives
from tellstream.streams.archives.tally import Tally


def times(events):
    return [event.get("ts") for event in events if event["type"] == "message"]


@pytest.mark.parametrize(
    "line",
    [
        "16:59:05< ana> hi there",
        "165905 <@ana> hi there",
        "4:59 PM <~ana> hi there",
        "\u301016:59:05\u3011<+ana> hi there",
        "1773532740 <%ana> hi there",
        "[16:59] &lt;ana&gt; hi there",
        "\x0303[16:59] <\x0304,01ana\x0f> \x02hi\x02 \x1dthere\x03",
        "2026-03-14T16:59:05+01:00 <\u2022ana> hi there",
        "2026-03-14 16:59:05\t *\tana hi there",
        "16:59  * ana hi there",
        "<ana> hi there",
    ],
)
def test_irc_lines_as_they_are_in_the_wild(tmp_path, line):
    assert said(convert(tmp_path, "den.log", line)[0]) == [("ana", "hi there")]


def test_irc_times_tie_step_back_and_roll_over(tmp_path):
    stamps = ["02:30", "02:30", "01:45", "23:59", "00:01"]
    log = "--- Day changed Thu Dec 31 2026\n" + "".join(f"{stamp} <a> {n}\n" for n, stamp in enumerate(stamps))
    events, _ = convert(tmp_path, "den.log", log)
    assert [text for _, text in said(events)] == list("01234")
    assert times(events) == [f"2026-12-31T{stamp}:00Z" for stamp in stamps[:4]] + ["2027-01-01T00:01:00Z"]


def test_a_date_with_no_year_rolls_into_the_next(tmp_path):
    log = "**** BEGIN LOGGING AT Thu Dec 31 23:00:00 2026\nDec 31 23:59:00 <a>\tx\nJan 01 00:01:00 <a>\ty\n"
    assert times(convert(tmp_path, "den.log", log)[0]) == ["2026-12-31T23:59:00Z", "2027-01-01T00:01:00Z"]


@pytest.mark.parametrize("mark", ["12:01 -!- ", "[12:01:00] *** ", "2026-03-14 12:01:00\t--\t", "Mar 14 12:01:00 *\t"])
def test_a_nick_change_keeps_the_player(tmp_path, mark):
    events, _ = convert(tmp_path, "den.log", f"12:00 <ana> x\n{mark}ana is now known as Ann[e]\n12:02 <ann{{e}}> y\n")
    assert said(events) == [("ana", "x"), ("ana", "y")]
    assert [event["name"] for event in events if event["type"] == "alias"] == ["Ann[e]"]


def test_the_logs_owner_is_followed_once_the_old_nick_is_evident(tmp_path):
    renames = "".join(f"12:01 -!- You're now known as {nick}\n" for nick in ("ana|afk", "zed"))
    events, _ = convert(tmp_path, "den.log", f"12:00 <ana> x\n{renames}12:02 <zed> y\n")
    assert said(events) == [("ana", "x"), ("ana", "y")]


def test_every_irc_line_is_accounted_for(tmp_path):
    log = b"12:00 <a> caf\xe9\n12:00 -!- b [b@h] has joined #den\n"
    log += b"wrapped text\n12:01 <b> ok\n12:01 * c (c@h) has joined #den\n"
    events, summary = convert(tmp_path, "den.log", log, exit_code=1)
    assert said(events) == [("a", "caf\ufffd"), ("b", "ok")]
    assert "den.log:3: rejected" in summary
    assert "skipped 2: client's line" in summary
    assert "den.log:2, 5)" in summary
    assert "not UTF-8" in summary


def test_a_transcript_as_people_type_it(tmp_path):
    typed = """Friday game
Date: 3 March

== Day 1 ==
Ana: see https://example.org: it helps
and this line wraps
bo:no space
(everyone laughs)

**ana:** at 10:30 then
Mary Jo (10:31): fine
"""
    events, summary = convert(tmp_path, "game.txt", typed)
    assert events[0]["phase"] == "day"
    assert said(events) == [
        ("Ana", "see https://example.org: it helps\nand this line wraps"),
        ("bo", "no space"),
        ("Ana", "at 10:30 then"),
        ("Mary Jo", "fine"),
    ]
    assert "3 skipped" in summary


@pytest.mark.parametrize(
    "line", ["[bo]: yes", "<bo> yes", "[21:04] [bo]: yes", "Bo (to ana): yes", "bo(whispers): yes"]
)
def test_ways_to_write_a_transcripts_speaker(tmp_path, line):
    events, _ = convert(tmp_path, "game.txt", f"ana: hi\nbo: hm\nana: so\n{line}\nbo (2): me too\n")
    assert said(events)[2:] == [("ana", "so"), ("bo", "yes"), ("bo (2)", "me too")]


def test_a_heading_with_narration_is_no_player(tmp_path):
    events, _ = convert(tmp_path, "game.txt", "[ana]: hi\n[Night1]: hm\nNight 2: bo was killed\n[ana]: oh\n")
    assert events[2]["phase"] == "night"
    assert said(events) == [("ana", "hi"), ("Night1", "hm"), (None, "bo was killed"), ("ana", "oh")]


@pytest.mark.parametrize("line", ["bo: hello", "@bo | hello"])
def test_irc_talk_in_another_layout_is_not_taken_for_a_clients_line(tmp_path, line):
    _, summary = convert(tmp_path, "den.log", f"[12:00] <ana> hi\n[12:01] {line}\n[12:02] <ana> so\n", exit_code=1)
    assert "den.log:2: rejected: the line has no <nick>" in summary


def test_a_table_with_line_breaks_games_and_a_channel(tmp_path):
    table = (
        'game,channel,player,text\n1,wolves,ana,"two\nlines"\n2,general,bo,hi\n,general,,who?\n1,x,ANA,a,b\n1,x,ANA,\n'
    )
    events, summary = convert(tmp_path, "chat.csv", table, exit_code=1)
    assert said(events) == [("ana", "two\nlines"), ("bo", "hi"), (None, "who?")]
    assert [(event["game"], event["seq"], event["line"]) for event in events] == [("1", 0, 2), ("2", 0, 4), ("2", 1, 5)]
    assert "chat.csv:6: rejected: the row has 5 cells" in summary
    assert [event.get("channel") for event in events] == ["wolves", None, None]


def test_ids_typed_or_saved_in_other_ways_are_the_same_ids(tmp_path):
    events, _ = convert(tmp_path, "chat.csv", "game,player,text\n1,ana,a\n1.0,Ana.,b\n1,\uff41na,c\n1,7.0,d\n")
    assert [(event["game"], event["player"]) for event in events] == [("1", "ana")] * 3 + [("1", "7")]


def test_columns_can_be_named_and_the_error_says_how(tmp_path):
    table = "Sitzung;Runde;Wer;Was\n1;2;ana;hallo\n"
    _, error = convert(tmp_path, "chat.csv", table, exit_code=2)
    assert "'Wer'" in error
    assert "--player-column" in error
    options = ["--player-column", "wer", "--text-column", "was", "--game-column", "sitzung,runde"]
    (event,), _ = convert(tmp_path, "chat.csv", table, *options)
    assert (event["game"], event["player"], event["text"]) == ("1-2", "ana", "hallo")


@pytest.mark.parametrize(
    "spelled",
    [
        *("14/03/2026 18:30", "3/14/26 6:30 PM", "14.03.2026 18:30:00", "2026/03/14 18:30", "14-Mar-26 06:30 pm"),
        *("March 14, 2026 18:30", "2026-03-14T19:30:00+01:00", "46095.7708333333", "1773513000", "1773513000000"),
    ],
)
def test_spellings_of_one_time(tmp_path, spelled):
    assert times(convert(tmp_path, "chat.csv", f'time,player,text\n"{spelled}",ana,hi\n')[0]) == [
        "2026-03-14T18:30:00Z"
    ]


def test_a_date_that_reads_two_ways_is_never_guessed(tmp_path):
    table = "date,time,player,text\n03/04/2026,10:00,ana,hi\n"
    assert "--dates day-first" in convert(tmp_path, "chat.csv", table, exit_code=2)[1]
    assert times(convert(tmp_path, "chat.csv", table, "--dates", "month-first")[0]) == ["2026-03-04T10:00:00Z"]
    assert times(convert(tmp_path, "chat.csv", f"{table}13/04/2026,10:00,bo,hi\n")[0])[0] == "2026-04-03T10:00:00Z"


def test_a_table_with_the_newest_row_first_is_turned_round(tmp_path):
    table = "time,player,text\n" + "".join(f"2026-03-14 10:0{n},ana,{n}\n" for n in (3, 2, 1))
    assert [text for _, text in said(convert(tmp_path, "chat.csv", table)[0])] == ["1", "2", "3"]


@pytest.mark.parametrize("newest_first", [False, True])
def test_midnight_does_not_decide_which_way_a_table_runs(tmp_path, newest_first):
    rows = ["A,23:58,ana,1", "A,00:04,bo,2", "B,23:30,ana,3", "B,00:03,bo,4"]
    table = "\n".join(["game,time,player,text", *(reversed(rows) if newest_first else rows)])
    assert [text for _, text in said(convert(tmp_path, "chat.csv", table)[0])] == ["1", "2", "3", "4"]


def test_talk_that_an_export_calls_a_vote_or_an_action_is_kept(tmp_path):
    events, summary = convert(tmp_path, "chat.csv", "type,player,text\nvote,bo,I vote ana\naction,ana,waves\n")
    assert said(events) == [("bo", "I vote ana"), ("ana", "waves")]
    assert "no target column" in summary


def test_rows_can_be_other_events(tmp_path):
    table = "type,player,text,target,cause\nmessage,Ana,hi,,\nVote,bo,,ana,\nelimination,ana,,,Vote\nvote,,,,\n"
    events, summary = convert(tmp_path, "chat.csv", table, exit_code=1)
    assert [(e["type"], e.get("target"), e.get("cause")) for e in events[1:]] == [
        ("vote", "Ana", None),
        ("elimination", None, "vote"),
    ]
    assert "chat.csv:5: rejected" in summary


def test_each_sheet_of_chat_is_a_game(tmp_path):
    sheets = {
        "Notes": [["by", "us"]],
        "A": [["Title"], [], ["player", "text"], [7, 42]],
        "B": [["nick", "msg"], ["x", "y"]],
    }
    events, summary = convert(tmp_path, "book.xlsx", workbook(**sheets))
    assert [(e["game"], e["player"], e["text"], e["line"]) for e in events] == [
        ("book-A", "7", "42", 4),
        ("book-B", "x", "y", 2),
    ]
    assert "book.xlsx[Notes]" in summary


def test_otree_groups_are_games_and_codes_are_players(tmp_path):
    rows = ["session_code,id_in_session,participant_code,channel,nickname,body,timestamp"]
    rows += [f"s,1,p{n},1-app-{n % 2},Participant 1,hi,{1773513000 + n}.5" for n in range(3)]
    events, _ = convert(tmp_path, "chat.csv", "\n".join(rows))
    talk = [(event["game"], event["player"]) for event in events if event["type"] == "message"]
    assert talk == [("s-1-app-0", "p0"), ("s-1-app-1", "p1"), ("s-1-app-0", "p2")]


def test_discord_repeats_namesakes_embeds_and_system_messages(tmp_path):
    posts = [
        discord_post(1, "ana", "hi <@5>", mentions=[{"id": "5", "name": "bo"}]),
        discord_post(1, "ana", "hi <@5>", mentions=[{"id": "5", "name": "bo"}]),
        discord_post(1, "ana", "same id, other words"),
        discord_post(2, "ana", "Pinned a message.", type="ChannelPinnedMessage"),
        discord_post(3, "ana", "another ana", author={"id": "9", "name": "Ana"}),
        discord_post(4, "host", "", embeds=[{"title": "Day 1", "description": "Begin"}]),
        discord_post(5, "ana", 17),
    ]
    events, summary = convert(tmp_path, "d.json", discord_export(posts), exit_code=1)
    assert said(events) == [
        ("ana", "hi @bo"),
        ("ana", "same id, other words"),
        ("Ana (9)", "another ana"),
        ("host", "Day 1\nBegin"),
    ]
    assert "2 skipped, 1 rejected" in summary


def test_overlapping_parts_of_a_discord_channel_are_one_game(tmp_path):
    posts = [discord_post(n, "ana", f"line {n}") for n in range(3)]
    (tmp_path / "part2.json").write_bytes(discord_export(posts[:2]))
    (tmp_path / "part10.json").write_bytes(discord_export(posts[1:]))
    rows = rows_of(run("replay", tmp_path))
    assert [(row["game"], row["n"], row["text"]) for row in rows[1:]] == [
        ("day-7", n + 1, f"line {n}") for n in range(3)
    ]


def test_a_json_export_that_is_cut_short_keeps_what_it_has(tmp_path):
    export = discord_export([discord_post(n, "ana", "x" * 500) for n in range(1000)])
    events, summary = convert(tmp_path, "d.json", export[:-300], exit_code=1)
    assert len(said(events)) == 999
    assert export.split(b"\n")[events[-1]["line"]].strip() == b'"id": "998",'
    assert "cut short" in summary


def test_a_whole_telegram_account(tmp_path):
    posts = [
        {"type": "message", "from": None, "text": ["see ", {"type": "mention", "text": "@bo"}, "!"]},
        {"type": "message", "from": "Ana", "from_id": "user1", "text": "", "photo": "p.jpg"},
        {"type": "service", "actor": "Ana", "action": "pin_message", "text": ""},
        {"id": 4, "type": "unsupported"},
    ]
    chats = [{"name": "Den", "id": 1, "messages": posts}, {"id": 2, "messages": posts[:1]}]
    account = {
        "about": "x",
        "contacts": {"list": [{"a": [1]}]},
        "chats": {"list": chats[:1]},
        "left_chats": {"list": chats[1:]},
    }
    events, summary = convert(tmp_path, "result.json", json.dumps(account))
    assert said(events) == [(None, "see @bo!")] * 2
    assert {event["game"] for event in events} == {"Den-1", "2"}
    assert "3 skipped" in summary


def aiwolf_log(roles, secrets):
    lines = [f"1,status,{agent},{role},ALIVE,lab" for agent, role in enumerate(roles, 1)]
    lines += ["1,talk,0,0,1,Agent[02] is odd, I think", "1,talk,1,0,2,Over", "1,vote,1,2", f"1,execute,2,{roles[1]}"]
    return "\n".join(
        [*lines, *secrets, "1,attack,-1,true", "1,attack,3,false", "1,attack,4,true", "2,result,1,1,WEREWOLF"]
    )


def test_aiwolf_secrets_never_reach_a_prediction(tmp_path):
    def replayed(roles, secrets):
        (tmp_path / "a.log").write_text(aiwolf_log(roles, secrets))
        return [
            {key: value for key, value in row.items() if key != "line"}
            for row in rows_of(run("replay", tmp_path / "a.log"))
        ]

    first = replayed(["WEREWOLF", "POSSESSED", "SEER", "VILLAGER"], ["1,whisper,0,0,1,kill 4", "1,divine,3,1,WEREWOLF"])
    second = replayed(["SEER", "VILLAGER", "WEREWOLF", "POSSESSED"], ["1,guard,1,3,WEREWOLF", "1,attackVote,3,4"])
    assert first[:-1] == second[:-1]
    assert said(first) == [("Agent[01]", "Agent[02] is odd, I think")]
    assert [row["player"] for row in first if row["type"] == "elimination"] == ["Agent[02]", "Agent[04]"]
    assert list(first[-1]["teams"].values()) == ["wolf", "wolf", "village", "village"]
    assert list(first[-1]["roles"].values()) == ["werewolf", "possessed", "seer", "villager"]


def test_aiwolf_requests_give_each_public_fact_once_and_in_order(tmp_path):
    roles = {"Mio": "WEREWOLF", "Rin": "SEER", "Ken": "POSSESSED", "Yu": "VILLAGER"}
    alive = dict.fromkeys(roles, "ALIVE")
    talk = [{"day": 1, "idx": idx, "agent": "Mio", "text": text} for idx, text in enumerate(["hi", "Over", "late"])]
    morning = {
        "day": 2,
        "status_map": alive | {"Rin": "DEAD", "Yu": "DEAD"},
        "executed_agent": "Rin",
        "attacked_agent": "Yu",
    }
    morning["vote_list"] = [{"day": 1, "agent": "Mio", "target": "Rin"}]
    requests = [
        {
            "info": {"day": 1, "status_map": alive},
            "talk_history": talk[:2],
            "whisper_history": [talk[0] | {"text": "psst"}],
        },
        {"info": morning},
        "TALK",
        {"info": morning | {"role_map": roles}, "talk_history": talk},
    ]
    events, _ = convert(tmp_path, "game.json", aiwolf_requests(roles.values(), requests))
    assert [(e["type"], e.get("text") or e.get("phase") or e.get("player")) for e in events[1:-1]] == [
        *(("phase", "day"), ("message", "hi"), ("message", "late"), ("vote", "Mio")),
        *(("elimination", "Rin"), ("phase", "night"), ("elimination", "Yu")),
    ]
    assert (events[0]["players"], events[0]["wolves"]) == (list(roles), 2)
    assert events[-1]["teams"] == {"Mio": "wolf", "Rin": "village", "Ken": "wolf", "Yu": "village"}
    assert events[0]["setup"]["possessed"] == {"team": "wolf", "count": 1}
    assert events[-1]["roles"] == {name: role.lower() for name, role in roles.items()}
    assert not any("team" in event or "role" in event for event in events)


TRANSCRIPT = "Host: begin\nAna: hi\nbo: is it you?\nAna: hi\n"


def test_options_describe_a_transcripts_game(tmp_path):
    (tmp_path / "game.txt").write_text(TRANSCRIPT)
    result = run("replay", tmp_path / "game.txt", "--players", "ana, bo,cy", "--wolves", 1)
    last = rows_of(result)[-1]
    assert list(last["suspicion"]) == ["ana", "bo", "cy"]
    assert last["player"] == "ana"
    assert sum(last["suspicion"].values()) == pytest.approx(1, abs=0.02)
    assert "cy is in --players, but never appears" in result.stderr
    assert "suspicion" not in rows_of(run("replay", tmp_path / "game.txt", "--kind", "chat"))[-1]


def test_teams_and_acts_are_attached_last_and_unmatched_rows_are_reported(tmp_path):
    (tmp_path / "teams.csv").write_text("Player;Role\nANA;Werewolf\nbo;seer\nzed;wolf\nhost;narrator\n")
    (tmp_path / "acts.csv").write_text("text,act\nhi,Greeting\nhi,other\nbye,greeting\nbegin,shout\n")
    plain, _ = convert(tmp_path, "game.txt", TRANSCRIPT)
    options = ["--teams", tmp_path / "teams.csv", "--acts", tmp_path / "acts.csv"]
    events, summary = convert(tmp_path, "game.txt", TRANSCRIPT, *options, exit_code=1)
    assert events[:4] == plain
    assert events[4]["teams"] == {"Ana": "wolf", "bo": "village"}
    assert [(event["of"], event["act"]) for event in events[5:]] == [(1, "greeting"), (3, "other")]
    for place in ("teams.csv:4", "teams.csv:5", "acts.csv:4", "acts.csv:5"):
        assert f"{place}: rejected" in summary


@pytest.mark.parametrize(
    ("name", "content"), [("game.txt", TRANSCRIPT), ("game.jsonl", '{"game": 1, "player": "a", "text": "hi"}\n' * 4)]
)
def test_a_table_of_predictions_can_come_back_as_acts(tmp_path, name, content):
    convert(tmp_path, name, content)
    run("replay", tmp_path / name, "-o", tmp_path / "out.csv")
    events, _ = convert(tmp_path, name, content, "--acts", tmp_path / "out.csv")
    predicted = [(row["n"], row["act"]) for row in rows_of(run("replay", tmp_path / name))]
    assert [(event["of"], event["act"]) for event in events[4:]] == predicted


def test_predictions_can_come_back_as_acts_though_their_run_had_acts(tmp_path):
    (tmp_path / "game.txt").write_text(TRANSCRIPT)
    (tmp_path / "acts.csv").write_text("line,act\n3,question\n")
    run("replay", tmp_path / "game.txt", "--acts", tmp_path / "acts.csv", "-o", tmp_path / "out.csv")
    events, _ = convert(tmp_path, "game.txt", TRANSCRIPT, "--acts", tmp_path / "out.csv")
    assert [event["of"] for event in events[4:]] == [0, 1, 2, 3]


def test_a_teams_table_without_players_gets_a_short_error(tmp_path):
    (tmp_path / "teams.csv").write_text("game,team\n1,wolf\n")
    _, error = convert(tmp_path, "game.txt", TRANSCRIPT, "--teams", tmp_path / "teams.csv", exit_code=2)
    assert "'player' or 'speaker' or 'author' or 'nick'; found 'game', 'team'" in error


def test_a_tie_has_no_top_suspect(tmp_path):
    (tmp_path / "game.csv").write_text("type,player,text,team\nmessage,host,hi,\nreveal,bo,,wolf\n")
    run("replay", tmp_path / "game.csv", "--players", "ana,bo,cy", "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as table:
        assert [row["top_suspect"] for row in csv.DictReader(table)] == ["", "", "bo"]


def test_training_gets_the_answers_from_tables(tmp_path):
    (tmp_path / "game.txt").write_text(TRANSCRIPT)
    (tmp_path / "teams.csv").write_text("game,player,team\ngame,bo,wolf\n")
    (tmp_path / "acts.csv").write_text("line,act\n3,question\n")
    reading = ReadOptions(players=("Ana", "bo"), teams=tmp_path / "teams.csv", acts=tmp_path / "acts.csv")
    (game,) = labelled_games(Archives([tmp_path], reading, Tally()))
    assert game.teams == {"Ana": "village", "bo": "wolf"}
    assert {dict(game.history)[n].text: act for n, act in game.acts.items()} == {"is it you?": "question"}


def test_a_crowd_is_too_large_for_a_game_but_not_for_a_chat(tmp_path):
    (tmp_path / "crowd.csv").write_text("player,text\n" + "".join(f"p{number},hi\n" for number in range(205)))
    as_game, as_chat = run("replay", tmp_path / "crowd.csv"), run("replay", tmp_path / "crowd.csv", "--kind", "chat")
    assert (as_game.exit_code, len(said(rows_of(as_game)))) == (1, 200)
    assert "give --kind chat" in as_game.stderr
    assert (as_chat.exit_code, len(said(rows_of(as_chat)))) == (0, 205)


def test_games_of_one_name_in_two_files_stay_apart(tmp_path):
    for name in ("monday.csv", "tuesday.csv"):
        (tmp_path / name).write_text(f"game,player,text\n1,ana,{name}\n1,bo,hi\n")
    rows = rows_of(run("replay", tmp_path))
    assert [(row["game"], row["n"]) for row in rows] == [("1", 0), ("1", 1), ("tuesday-1", 0), ("tuesday-1", 1)]


def test_a_long_run_of_accents_is_kept_and_the_text_around_it_composed(tmp_path):
    run_of_accents = "\u0315" * 38_000 + "\u0316" * 38_000
    events, _ = convert(tmp_path, "chat.csv", f"player,text\nana,cafe\u0301 {run_of_accents} cafe\u0301\n")
    first, middle, last = events[0]["text"].split()
    assert (first, sorted(middle), last) == ("caf\xe9", sorted(run_of_accents), "caf\xe9")
    # Ordering the run as a whole, which takes quadratic time, would have put the second accent first.
    assert middle[0] == "\u0315"


def test_otrees_older_header(tmp_path):
    rows = ["participant__session__code,participant__session_id,participant__code,channel,nickname,body,timestamp"]
    rows += [f"s,1,p{n},1-private_value-{n},Participant 1,hi,1773513000.5" for n in range(2)]
    talk = [event for event in convert(tmp_path, "chat.csv", "\n".join(rows))[0] if "text" in event]
    assert [(event["game"][-1], event["player"], event.get("channel")) for event in talk] == [
        ("0", "p0", None),
        ("1", "p1", None),
    ]
