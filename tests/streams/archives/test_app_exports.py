"""The JSON exports of chat apps, in files, folders and zips."""

import json
import struct
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.archives import (
    START,
    TALK,
    WRITERS,
    convert,
    discord_export,
    discord_post,
    messenger_export,
    rows_of,
    run,
    said,
    slack_post,
    zipped,
)

from tellstream.streams.archives import json_walk, zips


def addressed(events):
    return [(event["player"], event["text"], event.get("to")) for event in events if event["type"] == "message"]


@pytest.mark.parametrize("newest_first", [False, True])
def test_discords_replies_forwards_and_quotes_in_either_order(tmp_path, newest_first):
    at = [START + timedelta(seconds=n) for n in range(3)]
    posts = [
        discord_post(1, "ana", "hm\n>>> one\ntwo", at[0]),
        discord_post(2, "bo", "you lie", at[1], type="Reply", reference={"messageId": "1"}),
        discord_post(3, "cy", "", at[2], reference={"messageId": "1"}, forwardedMessage={"content": "I am\nthe seer"}),
    ]
    events, _ = convert(tmp_path, "d.json", discord_export(posts[:: -1 if newest_first else 1]))
    assert addressed(events) == [
        ("ana", "hm\n> one\n> two", None),
        ("bo", "you lie", "ana"),
        ("cy", "> I am\n> the seer", None),
    ]


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_discords_numbered_parts_are_one_game_in_order(tmp_path, step):
    posts = [discord_post(n, "ana", str(n), START + timedelta(seconds=n)) for n in range(6)][::step]
    for part, ending in enumerate(["", " [part 2]", " [part 3]"]):
        (tmp_path / f"Den - day [7]{ending}.json").write_bytes(discord_export(posts[2 * part :][:2]))
    events = rows_of(run("convert", tmp_path))[1:]
    assert [(event["game"], event["text"]) for event in events] == [("day-7", str(n)) for n in range(6)]


def test_discords_csv_may_have_the_newest_first(tmp_path):
    header, *rows = WRITERS["discord.csv"][1](TALK[:2]).splitlines()
    assert said(convert(tmp_path, "d.csv", b"\n".join([header, *rows[::-1]]))[0]) == TALK[:2]


def test_telegrams_escapes_rich_messages_replies_and_forwards(tmp_path):
    bold = {"type": "concat", "text": [{"type": "plain", "text": "it is "}, {"type": "bold", "text": {"text": "bo"}}]}
    blocks = [{"type": "paragraph", "text": bold}, {"type": "quote", "text": {"type": "plain", "text": "I am"}}]
    posts = [
        {"id": 1, "from": "Ana", "text": "a CONTROL b \\x41"},
        {"id": 2, "from": "Bo", "reply_to_message_id": 1, "rich_message": {"blocks": blocks}},
        {"id": 3, "from": "Cy", "forwarded_from": None, "text": "trust me"},
    ]
    export = json.dumps({"messages": [{"type": "message", "from_id": post["from"]} | post for post in posts]})
    events, _ = convert(tmp_path, "result.json", export.replace("CONTROL", "\\x01"))
    assert addressed(events) == [
        ("Ana", "a \x01 b \\x41", None),
        ("Bo", "it is bo\n> I am", "Ana"),
        ("Cy", "> trust me", None),
    ]


@given(st.sampled_from([None, 1]), st.integers(50, 3000), st.sets(st.integers(0, 79), max_size=4))
def test_every_item_has_its_line_wherever_a_read_ends(tmp_path, indent, chunk, bad):
    posts = [discord_post(n, "ana", 5 if n in bad else f'{n},\n {{"id"', mentions=[{}, {"id": "1"}]) for n in range(80)]
    export = json.dumps({"guild": {}, "messages": posts, "more": posts[:3]}, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_walk, "_CHUNK", chunk)
        events = convert(tmp_path, "d.json", export, exit_code=int(bool(bad)))[0][1:]
    kept = [n for n in range(80) if n not in bad]
    assert [event["text"] for event in events] == [posts[n]["content"] for n in kept]
    starts = [line for line, text in enumerate(export.split("\n"), 1) if text == "  {"] or [1] * 80
    assert [event["line"] for event in events] == [starts[n] for n in kept]


