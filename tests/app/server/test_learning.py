"""Learning, versions and rollback in `serve`, on a simulated community whose wolves give themselves away."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.server import Server, analysed, eventually
from support.simulated import werewolf_game

from tellstream.app.cli import main
from tellstream.models import Analyzer, Model
from tellstream.streams.kafka.registry import open_registry
from tellstream.streams.kafka.settings import KafkaSettings


def telling_game(game):
    events = werewolf_game(game)
    teams = events[-1]["teams"]
    tell = {"wolf": " forsooth, by the moon", "village": " indeed, by the sun"}
    return [it | {"text": it["text"] + tell[teams[it["player"]]]} if "text" in it else it for it in events]


def models(server, *arguments):
    return CliRunner(env={"TELLSTREAM_KAFKA": None}).invoke(main, ["models", *arguments, "--data", str(server.data)])


def lessons(server):
    return sum(it["lessons"] for it in server.get("/models").json["standings"] if it["task"] == "deception")


def model_of(server, event):
    return server.post(event).json["results"][0]["prediction"]["model"]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A server that has promoted a challenger while the game `early` was running."""
    with Server(tmp_path_factory.mktemp("learning")) as server:
        server.publish(telling_game("early")[:5])
        server.publish([event for index in range(38) for event in telling_game(f"lesson-{index}")])
        eventually(lambda: lessons(server) == 38, 500)
        assert server.metric("tellstream_promotions_total") >= 1
        yield server


def test_new_games_get_the_promoted_model_and_running_games_keep_theirs(taught):
    serving = taught.get("/models").json["serving"]
    assert serving != Model.shipped().version
    assert model_of(taught, {"game": "late", "player": "ana", "text": "hi"}) == serving
    early = telling_game("early")[:-1]
    taught.publish(early[5:])
    assert taught.history("early") == analysed(early)
    assert taught.metric('tellstream_learner_lessons{task="deception"}') == lessons(taught)
    versions = taught.get("/models").json["versions"]
    assert [it["version"] for it in versions if it["stranger"]] == [Model.shipped().version]


def test_a_saved_version_gives_the_same_predictions(taught, tmp_path):
    events = telling_game("saved")[:-1]
    taught.publish(events)
    assert models(taught, "save", taught.game("saved")["model"], str(tmp_path / "model")).exit_code == 0
    analyzer = Analyzer(Model.load(tmp_path / "model"))
    assert taught.history("saved") == [analyzer.analyze(event) for event in events]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_learning_survives_a_kill_and_the_learner_does_not(taught):
    serving, before, pid = taught.get("/models").json["serving"], lessons(taught), taught.process.pid
    (learner,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    taught.kill()
    eventually(lambda: not is_running(learner))
    taught.start()
    assert model_of(taught, {"game": "restarted", "player": "ana", "text": "hi"}) == serving
    taught.publish(telling_game("one-more"))
    assert eventually(lambda: lessons(taught) - before, 500) == 1


def test_a_rollback_takes_effect_at_once_and_can_be_undone(taught):
    promoted, previous, *_ = [it["version"] for it in json.loads(models(taught, "--json").output)["versions"]]
    assert model_of(taught, line := {"game": "before-rollback", "player": "ana", "text": "hi"}) == promoted
    assert previous in models(taught, "rollback").output
    assert model_of(taught, line | {"game": "after-rollback"}) == previous
    assert model_of(taught, line) == promoted
    assert f"{previous}  serving" in models(taught).output
    assert models(taught, "rollback", promoted).exit_code == 0
    assert model_of(taught, line | {"game": "after-undoing"}) == promoted


def test_an_unknown_version_or_folder_is_refused(taught, tmp_path):
    unknown = models(taught, "rollback", "nonesuch")
    assert (unknown.exit_code, "no model version" in unknown.output) == (2, True)
    empty = models(Server(tmp_path))
    assert (empty.exit_code, "holds no model versions" in empty.output) == (2, True)


@pytest.mark.kafka
def test_a_rollback_on_kafka(kafka, prefix):
    first, second = Model({"part": b"1"}), Model({"part": b"2"})

    async def promote():
        async with open_registry(KafkaSettings(kafka, prefix)) as registry:
            registry.adopt(first)
            registry.put(second)
            registry.activate(second.version, "better")
            await registry.save()

    def run(*arguments):
        return CliRunner().invoke(main, ["models", "--kafka", kafka, "--prefix", prefix, *arguments])

    assert "holds no model versions" in run().output
    asyncio.run(promote())
    assert json.loads(run("--json").output)["serving"] == second.version
    assert run("rollback").exit_code == 0
    assert json.loads(run("--json").output)["serving"] == first.version
