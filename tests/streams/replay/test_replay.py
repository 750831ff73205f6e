"""`tellstream replay` of events: what comes out, where it goes, and how it ends."""

import csv
import gzip
import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.archives import rows_of, run
from support.kafka_rig import until
from support.simulated import as_bytes, interleave, werewolf_game

from tellstream.models import Analyzer, Model
from tellstream.schemas.events import MAX_EVENT_BYTES
from tellstream.streams.archives import event_lines
from tellstream.streams.archives.source import Batch
from tellstream.streams.replay.pacing import paced
from tellstream.streams.replay.replayer import Replayer

COMMAND = [sys.executable, "-m", "tellstream.app", "replay"]
HI = b'{"game": "g", "player": "ana", "text": "hi"}'
EVENTS = as_bytes(interleave([werewolf_game(f"g{number}") for number in range(6)]))


def analysed(events):
    outcomes = map(Analyzer().process, events)
    return b"".join(outcome + b"\n" for outcome in outcomes if isinstance(outcome, bytes))


def saved(path, events):
    path.write_bytes(b"\n".join(events) + b"\n")
    return path


@pytest.fixture
def games(tmp_path):
    return saved(tmp_path / "games.jsonl", EVENTS)


def test_predictions_are_the_analyzers_own_bytes(games):
    result = run("replay", games)
    assert result.exit_code == 0
    assert result.stdout_bytes == analysed(EVENTS)


def test_a_game_may_go_on_in_a_packed_second_file(tmp_path):
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(b"\n".join(EVENTS[100:])))
    result = run(
        "replay", saved(tmp_path / "a.jsonl", EVENTS[:100]), tmp_path / "b.jsonl.gz", "-o", tmp_path / "out.gz"
    )
    assert (result.exit_code, result.stdout) == (0, "")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == analysed(EVENTS)


@given(st.lists(st.sampled_from([b"\n", b"\r\n", b"\r", b"\n \n"]), min_size=3, max_size=3), st.integers(1, 60))
def test_lines_are_found_wherever_a_read_ends(tmp_path, ends, chunk):
    content = b"".join(HI + end for end in ends) + HI
    (tmp_path / "in.jsonl").write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(event_lines, "_CHUNK_BYTES", chunk)
        lines = [row["line"] for row in rows_of(run("convert", tmp_path / "in.jsonl"))]
    assert lines == [number for number, line in enumerate(content.splitlines(), 1) if line == HI]


def test_rejections_name_their_place_and_stop_nothing(tmp_path):
    huge = json.dumps({"game": "g", "player": "a", "text": "x" * 3 * MAX_EVENT_BYTES}).encode()
    events = [b"\x1b[2Jnot json", EVENTS[0], b"", EVENTS[0], b'{"game": "g", "player": "a", "text": 5}', huge, HI]
    result = run("replay", saved(tmp_path / "in", events), "--left-out", tmp_path / "left.jsonl")
    assert result.exit_code == 1
    assert result.stdout_bytes == analysed([EVENTS[0], HI])
    assert re.search(r'in:5: rejected: .*\$\.text.*"text": 5', result.stderr)
    assert "in:1: rejected" in result.stderr
    assert "\x1b" not in result.stderr
    assert "2 analysed, 1 skipped, 3 rejected" in result.stderr
    left = [json.loads(line) for line in (tmp_path / "left.jsonl").read_text().splitlines()]
    assert sorted((row["line"], row["fate"]) for row in left) == [
        (1, "rejected"),
        (4, "skipped"),
        (5, "rejected"),
        (6, "rejected"),
    ]


@pytest.mark.parametrize("content", [b"", b"\n", b'{"game": "g"}\n', b"\x1f\x8bbroken", b"\x89PNG\r\n\x1a\n"])
def test_when_nothing_can_be_done_the_old_output_stays(tmp_path, content):
    (tmp_path / "in.jsonl").write_bytes(content)
    (tmp_path / "out.csv").write_text("old")
    result = run("replay", tmp_path / "in.jsonl", "-o", tmp_path / "out.csv", "--report", tmp_path / "out.html")
    assert result.exit_code == 2
    assert "in.jsonl" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