SLACK = {
    "users.json": [{"id": "UANA", "name": "ana.p", "profile": {"display_name": "Ana"}}, {"id": "UBO", "name": "bo"}],
    "channels.json": [{"id": "C1", "name": "game"}],
    "groups.json": [{"id": "G1", "name": "cellar"}],
    "dms.json": [{"id": "D1"}],
    "game/2026-03-14.json": [
        slack_post("bo", "<@UBO> has joined the channel", subtype="channel_join"),
        slack_post("ana", "&gt; hm\n<@UBO> &amp; <https://example.org|this>"),
    ],
    "game/2026-03-15.json": [
        slack_post("bo", "no", parent_user_id="UANA", attachments=[{"is_share": True, "text": "x"}])
    ],
    "cellar/2026-03-14.json": [slack_post("ana", "psst")],
    "D1/2026-03-14.json": [slack_post("ana", "psst")],
}


@pytest.mark.parametrize("name", ["export", "export.zip"])
def test_a_slack_export_gives_its_public_channels(tmp_path, name):
    files = {path: json.dumps(content) for path, content in SLACK.items()}
    (tmp_path / "export.zip").write_bytes(zipped(files))
    for path, content in files.items():
        (tmp_path / "export" / path).parent.mkdir(exist_ok=True)
        (tmp_path / "export" / path).write_text(content)
    result = run("convert", tmp_path / name)
    events = rows_of(result)
    assert result.exit_code == 0
    assert addressed(events) == [("Ana", "> hm\n@bo & this", None), ("bo", "no\n> x", "Ana")]
    assert [(event["game"], event["seq"]) for event in events] == [("game", 0), ("game", 1), ("game", 2)]
    assert events[-1]["file"] == str(tmp_path / name / "game" / "2026-03-15.json")
    assert "psst" in run("convert", tmp_path / name, "--public", "cellar").stdout


def test_messengers_parts_are_one_game_and_its_direct_messages_are_left_out(tmp_path):
    direct = json.loads(messenger_export([("ana", "psst")])) | {"participants": [{"name": "ana"}, {"name": "bo"}]}
    files = {
        "inbox/den_1/message_1.json": messenger_export(TALK[2:]),
        "inbox/den_1/message_2.json": messenger_export(TALK[:2]),
        "inbox/bo_2/message_1.json": json.dumps(direct),
    }
    events, _ = convert(tmp_path, "facebook.zip", zipped(files))
    assert said(events) == TALK
    assert {event["game"] for event in events} == {"den_1"}


def test_whatsapp_chats_between_two_are_left_out_of_a_folder(tmp_path):
    write = WRITERS["android.txt"][1]
    (tmp_path / "WhatsApp Chat with Den.txt").write_bytes(write(TALK))
    (tmp_path / "WhatsApp Chat - bo.zip").write_bytes(zipped({"_chat.txt": write([("ana", "psst"), ("bo", "yes")])}))
    assert said(rows_of(run("convert", tmp_path))) == TALK


def test_a_zips_entries_stay_inside_it(tmp_path):
    files = {"../../out.txt": "ana: hi\n", "inner.zip": zipped({"a.txt": "bo: hi\n"}), "__MACOSX/._out.txt": "x"}
    assert said(convert(tmp_path, "deep/in.zip", zipped(files))[0]) == [("ana", "hi")]
    assert [path.name for path in tmp_path.rglob("*")] == ["deep", "in.zip"]


def test_a_zip_past_its_limits_is_refused(tmp_path, monkeypatch):
    small = zipped({"a.txt": "ana: hi\n"})
    huge = bytearray(small)
    struct.pack_into("<L", huge, small.index(b"PK\x01\x02") + 24, 2**30)
    assert "unpacks to 1,024 MiB" in convert(tmp_path, "in.zip", bytes(huge), exit_code=2)[1]
    assert "damaged" in convert(tmp_path, "in.zip", small[:-30], exit_code=2)[1]
    monkeypatch.setattr(zips, "MAX_ENTRIES", 2)
    assert "limit of 2 entries" in convert(tmp_path, "in.zip", zipped(dict.fromkeys("abc", "")), exit_code=2)[1]
