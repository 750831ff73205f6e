"""What release 0.1.0 stored, from simulated games. `upgrade/freeze.py` wrote it, and it never changes.

- `serve`: a data folder. `early` (on the shipped model), `late` (on a promoted one), `diner`, `rude` and `dismissed`
  are running, `deleted` is deleted, and `lesson-N` and `rated` have ended and been learned from.
- `topics.msgpack`, `serve-kafka`: the same games on Kafka with the worker killed, and the folder of `serve --kafka`.
- `shipped`, `trained`, `trained-from-scratch`, `learned`: model folders. `learned` has a learner's state.
- `coder`, `oneshot`: from `code train` and `oneshot train`.
- `taught.jsonl`, `rest.jsonl`, `probe.jsonl`: the lessons, the rest of the running games, and games that no model saw.
- `said.json`: the release's own replies, and its predictions for `rest.jsonl` and `probe.jsonl`.
"""

import asyncio
import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from itertools import groupby
from pathlib import Path
from statistics import fmean

import msgspec
import pytest

# However long ago the games were stored, they are still running.
FOREVER = ("--expire-idle", "36500d", "--expire-ended", "36500d")
_COMPACTED = {"cleanup.policy": "compact"}
TOPICS = {
    "events": (2, {"message.timestamp.type": "LogAppendTime"}),
    "predictions": (2, {}),
    "rejected": (1, {}),
    "state": (2, _COMPACTED),
    "models": (1, _COMPACTED),
}


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.said = json.loads((folder / "said.json").read_text())

    def __truediv__(self, name):
        """A path to read. Use `copy` for anything that opening would change."""
        return self.folder / name

    def copy(self, name, to):
        return shutil.copytree(self / name, to)

    def copy_kafka_folder(self, to, prefix):
        """The folder of `serve --kafka`, as if its topics had been called by `prefix`."""
        old = self.said["kafka"]["prefix"]
        file = (self.copy("serve-kafka", to) / f"{old}.predictions.db").rename(to / f"{prefix}.predictions.db")
        with closing(sqlite3.connect(file)) as db, db:
            db.execute("UPDATE positions SET topic = replace(topic, ?, ?)", (old, prefix))

    def events(self, name):
        return [json.loads(line) for line in (self / f"{name}.jsonl").read_text().splitlines()]

    def records(self, topic):
        """Each is a partition, an offset, a key, a value and the headers."""
        return msgspec.msgpack.decode((self / "topics.msgpack").read_bytes())[topic]

    def fill(self, stream):
        """Gives a `Stream` the release's topics. Transactions leave the same gaps, so stored offsets stay true."""

        async def send(topic, records):
            async with stream.producer(transactional_id=f"{topic}.fill") as producer:
                for (number, _), run in groupby(enumerate(records), lambda it: (it[1][0], it[1][1] - it[0])):
                    async with producer.transaction():
                        for _, (_, _, key, value, headers) in run:
                            await producer.send(topic, value, key, number, headers=list(map(tuple, headers)))

        for name, (partitions, configs) in TOPICS.items():
            topic = f"{stream.settings.prefix}.{name}"
            stream.create(topic, partitions, configs)
            asyncio.run(send(topic, sorted(self.records(name), key=lambda record: record[:2])))


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return Release(folder)


def assert_close(now, then, tolerance=0.1):
    """The same lines of the same games, with scores that have moved only as a better reading of a feature might."""
    assert len(now) == len(then)
    scores = [[score for row in rows for score in row.get("suspicion", {}).values()] for rows in (now, then)]
    # Suspicion moves most before the first vote, for which 0.1.0 had weights of its own, and after repeated lines.
    assert fmean(abs(new - old) for new, old in zip(*scores, strict=True)) < tolerance / 2
    heard_anew = set()
    for new, old in zip(now, then, strict=True):
        if abs(new.get("rude", 0) - old.get("rude", 0)) > tolerance:
            heard_anew.add((new["game"], new["player"]))
        same = ("game", "seq", "n", "type", "player", "text")
        assert [new.get(name) for name in same] == [old.get(name) for name in same]
        assert new.get("suspicion") == pytest.approx(old.get("suspicion"), abs=3 * tolerance), (new["game"], new["n"])
        for player, traits in old.get("personality", {}).items():
            # Rudeness is now the harm model's, and these traits follow it.
            moved = {"good", "rude", "kind"} if (new["game"], player) in heard_anew else set()
            for trait in traits.keys() - moved:
                assert new["personality"][player][trait] == pytest.approx(traits[trait], abs=tolerance)
