"""A worker of release 0.1.0, taken from the repository's history, hands its running games to this one."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support.kafka_rig import Process
from support.release import assert_close
from support.server import TELLSTREAM
from support.simulated import interleave, werewolf_game

from tellstream.streams.kafka.writer import place_of

RELEASE = "eb4de7b"
pytestmark = pytest.mark.kafka


@pytest.fixture(scope="module")
def old(pytestconfig):
    """The environment in which this interpreter runs the release. The folder is kept, and so its compiled kernels."""
    command = ["git", "archive", "--prefix=tellstream/", RELEASE, "app", "models", "schemas", "streams"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone with commit {RELEASE}: git fetch --unshallow")
    folder = pytestconfig.cache.mkdir(RELEASE)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    env = {"PYTHONPATH": str(folder)}
    with Process(sys.executable, "-c", "import tellstream.streams.kafka.worker as w; print(w.__file__)", env=env) as it:
        assert it.child.wait() == 0 and it.output.startswith(str(folder))
    # It compiles its kernels now, not while a test waits for its worker.
    event = b'{"game": "g", "player": "ana", "text": "hi"}'
    subprocess.run([*TELLSTREAM, "replay", "-"], input=event, env=os.environ | env, check=True)
    return env


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_nothing_is_lost_or_repeated_by_an_upgrade_in_mid_game(stream, old, ending, tmp_path):
    games = [werewolf_game(f"g{number}") for number in range(12)]
    # Without `seq`, an event that both workers handled would show twice.
    games[::2] = [[event | {"seq": None} for event in game] for game in games[::2]]
    events = interleave(games)
    saved, answered, waiting, later = (events[len(events) * n // 4 : len(events) * (n + 1) // 4] for n in range(4))
    retries = [event for event in saved + answered if event["seq"] is not None]

    def send(events):
        """All to one partition, so that most are forwarded."""
        stream.send(events, partition=0)

    assert {place_of(game[0]["game"], 4)[1] for game in games} == {0, 1, 2, 3}
    worker = stream.start("worker", env=old)
    send(saved)
    stream.predictions(len(saved))
    assert worker.stop() == 0
    worker = stream.start("worker", env=old)
    send(answered)
    stream.predictions(len(saved + answered))
    getattr(worker, ending)()
    send(waiting + retries)
    worker = stream.start("worker")
    send(later)
    stream.predictions(len(events))
    assert worker.stop() == 0

    (file := tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, events)))
    with Process(*TELLSTREAM, "replay", file, "-o", tmp_path / "old.jsonl", env=old) as it:
        assert it.child.wait() == 0
    expected = [json.loads(line) for line in (tmp_path / "old.jsonl").read_text().splitlines()]
    got = stream.predictions()
    assert stream.rejected() == []
    for game in games:
        name = game[0]["game"]
        now, then = [json.loads(line) for line in got[name]], [it for it in expected if it["game"] == name]
        assert_close(now, then, tolerance=1)
        for new, before in zip(now, then, strict=True):
            echoed = {*game[new["n"]], "model"}
            assert {field: new.get(field) for field in echoed} == {field: before.get(field) for field in echoed}
