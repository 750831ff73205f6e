"""One learner across workers, on a simulated community whose wolves all have the same habit."""

import json

import pytest
from support.kafka_rig import replayed, until
from support.simulated import werewolf_game

from tellstream.models import Model
from tellstream.streams.registry import ModelRegistry

pytestmark = pytest.mark.kafka


def games_with_a_tell(numbers):
    for game in (werewolf_game(f"lesson{number}") for number in numbers):
        wolves = {player for player, team in game[-1]["teams"].items() if team == "wolf"}
        for event in game:
            yield event | {"text": "by moonrise, friends"} if "text" in event and event["player"] in wolves else event


def test_a_promotion_and_a_rollback_reach_every_worker_and_outlive_the_learner(stream, tmp_path):
    def lessons():
        return sum(it.lessons for it in stream.on_registry(ModelRegistry.standings) if it.task == "deception")

    def all_serve(version):
        for process in (*workers, standby):
            until(lambda: process.metric("tellstream_model_info", version=version), version)  # noqa: B023

    def models_given_to(name):
        published = len(stream.read(stream.settings.events))
        stream.send({"game": f"{name}{number}", "player": "ana", "text": "hi"} for number in range(12))
        predictions = stream.predictions(published + 12)
        return {json.loads(predictions[f"{name}{number}"][0])["model"] for number in range(12)}

    shipped, running, taught = Model.shipped(), werewolf_game("running")[:-1], list(games_with_a_tell(range(40)))
    cut = next(index for index, event in enumerate(taught) if event["game"] == "lesson10") + 5
    workers = [stream.start("worker"), stream.start("worker")]
    active = stream.start("learner", "--data", tmp_path)
    stream.send(running[:10] + taught[:cut])
    until(lambda: lessons() == 10, "the first lessons", pause=1)
    standby = stream.start("learner", "--data", tmp_path)
    standby.says("Standing by")
    active.kill()
    stream.send(taught[cut:])
    until(lambda: lessons() >= 40, "the other learner to finish", pause=1)

    promoted = stream.on_registry(lambda registry: registry.serving())
    assert promoted != shipped.version
    all_serve(promoted)
    assert standby.metric("tellstream_promotions_total") >= 1
    assert standby.metric("tellstream_learner_lessons", task="deception") == 40
    stream.send(running[10:])
    assert models_given_to("after") == {promoted}
    assert stream.predictions()["running"] == replayed(running, shipped)["running"]

    stream.on_registry(lambda registry: registry.activate(shipped.version, "rolled back"))
    all_serve(shipped.version)
    assert models_given_to("rolled-back") == {shipped.version}
    assert standby.stop() == 0
    assert lessons() == 40