def test_a_truncated_archive_gives_what_it_holds(tmp_path):
    (tmp_path / "in.gz").write_bytes(gzip.compress(b"\n".join(EVENTS))[:-200])
    result = run("replay", tmp_path / "in.gz")
    assert result.exit_code == 1
    assert len(result.stdout_bytes) > len(analysed(EVENTS)) / 2
    assert analysed(EVENTS).startswith(result.stdout_bytes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "{games}"], "already an input"),
        (["-o", "{games}.html", "--report", "{games}.html"], "already an input or an output"),
        (["-o", "{games}.missing/out.jsonl"], "does not exist"),
        (["--learn", "--jobs", "2"], "--learn does not go with --jobs"),
        (["--save-model", "{games}.model"], "needs --learn"),
        (["--kafka", "127.0.0.1:1", "-o", "{games}.out"], "--output does not go with --kafka"),
    ],
)
def test_options_that_cannot_work_are_refused(games, options, message):
    result = run("replay", games, *(option.format(games=games) for option in options))
    assert result.exit_code == 2
    assert message in result.stderr
    assert list(games.parent.iterdir()) == [games]


def test_a_folder_is_read_without_its_labels_pictures_and_output(games):
    folder = games.parent
    for name in ("games.acts.jsonl", "photo.png", "README.txt", ".hidden.txt", "out.jsonl"):
        (folder / name).write_text("not chat")
    result = run("replay", folder, "-o", folder / "out.jsonl")
    assert result.exit_code == 0
    assert "skipped 1: label file" in result.stderr
    assert (folder / "out.jsonl").read_bytes() == analysed(EVENTS)
    (folder / "unknown.txt").write_text("not chat")
    assert run("replay", folder, "-o", folder / "out.jsonl").exit_code == 1


def test_tables_and_parquet_hold_the_predictions_and_their_places(tmp_path):
    from pyarrow import parquet

    formula = {"game": "g0", "player": "=cmd", "text": "=1+1", "ts": "2026-03-14T10:00:00Z"}
    events = saved(tmp_path / "in.jsonl", [*EVENTS, *as_bytes([formula])])
    expected = rows_of(run("replay", events, "--line-numbers"))
    assert [row["line"] for row in expected] == list(range(1, len(EVENTS) + 2))
    for name in ("out.csv", "out.parquet"):
        assert run("replay", events, "-o", tmp_path / name).exit_code == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        text_rows = list(csv.DictReader(file))
    typed_rows = parquet.read_table(tmp_path / "out.parquet").to_pylist(maps_as_pydicts="strict")
    for want, text, typed in zip(expected, text_rows, typed_rows, strict=True):
        for field in ("file", "line", "game", "n", "type", "act", "act_p"):
            assert typed[field] == want.get(field)
            assert text[field] == str(want.get(field, ""))
        assert typed["suspicion"] == json.loads(text["suspicion"] or "null") == want.get("suspicion")
        assert typed["personality"] == want.get("personality")
        assert typed["players"] == want.get("players")
        assert typed["player_suspicion"] == want.get("suspicion", {}).get(want.get("player"))
    assert (text_rows[-1]["text"], typed_rows[-1]["text"]) == ("'=1+1", "=1+1")
    assert typed_rows[-1]["ts"].isoformat() == "2026-03-14T10:00:00+00:00"


