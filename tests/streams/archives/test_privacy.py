"""Private chat in an archive reaches no score, report, topic or model."""

import json

import pytest
from support.archives import TALK, WRITERS, convert, discord_export, discord_post, rows_of, run, said, workbook

SECRET = "we take dee tonight"


def table(*channels, column="channel"):
    """A row in each channel. A channel given as `name!` holds the secret."""
    rows = [
        f"p{n},{SECRET if name.endswith('!') else 'hello'},{name.removesuffix('!')}" for n, name in enumerate(channels)
    ]
    return "\n".join([f"player,text,{column}", *rows, ""])


def replayed(folder, content, *options):
    (folder / "chat.csv").write_text(content)
    return run("replay", folder / "chat.csv", *options)


@pytest.mark.parametrize(
    ("column", "channels"),
    [
        ("channel", ["", "wolves!"]),
        ("Channel", ["Wolves!", "GENERAL", "#day-1", "Town Square", "Public"]),
        ("channel_name", ["kitchen!"] * 300 + ["day"]),
        ("type", ["chat", "Whisper!", "PM!", "private!", "private_message!"]),
        ("is_private", ["FALSE", "TRUE!", "0", "1!"]),
        ("room", ["attic", "wolf chat!"]),
    ],
)
def test_private_rows_show_nothing(tmp_path, column, channels):
    result = replayed(tmp_path, table(*channels, column=column), "--report", tmp_path / "out.html")
    assert result.exit_code == 0
    assert [row["type"] == "private" for row in rows_of(result)] == [name.endswith("!") for name in channels]
    assert SECRET not in result.output + (tmp_path / "out.html").read_text()
    assert "are private" in result.stderr


def test_private_rows_change_nothing(tmp_path):
    public = ["message,Ana,bo is lying,,", "message,bo,no,,", "message,cy,hm,,", "vote,cy,,,bo"]
    secret = [f"message,ANA,{SECRET},wolves,", "vote,ana,,wolves,cy"]

    def scores(rows):
        result = replayed(tmp_path, "\n".join(["type,player,text,channel,target", *rows]))
        return [(row["player"], row["suspicion"]) for row in rows_of(result) if row["type"] != "private"]

    assert scores([*secret, *public[:2], *secret, *public[2:]]) == scores(public)


def test_one_ordinary_channel_needs_no_option(tmp_path):
    assert len(said(rows_of(replayed(tmp_path, table("#Werewolf", "#werewolf"))))) == 2


@pytest.mark.parametrize("channels", [["wolves!"], ["Mafia!"], ["attic"] * 6000 + ["cellar!"]], ids=lambda it: it[-1])
@pytest.mark.parametrize("command", [["replay"], ["convert"], ["explain", "--player", "p0"]], ids=lambda it: it[0])
def test_unclear_channels_are_refused_and_listed(tmp_path, channels, command):
    (tmp_path / "chat.csv").write_text(table(*channels))
    result = run(*command, tmp_path / "chat.csv")
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(word in result.stderr for word in ("--public", *(repr(name.rstrip("!")) for name in set(channels))))


def test_public_channels_can_be_listed(tmp_path):
    result = replayed(tmp_path, table("Attic", "cellar!", "hall-2", "day"), "--public", "attic", "--public", "hall-*")
    assert [row["type"] for row in rows_of(result)] == ["message", "private", "message", "message"]
    event = json.dumps({"game": "g", "player": "ana", "text": "hi", "channel": "attic"})
    assert "channel" not in convert(tmp_path, "in.jsonl", event, "--public", "attic")[0][0]


def test_a_games_start_lists_channels_for_that_game_alone(tmp_path):
    rows = ["game,type,player,text,channel,public", "1,game_start,,,,attic", "1,,ana,hi,ATTIC,", "1,pm,ana,x,attic,"]
    result = replayed(tmp_path, "\n".join([*rows, "2,,ana,x,attic,"]))
    assert [row["type"] for row in rows_of(result)] == ["game_start", "message", "private", "private"]


