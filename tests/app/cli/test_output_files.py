"""No command writes over an input or a chat log."""

import os
import subprocess
import sys

import pytest
from support.archives import TALK, WRITERS, run

CHAT = WRITERS["chat.csv"][1](TALK)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_bytes(CHAT)


@pytest.mark.parametrize(
    "command",
    [
        "replay --report",
        "replay -o",
        "replay --left-out",
        "convert -o",
        "train --worth-labelling",
        "code apply --text message --label speaker -o",
        "oneshot predict --text message -o",
    ],
)
@pytest.mark.parametrize("name", ["in.csv", "other.csv"])
def test_a_forgotten_output_name_costs_no_chat_log(tmp_path, command, name):
    (tmp_path / name).write_bytes(CHAT)
    result = run(*command.split(), name, "in.csv")
    assert (result.exit_code, (tmp_path / name).read_bytes()) == (2, CHAT)
    assert name in result.stderr


@pytest.mark.parametrize("name", WRITERS)
def test_no_format_is_overwritten_even_in_a_folder_that_is_read(tmp_path, name):
    (tmp_path / name).write_bytes(content := WRITERS[name][1](TALK))
    assert run("convert", ".", "-o", name).exit_code == 2
    assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize(
    ("name", "content"),
    [("wide.txt", "ana: hi\n".encode("utf-16")), ("in.acts.jsonl", b'{"seq": 1, "act": "denial"}\n')],
)
def test_labels_and_chat_in_another_encoding_are_kept(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert (run("convert", "in.csv", "-o", name).exit_code, (tmp_path / name).read_bytes()) == (2, content)


def test_an_input_is_known_under_any_name(tmp_path):
    run("convert", "in.csv", "-o", "events.jsonl")
    os.link("events.jsonl", "link.jsonl")
    assert "already an input" in run("convert", "events.jsonl", "-o", "link.jsonl").stderr
    with (tmp_path / "events.jsonl").open() as file:
        command = [sys.executable, "-m", "tellstream.app", "convert", "-", "-o", "events.jsonl"]
        assert b"already an input" in subprocess.run(command, stdin=file, capture_output=True).stderr


@pytest.mark.parametrize("command", ["replay", "convert"])
@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.csv", "out.xlsx", "out.parquet"])
def test_a_command_replaces_its_own_earlier_output(command, name):
    report = ["--report", "out.html"] if command == "replay" else []
    for _ in range(2):
        assert run(command, ".", "-o", name, "--left-out", "left.jsonl", *report).exit_code == 0
