"""What every archive reader must do."""

import gzip
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.archives import SCRAPS, START, TALK, WRITERS, convert, rows_of, run, said
from support.corpora import SHARED, needs_shared

from tellstream.schemas.codec import unix_time
from tellstream.streams.archives.options import FORMATS

every_format = pytest.mark.parametrize("name", WRITERS)
every_text_format = pytest.mark.parametrize(
    "name", [name for name in WRITERS if not name.endswith((".xlsx", ".zip", ".parquet"))]
)


def sample(name, talk=TALK):
    return WRITERS[name][1](talk)


def test_the_suite_covers_every_format():
    assert {format for format, _ in WRITERS.values()} == set(FORMATS)


@every_format
def test_speakers_text_and_times_are_read(tmp_path, name):
    events, summary = convert(tmp_path, name, sample(name))
    assert said(events) == TALK
    times = [unix_time(event.get("ts")) for event in events if event["type"] == "message"]
    written = [(START + timedelta(seconds=30 * place)).timestamp() for place in range(len(TALK))]
    assert times == ([None] * len(TALK) if name == "aiwolf.json" else written)
    assert f"(1 {WRITERS[name][0]})" in summary
    assert not any("channel" in event for event in events)


@every_format
def test_the_content_is_enough_to_recognise_it_even_packed(tmp_path, name):
    events, summary = convert(tmp_path, "export", gzip.compress(sample(name)))
    assert said(events) == TALK
    assert f"(1 {WRITERS[name][0]})" in summary


@every_format
def test_the_format_can_be_named(tmp_path, name):
    events, _ = convert(tmp_path, "export.jsonl", sample(name), "--format", WRITERS[name][0].upper())
    assert said(events) == TALK


@every_text_format
def test_each_event_names_the_line_where_it_starts(tmp_path, name):
    events, _ = convert(tmp_path, name, sample(name))
    lines = sample(name).decode().split("\n")
    last = [event for event in events if event["type"] == "message"][-1]
    record = lines[last["line"] - 1 :][: 6 if name.endswith(".json") else 2 if name == "discord.txt" else 1]
    assert last["file"] == str(tmp_path / name)
    assert "let's vote bo" in "".join(record)


@every_text_format
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_line_ends_and_a_byte_order_mark_change_nothing(tmp_path, name, line_end):
    clean, _ = convert(tmp_path, name, sample(name))
    saved = b"\xef\xbb\xbf" + sample(name).replace(b"\r\n", b"\n").replace(b"\n", line_end)
    assert convert(tmp_path, name, saved + line_end * 2)[0] == clean


@every_text_format
def test_another_encoding_is_refused_until_it_is_named(tmp_path, name):
    content = sample(name).decode().encode("utf-16")
    assert "--encoding" in convert(tmp_path, name, content, exit_code=2)[1]
    assert said(convert(tmp_path, name, content, "--encoding", "utf-16")[0]) == TALK


@every_format
def test_replay_equals_convert_then_replay(tmp_path, name):
    (tmp_path / name).write_bytes(sample(name))
    assert run("convert", tmp_path / name, "-o", tmp_path / "out.jsonl").exit_code == 0
    direct, in_two_steps = (rows_of(run("replay", tmp_path / file)) for file in (name, "out.jsonl"))
    assert [{key: value for key, value in row.items() if key not in ("file", "line")} for row in direct] == in_two_steps


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_of_something_else_is_an_error(tmp_path, format):
    prose = "It was a dark night\nand nothing at all was said\n"
    events, error = convert(tmp_path, "notes.txt", prose, "--format", format, exit_code=2)
    assert not events
    assert "notes.txt" in error


def test_an_unrecognised_file_lists_what_each_format_expects(tmp_path):
    _, error = convert(tmp_path, "notes.txt", "It was a dark night\nand nothing was said\n", exit_code=2)
    assert "not recognised" in error
    assert "`ana: hello`" in error


@every_format
@settings(max_examples=25)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(SCRAPS)), min_size=1, max_size=4))
def test_a_damaged_file_gives_events_or_a_message_and_never_a_crash(tmp_path, name, edits):
    content = bytearray(sample(name))
    for place, length, scrap in edits:
        start = int(place * len(content))
        content[start : start + length] = scrap
    (tmp_path / name).write_bytes(content)
    result = run("convert", tmp_path / name)
    assert bool(rows_of(result)) == (result.exit_code != 2)
    assert result.exit_code == 0 or name in result.stderr
    assert "\x1b" not in result.stderr


@needs_shared
@pytest.mark.parametrize(
    ("file", "messages"),
    [
        ("aiwolf/inlg2025_en_5p_game10.log", 40),
        ("discord-json/SV_5A_5M.json", 4),
        ("hexchat/monitoringsucks_2011-05-26_head.log", 110),
        ("irssi/monitoringsucks_2011-07-21_head.log", 80),
        ("telegram/DM_2A_7M.json", 4),
        ("telegram/chatminer_account.json", 2),
        ("weechat/rust-embedded_2018-10-30.log", 104),
    ],
)
def test_real_exports(file, messages):
    result = run("convert", SHARED / "formats" / file)
    assert result.exit_code == 0
    assert len(said(rows_of(result))) == messages
