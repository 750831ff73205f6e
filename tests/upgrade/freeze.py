"""Has a release store one of everything, from simulated games, and packs it as a fixture for all later releases.

    PYTHONPATH=tests python tests/upgrade/freeze.py path/to/its/bin/tellstream KAFKA_ADDRESS tests/fixtures/0.1.0.tar.xz

`support/release.py` says what the archive holds. It is packed whole so that xz stores the shipped weights only once.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import msgspec
from support.kafka_rig import Process, Stream, until
from support.release import FOREVER, TOPICS
from support.server import RUDE
from support.simulated import as_bytes, community_game

LESSONS = 45
CODED = {
    "luck": ["no idea so just a lucky pick", "it is all random to me"],
    "greed": ["they will take the big prize", "they will go for the money"],
}
BOLD = "I travelled abroad and climbed a wild mountain. It was an exciting adventure and I loved the risk! " * 4
WARY = "I am afraid that I will fail. I do not like to go out, and I worry alone in my room at night. " * 4


def meal(game):
    events = [
        {"type": "game_start", "kind": "restaurant", "players": ["jo", "rex"], "menu": ["soup", "pie"]}
        | {"parts": {"jo": "waitress", "rex": "customer"}},
        {"player": "jo", "text": "hello, what would you like?"},
        {"player": "rex", "text": "soup, and hurry up"},
        {"type": "action", "player": "rex", "action": "EAT", "object": "flowers"},
        {"type": "action", "player": "jo", "action": "PUTDOWN", "object": "soup"},
        {"player": "jo", "text": "here you are, enjoy"},
        {"type": "game_end", "ratings": {"jo": ["kind", "polite"], "rex": ["rude", "crazy"]}},
    ]
    return [{"game": game, "seq": seq, **event} for seq, event in enumerate(events)]


def quarrel(game):
    lines = [("ana", "hi"), ("bo", RUDE), ("ana", "calm down"), ("bo", "sorry")]
    return [{"game": game, "seq": seq, "player": who, "text": text} for seq, (who, text) in enumerate(lines)]


EARLY, LATE, DINER = community_game("early"), community_game("late"), meal("diner")
TAUGHT = [
    *(event for number in range(LESSONS) for event in community_game(f"lesson-{number}")),
    *meal("rated"),
    {"game": "lesson-0", "seq": 1000, "type": "label", "of": 2, "act": "denial"},
]
FIRST = [*EARLY[:30], *DINER[:4], *(it for game in ("rude", "dismissed", "deleted") for it in quarrel(game)[:3])]
SECOND = LATE[:30]
REST = [*EARLY[30:], *LATE[30:], *DINER[4:], quarrel("rude")[3], quarrel("dismissed")[3]]
PROBE = [
    *community_game("probe"),
    *meal("probe-meal"),
    *({"game": "probe-chat", "player": "ana", "text": texts[0]} for texts in CODED.values()),
    *({"game": "probe-chat", "type": "profile", "player": "ana", "text": text} for text in (BOLD, WARY)),
]


def run(*arguments):
    return subprocess.run([TELLSTREAM, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout


def write(name, events):
    (OUT / name).write_bytes(b"\n".join(as_bytes(events)) + b"\n")
    return OUT / name


@contextmanager
def serving(*options):
    with Process(TELLSTREAM, "serve", "--port", 0, "--retention", "36500d", *options) as server:
        url = server.says(r"http://127\.0\.0\.1:\d+")[0]

        def ask(path, body=None, method=None):
            request = urllib.request.Request(url + path, None if body is None else json.dumps(body).encode(), {}, None)
            request.method = method or ("GET" if body is None else "POST")
            request.add_header("Content-Type", "application/json")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
                return json.loads(reply.read() or "null")

        yield ask
        server.stop()


def play(ask):
    """Returns what the server says of itself at the end."""

    def count(game):
        return next((it["n"] + 1 for it in ask("/games")["games"] if it["game"] == game), 0)

    def lessons():
        return sum(it["lessons"] for it in ask("/models")["standings"])

    ask("/events", [*FIRST, {"game": "early", "type": "vote"}])
    until(lambda: count("deleted") == count("dismissed") == 3, "the first games")
    ask("/games/dismissed/dismissal", {})
    ask("/games/deleted", method="DELETE")
    ask("/events", TAUGHT)
    until(lambda: lessons() >= LESSONS + 2, "the lessons", pause=2)
    assert len(ask("/models")["versions"]) > 1, "nothing was promoted"
    for attempt in range(100):
        ask("/events", {"game": f"knock-{attempt}", "player": "ana", "text": "hi"})
        until(lambda: count(f"knock-{attempt}"), "an answer", pause=1)  # noqa: B023
        if ask(f"/games/knock-{attempt}")["model"] == ask("/models")["serving"]:
            break
    ask("/events", SECOND)
    until(lambda: count("late") == len(SECOND), "the last game")
    return {name: ask(f"/{name}") for name in ("games", "models", "rejections")}


def freeze_serve():
    with serving("--data", OUT / "serve", *FOREVER) as ask:
        said = play(ask)
    with (
        tempfile.TemporaryDirectory() as copy,
        serving("--data", shutil.copytree(OUT / "serve", Path(copy) / "data"), "--no-learn", *FOREVER) as ask,
    ):
        return said | {"rest": [it["prediction"] for it in ask("/events", REST)["results"]]}


def freeze_kafka(address):
    with Stream(address) as stream:
        place = ("--kafka", address, "--prefix", stream.settings.prefix, "--partitions", 2)
        with (
            Process(TELLSTREAM, "worker", *place, "--metrics-port", 0, *FOREVER),
            Process(TELLSTREAM, "learner", *place, "--metrics-port", 0) as learner,
            serving("--data", OUT / "serve-kafka", *place) as ask,
        ):
            learner.says("Learning, with model")
            said = play(ask)
        topics = {
            name: [
                (it.partition, it.offset, it.key, it.value, list(it.headers))
                for it in stream.read(f"{stream.settings.prefix}.{name}")
            ]
            for name in TOPICS
        }
        (OUT / "topics.msgpack").write_bytes(msgspec.msgpack.encode(topics))
        before = len(topics["predictions"])
        with Process(TELLSTREAM, "worker", *place, "--metrics-port", 0, *FOREVER):
            stream.send(REST)
            after = stream.predictions(before + len(REST))
        rest = [json.loads(after[event["game"]][event["seq"]]) for event in REST]
        return said | {"prefix": stream.settings.prefix, "rest": rest}


def freeze_models():
    taught, probe = write("taught.jsonl", TAUGHT), write("probe.jsonl", PROBE)
    run("train", taught, "-o", OUT / "trained")
    run("train", taught, "--from-scratch", "--only", "deception", "-o", OUT / "trained-from-scratch")
    run("replay", taught, "--learn", "--save-model", OUT / "learned")
    with tempfile.TemporaryDirectory() as folder:
        sheet, people = Path(folder) / "sheet.csv", Path(folder) / "people.csv"
        coded = [f"{text} {row},{code}" for row in range(15) for code, texts in CODED.items() for text in texts]
        sheet.write_text("\n".join(["message,code", *coded]))
        run("code", "train", sheet, "--text", "message", "--label", "code", "--trees", 20, "-o", OUT / "coder")
        rows = [
            f"{row},{(WARY, BOLD)[row % 2]!r},{('Stay', 'Enter')[row % 2]},{1 + 3 * (row % 2) + row / 200},{row % 7}"
            for row in range(40)
        ]
        people.write_text("\n".join(["id,text,entry,daring_mean,tidy_mean", *rows]).replace("'", '"'))
        run("oneshot", "train", people, "--game", "entry", "--attribute", "*_mean", "-o", OUT / "oneshot")
    options = {name: ("--model", OUT / name) for name in ("trained", "trained-from-scratch", "learned")}
    options |= {"shipped": (), "coder": ("--coder", f"why={OUT / 'coder'}")}
    options |= {"oneshot": ("--profile-model", OUT / "oneshot")}
    return {name: list(map(json.loads, run("replay", probe, *it).splitlines())) for name, it in options.items()}


if __name__ == "__main__":
    TELLSTREAM, address, archive = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        OUT = Path(folder)
        write("rest.jsonl", REST)
        said = {"probe": freeze_models(), "serve": freeze_serve(), "kafka": freeze_kafka(address)}
        shipped = said["probe"]["shipped"][0]["model"]
        run("models", "save", shipped, OUT / "shipped", "--data", OUT / "serve")
        (OUT / "said.json").write_text(json.dumps(said))
        with tarfile.open(archive, "w:xz", preset=8) as packed:
            for path in sorted(OUT.iterdir()):
                packed.add(path, path.name, filter=lambda it: it.replace(uid=0, gid=0, uname="", gname="", deep=False))