def test_a_report_holds_every_game_and_nothing_private(games, tmp_path):
    result = run("replay", games, "--report", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text()
    assert result.stdout_bytes == analysed(EVENTS)
    assert all(f'"g{number}"' in page for number in range(6))
    assert "secret wolf talk" not in page


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_game_that_is_all_private_is_reported_even_if_it_never_ends(tmp_path, jobs):
    hidden = [{"game": game, "player": "a", "text": "x", "channel": "general"} for game in ["lost"] + ["late"] * 30]
    events = as_bytes([*hidden, {"game": "late", "player": "a", "text": "in the open"}])
    summary = run("replay", saved(tmp_path / "in.jsonl", events), "--jobs", jobs).stderr
    assert re.search(r"every message is private.*\(game lost\)", summary)


def test_jobs_change_nothing(tmp_path):
    events = as_bytes(interleave([werewolf_game(number, lines_a_day=60) for number in range(30)]))
    events[50:50] = [b"bad", events[3], b'{"game": "7", "player": "x", "text": "an integer id, now a string"}']
    path = saved(tmp_path / "in.jsonl", events)
    one, three = run("replay", path), run("replay", path, "--jobs", 3)
    assert one.stdout_bytes == analysed(events)
    assert (three.exit_code, three.stdout_bytes, three.stderr) == (1, one.stdout_bytes, one.stderr)


def test_parked_games_come_back_whole():
    late = [b'{"game": "quiet", "seq": 0, "player": "a", "text": "x", "channel": "c"}', *EVENTS[:40]]
    crowd = [b'{"game": %d, "player": "a", "text": "hi"}' % number for number in range(2400)]
    events = [*late, *crowd[:800], *EVENTS[:300], *crowd[800:], *EVENTS[300:], *EVENTS[:40]]
    with closing(Replayer(Model.shipped(), memory_budget=0)) as replayer:
        outcomes = [
            outcome for start in range(0, len(events), 100) for outcome in replayer.process(events[start:][:100])
        ]
        assert len(replayer.analyzer.games) < 700
        assert replayer.all_private() == ["quiet"]
    assert outcomes == list(map(Analyzer().process, events))


def test_pace_keeps_each_games_gaps():
    clock = [0.0]
    times = [
        ("a", 1000),
        ("a", 1010),
        ("b", 5),
        ("a", 1004),
        ("a", 1014),
        ("b", 15),
        ("a", 99_000),
        ("c", None),
        ("c", None),
    ]
    events = as_bytes({"game": game, "ts": ts, "player": "p", "text": "x"} for game, ts in times)
    batch = Batch("f", range(len(events)), events, converted=False)
    slowed = paced([batch], 2, 30, now=lambda: clock[0], sleep=lambda wait: clock.append(clock.pop() + wait))
    assert [clock[0] for _ in slowed] == [0, 5, 5, 5, 7, 10, 37, 37, 37.5]


@pytest.mark.parametrize(
    ("options", "line"),
    [([], HI), (["--format", "irc", "--kind", "werewolf"], b"12:00 <ana> hi")],
    ids=["events", "irc"],
)
def test_a_live_pipe_is_answered_line_by_line(options, line):
    with subprocess.Popen([*COMMAND, "-", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        for n in range(2):
            child.stdin.write(line + b"\n")
            assert select.select([child.stdout], [], [], 240)[0]
            assert json.loads(child.stdout.readline())["n"] == n
        child.stdin.close()
        assert child.wait() == 0


def test_being_stopped_leaves_the_old_output_and_no_draft(tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    with subprocess.Popen([*COMMAND, "-", "-o", tmp_path / "out.jsonl"], stdin=subprocess.PIPE, bufsize=0) as child:
        child.stdin.write(HI + b"\n")
        until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*")), "a prediction", patience=240)
        child.send_signal(signal.SIGTERM)
        assert child.wait() == 143
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.jsonl", "old")]


def test_a_terminal_gets_a_readable_view_that_text_cannot_steer(tmp_path):
    sly = {"game": "g", "player": "[red]\x1b[2J", "text": "\x1b]0;title\x07 [bold]hi[/] :smile:"}
    path = saved(tmp_path / "in.jsonl", as_bytes([*werewolf_game("friday", lines_a_day=2), sly]))
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [*COMMAND, path, "--transcript"], stdout=terminal, env=os.environ | {"COLUMNS": "120"}
    ) as child:
        os.close(terminal)
        with suppress(OSError):
            while more := os.read(screen, 65536):
                shown += more
    os.close(screen)
    text = re.sub(r"\x1b\[[\d;]*m", "", shown.decode())
    assert child.returncode == 0
    assert "\x1b" not in text
    assert r"[red]\x1b[2J: \x1b]0;title\x07 [bold]hi[/] :smile:" in text
    assert re.search(r"friday +werewolf, \d+ messages", text)
    assert re.search(r"\d+% #* +wolf", text)
    assert "Wolves found in" in text
    assert "secret wolf talk" not in text


@pytest.mark.kafka
def test_kafka_gets_each_game_in_order_under_its_key(stream, tmp_path):
    (tmp_path / "talk.txt").write_text("ana: hi\nbo: hello\n")
    files = [saved(tmp_path / "in.jsonl", [b"bad", *EVENTS]), tmp_path / "talk.txt"]
    result = run("replay", *files, "--kafka", stream.settings.hosts, "--prefix", stream.settings.prefix)
    assert (result.exit_code, result.stdout) == (1, "")
    records = stream.read(stream.settings.events, len(EVENTS) + 2)
    assert [record.value for record in records if record.key == b"g3"] == [raw for raw in EVENTS if b'"g3"' in raw]
    assert [json.loads(record.value)["seq"] for record in records if record.key == b"talk"] == [0, 1]