def test_converted_events_stay_private(tmp_path):
    (tmp_path / "chat.csv").write_text(table("day", "wolves!"))
    for name in ("out.jsonl", "out.csv"):
        run("convert", tmp_path / "chat.csv", "-o", tmp_path / name)
        assert [row["type"] for row in rows_of(run("replay", tmp_path / name))] == ["message", "private"]


@pytest.mark.parametrize("speaker", ["bo (whisper)", "bo whispers to ana", "[Wolves] bo", "[21:05] (dead chat) bo"])
def test_a_transcripts_whispers_are_private(tmp_path, speaker):
    (tmp_path / "game.txt").write_text(f"ana: hi\n[day] bo: hm\n{speaker}: {SECRET}\nand more\nana: so\n")
    rows = rows_of(run("replay", tmp_path / "game.txt"))
    assert [(row.get("player"), row.get("text")) for row in rows] == [
        ("ana", "hi"),
        ("bo", "hm"),
        (None, None),
        ("ana", "so"),
    ]


def test_a_teams_sheet_and_lines_for_another_irc_channel_are_left_out(tmp_path):
    sheets = {"Day": [["player", "text"], ["ana", "hi"]], "Wolf chat": [["player", "text"], ["bo", SECRET]]}
    assert said(convert(tmp_path, "book.xlsx", workbook(**sheets))[0]) == [("ana", "hi")]
    log = f"12:00 <ana:#den> hi\n12:01 <bo:#wolfchat> {SECRET}\n12:02 <bo:@#den> {SECRET}\n"
    assert said(convert(tmp_path, "den.log", log)[0]) == [("ana", "hi")]


def discord(**channel):
    export = json.loads(discord_export([discord_post(1, "ana", SECRET)]))
    return json.dumps(export | {"channel": {"id": "9", "name": "ours"} | channel}).encode()


def telegram(kind, name="Bo", text=SECRET):
    return {"name": name, "type": kind, "id": 1, "messages": [{"type": "message", "from": "Ana", "text": text}]}


QUERY = f"12:00 <ana> {SECRET}\n12:01 <bo> yes\n".encode()
PRIVATE_FILES = {
    "dm.json": discord(type="DirectTextChat"),
    "group.json": discord(type="DirectGroupTextChat"),
    "thread.json": discord(type="GuildPrivateThread"),
    "channel.json": discord(name="wolf-chat"),
    "Direct Messages - Private - bo [9].csv": WRITERS["discord.csv"][1]([("ana", SECRET)]),
    "result.json": json.dumps(telegram("personal_chat")).encode(),
    "bo.log": QUERY,
    "elsewhere/irc.libera.bo.weechatlog": QUERY,
    "bo/2026-03-14.log": QUERY,
    "cy.log": QUERY.splitlines()[0],
    "#wolfchat.log": QUERY,
}


@pytest.mark.parametrize("name", PRIVATE_FILES)
def test_a_private_conversation_is_read_only_when_asked_for(tmp_path, name):
    (tmp_path / "#den.log").write_bytes(WRITERS["irssi.log"][1](TALK))
    assert SECRET in dict(said(convert(tmp_path, name, PRIVATE_FILES[name])[0])).values()
    result = run("convert", tmp_path)
    assert (result.exit_code, said(rows_of(result))) == (0, TALK)
    assert "skipped 1: private conversation" in result.stderr
    assert SECRET in run("convert", tmp_path, "--public", "*").stdout


def test_an_accounts_export_gives_only_its_groups(tmp_path):
    account = json.dumps({"chats": {"list": [telegram("personal_chat"), telegram("private_group", "Den", "hi")]}})
    assert said(convert(tmp_path, "result.json", account)[0]) == [("Ana", "hi")]
    assert len(said(convert(tmp_path, "result.json", account, "--public", "bo")[0])) == 2


@pytest.mark.kafka
def test_private_rows_are_published_as_private(stream, tmp_path):
    replayed(tmp_path, table("day", "wolves!"), "--kafka", stream.settings.hosts, "--prefix", stream.settings.prefix)
    events = [json.loads(record.value) for record in stream.read(stream.settings.events, 2)]
    assert [event.get("channel") for event in events] == [None, "wolves"]
