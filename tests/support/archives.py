"""One small conversation written in every archive format, and ways to run the commands on files."""

import csv
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import xlsxwriter
from click.testing import CliRunner
from pyarrow import parquet

from tellstream.app.cli import main

START = datetime(2026, 3, 14, 23, 59, tzinfo=UTC)
TALK = [
    ("ana", "hello, everyone"),
    ("bo", 'who said "wolf"?'),
    ("cyrus", "not me: I was at the café"),
    ("ana", "let's vote bo"),
]


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def rows_of(result):
    return [json.loads(line) for line in result.stdout_bytes.splitlines()]


def convert(folder, name, content, *options, exit_code=0):
    """The events in a file with this content, and what was said on standard error."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    result = run("convert", path, *options)
    assert result.exit_code == exit_code, result.stderr
    return rows_of(result), result.stderr


def said(events):
    return [(event["player"], event["text"]) for event in events if event["type"] == "message"]


def _timed(talk):
    """Half a minute apart, so that the third line falls after midnight."""
    return [(START + timedelta(seconds=30 * place), *line) for place, line in enumerate(talk)]


def _delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
    return file.getvalue()


def _log(line, first=""):
    def write(talk):
        return (first + "".join(f"{at.strftime(line).format(who, text)}\n" for at, who, text in _timed(talk))).encode()

    return write


def _events(talk):
    return [{"game": "g", "ts": at.isoformat(), "player": who, "text": text} for at, who, text in _timed(talk)]


def discord_post(number, who, text, at=START, **more):
    author = {"id": f"id-{who}", "name": f"{who}123", "nickname": who, "isBot": False}
    return {"id": str(number), "type": "Default", "timestamp": at.isoformat(), "content": text, "author": author} | more


def discord_export(posts):
    about = {"guild": {"id": "1", "name": "Den"}, "channel": {"id": "7", "name": "day"}}
    return json.dumps(about | {"messages": posts, "messageCount": len(posts)}, indent=2).encode()


def _discord(talk):
    return discord_export([discord_post(n, who, text, at) for n, (at, who, text) in enumerate(_timed(talk))])


def _telegram(talk):
    posts = [
        {"type": "message", "date_unixtime": f"{at.timestamp():.0f}", "from": who, "from_id": f"u{who}", "text": text}
        for at, who, text in _timed(talk)
    ]
    return json.dumps({"name": "Den", "type": "private_group", "id": 5, "messages": posts}, indent=1).encode()


def _aiwolf(talk):
    agents = {who: number for number, who in enumerate(dict.fromkeys(who for who, _ in talk), 1)}
    lines = [f"0,status,{n},{'WEREWOLF' if n == 1 else 'SEER'},ALIVE,lab{n},{who}" for who, n in agents.items()]
    lines += [
        f"0,talk,{n},0,{agents[who]},{text},{at.timestamp():.0f}" for n, (at, who, text) in enumerate(_timed(talk))
    ]
    return "\n".join([*lines, "0,result,2,0,VILLAGER", ""]).encode()


def aiwolf_requests(roles, requests):
    agents = [{"idx": idx, "team": "lab", "name": f"lab{idx}", "role": role} for idx, role in enumerate(roles, 1)]
    entries = [{"agent": "ana", "request": json.dumps(request)} for request in requests]
    return json.dumps({"agents": agents, "entries": entries, "game_id": "g", "win_side": "VILLAGER"}, indent=1).encode()


def _aiwolf_json(talk):
    info = {"day": 0, "status_map": {who: "ALIVE" for who, _ in talk}}
    history = [{"day": 0, "idx": idx, "agent": who, "text": text} for idx, (who, text) in enumerate(talk)]
    requests = [{"info": info, "talk_history": history[max(0, end - 1) : end + 1]} for end in range(len(talk))]
    return aiwolf_requests(["WEREWOLF", "SEER", "VILLAGER"], requests)


def _otree(talk):
    header = ["session_code", "id_in_session", "participant_code", "channel", "nickname", "body", "timestamp"]
    rows = [["s1", 1, who, "3-talk-1", "Participant 1", text, at.timestamp()] for at, who, text in _timed(talk)]
    return _delimited([header, *rows])


def _discord_csv(talk):
    rows = [[f"id-{who}", who, at.isoformat(), text, "", ""] for at, who, text in _timed(talk)]
    return b"AuthorID,Author,Date,Content,Attachments,Reactions\n" + _delimited(rows, quoting=csv.QUOTE_ALL)


def _records(talk):
    return [{"user": who, "content": text, "time": at.isoformat()} for at, who, text in _timed(talk)]


def _parquet(talk):
    file = io.BytesIO()
    rows = [{"time": at, "speaker": who, "text": text} for at, who, text in _timed(talk)]
    parquet.write_table(pa.Table.from_pylist(rows), file)
    return file.getvalue()


def slack_post(who, text, at=START, **more):
    return {"type": "message", "user": f"U{who.upper()}", "text": text, "ts": f"{at.timestamp():.6f}"} | more


def _slack(talk):
    posts = [slack_post(who, text, at, user_profile={"display_name": who}) for at, who, text in _timed(talk)]
    return json.dumps(posts, indent=4).encode()


def messenger_export(talk):
    posts = [
        {"sender_name": who, "timestamp_ms": int(at.timestamp() * 1000), "content": text.encode().decode("latin-1")}
        for at, who, text in _timed(talk)
    ]
    people = [{"name": name} for name in ("ana", "bo", "cyrus")]
    return json.dumps({"participants": people, "messages": posts[::-1], "title": "Den"}, indent=2).encode()


def _twitch_video(talk):
    comments = [
        {"created_at": at.isoformat(), "commenter": {"name": who}, "message": {"body": text}}
        for at, who, text in _timed(talk)
    ]
    return json.dumps({"streamer": {"name": "den"}, "comments": comments}).encode()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


DISCORD_HEADING = f"{'=' * 62}\nGuild: Village\nChannel: Games / day\n{'=' * 62}\n\n"
_whatsapp_ios = _log("[%d/%m/%Y, %H:%M:%S] {}: {}")

# By file name: the format that it should be recognised as, and a function from (speaker, text) pairs to its bytes.
WRITERS = {
    "events.jsonl": ("jsonl", lambda talk: "".join(f"{json.dumps(event)}\n" for event in _events(talk)).encode()),
    "events.json": ("json", lambda talk: json.dumps(_events(talk), indent=2).encode()),
    "chat.csv": ("csv", lambda talk: _delimited([["Time", "Speaker", "Message"], *_timed(talk)])),
    "chat.tsv": ("csv", lambda talk: _delimited([["timestamp", "nick", "text"], *_timed(talk)], delimiter="\t")),
    "chat.xlsx": ("xlsx", lambda talk: workbook(chat=[["date", "author", "content"], *_timed(talk)])),
    "transcript.txt": ("transcript", _log("[%Y-%m-%d %H:%M:%S] {}: {}")),
    "irssi.log": ("irc", _log("%H:%M:%S < {}> {}", "--- Log opened Sat Mar 14 23:58:00 2026\n")),
    "weechat.weechatlog": ("irc", _log("%Y-%m-%d %H:%M:%S\t+{}\t{}")),
    "2026-03-14.log": ("irc", _log("[%H:%M:%S] <{}> {}")),
    "hexchat.log": ("irc", _log("%b %d %H:%M:%S <{}>\t{}", "**** BEGIN LOGGING AT Sat Mar 14 23:58:00 2026\n\n")),
    "mirc.log": ("irc", _log("\x0303[%H:%M:%S] <@{}> {}", "Session Start: Sat Mar 14 23:58:00 2026\n")),
    "discord.json": ("discord", _discord),
    "discord.csv": ("discord-csv", _discord_csv),
    "result.json": ("telegram", _telegram),
    "otree.csv": ("otree", _otree),
    "aiwolf.log": ("aiwolf", _aiwolf),
    "aiwolf.json": ("aiwolf-json", _aiwolf_json),
    "eggdrop.log": ("irc", _log("[%H:%M:%S] <{}> {}", "[00:00:00] --- Sat Mar 14 2026\n")),
    "dircproxy.log": ("irc", _log("[%d %b %Y %H:%M:%S] <{}!me@host.example> {}")),
    "discord.txt": ("discord-text", _log("[%m/%d/%Y %I:%M:%S %p] {}\n{}\n\n", DISCORD_HEADING)),
    "android.txt": ("whatsapp", _log("%m/%d/%y, %I:%M:%S\u202f%p - {}: {}")),
    "iphone.zip": ("whatsapp", lambda talk: zipped({"_chat.txt": _whatsapp_ios(talk), "photo.jpg": b"\xff"})),
    "2026-03-14-1.log": ("minecraft", _log("[%H:%M:%S] [Server thread/INFO]: [Not Secure] <{}> {}")),
    "twitch.log": ("twitch", _log("%Y-%m-%d_%H:%M:%S \u2014 :{0}!{0}@{0}.tmi.twitch.tv PRIVMSG #den :{1}")),
    "chatterino.log": ("chatterino", _log("[%H:%M:%S] {}: {}", "# Start logging at 2026-03-14 23:58:00 UTC\n")),
    "twitch.json": ("twitch-json", _twitch_video),
    "slack.json": ("slack", _slack),
    "messenger.json": ("messenger", messenger_export),
    "posts.jsonl": ("json-table", lambda talk: "".join(f"{json.dumps(post)}\n" for post in _records(talk)).encode()),
    "posts.json": ("json-table", lambda talk: json.dumps({"posts": _records(talk)}, indent=1).encode()),
    "chat.parquet": ("parquet", _parquet),
}

WELCOME = "<@wolfbot> ana, bo, seer, Tux[Q], and eli: Welcome to Werewolf, a party game. Using the default game mode."
NIGHT = "<@wolfbot> Day lasted 03:10. It is now nighttime of night 2."
DAY = "<@wolfbot> Night lasted 01:00. It is now daytime of day 1."
OVER = "<@wolfbot> Game over! All the wolves are dead!"


def irc_log(*lines):
    return "".join(f"12:{place % 60:02} {line}\n" for place, line in enumerate(lines))


def votes(target, *voters):
    return [f"<@wolfbot> \x02{voter}\x02 votes for \x02{target}\x02." for voter in voters]


LYKOS_GAME = [
    "<ana> !join",
    "<@wolfbot> ana has started a game of Werewolf.",
    WELCOME,
    "<@wolfbot> It is now nighttime of night 1.",
    "-wolfbot(bot@host)- You are a wolf.",
    DAY,
    "<@wolfbot> The dead body of \x02eli\x02, a \x02harlot\x02, is found.",
    "<+ana> !v b",
    *votes("bo", "ana"),
    "<@wolfbot> ana's vote was retracted.",
    "<@wolfbot> seer votes not to kill anyone today.",
    "-!- Tux[Q] is now known as penguin",
    "<+penguin> it is bo",
    *votes("bo", "ana", "seer", "penguin"),
    "<@wolfbot> A seer once said that \x02bo\x02 would end badly, and so the \x02wolf cub\x02 does.",
    OVER,
    "<bo> yes I was the wolf",
    "<@wolfbot> The wolf cub was bo. The seer was ana (was clone). The fool was seer. The gunner was bo. The har",
    "<@wolfbot> lots were penguin and",
    "<@wolfbot> eli.",
    "<@wolfbot> The winners are ana, penguin, and eli.",
]


SCRAPS = [b"", b"\n", b'"', b",", b":", b"{", b"[", b"]", b"}", b"<", b"\t", b"\xff", b"\0", b"\x03", b"\x1b[2J"]
SCRAPS += [b"null", b"-1", b"9" * 30, b"1e999", b"\\ud800", b"99:99", b"31/02/2026", b"0001-01-01", b"[" * 3000]
