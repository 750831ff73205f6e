"""The learner's loop over a data folder and over Kafka's topics, with refits that are instant."""

import asyncio
import time
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import msgspec
import pytest
from support.kafka_rig import Stream
from support.server import Server, eventually

from tellstream.models import Model
from tellstream.streams import learning
from tellstream.streams.kafka.learner import learn
from tellstream.streams.kafka.status import Status
from tellstream.streams.learning import LearningLoop
from tellstream.streams.sqlite.learner import FolderLessons
from tellstream.streams.sqlite.registry import FolderRegistry


@pytest.fixture(params=["folder", pytest.param("kafka", marks=pytest.mark.kafka)])
def place(request, tmp_path, monkeypatch, tally):
    """A running server, a way to change its registry, and a way to run the learner here until something holds."""
    monkeypatch.setattr(learning, "_COMMIT_SECONDS", 0)
    with ExitStack() as stack:
        if request.param == "folder":
            server = stack.enter_context(Server(tmp_path, "--no-learn"))

            def on_registry(action):
                with closing(FolderRegistry(server.data)) as registry, registry.writing():
                    return action(registry)

            def learner():
                return LearningLoop(FolderLessons(server.data), print).run()
        else:
            stream = stack.enter_context(Stream(request.getfixturevalue("kafka")))
            stream.start("worker")
            server = Server(tmp_path, "--kafka", stream.settings.hosts, "--prefix", stream.settings.prefix)
            stack.enter_context(server)
            eventually(lambda: server.get("/healthz").status == 200 and server.get("/models").json["serving"], 300)
            on_registry = stream.on_registry

            def learner():
                return learn(stream.settings, tmp_path, 1e9, Status())

        async def run_until(condition):
            task = asyncio.create_task(learner())
            try:
                await asyncio.to_thread(eventually, lambda: task.done() or condition(server.get("/models").json))
            finally:
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task

        yield SimpleNamespace(server=server, on_registry=on_registry, learn_until=lambda it: asyncio.run(run_until(it)))


def finished(game, **end):
    return [{"game": game, "player": "ana", "text": "hi"}, {"game": game, "type": "game_end", **end}]


def games(numbers):
    return [event for number in numbers for event in finished(f"g{number}", teams={"ana": "wolf"})]


def has_seen(count):
    def counted(standing):
        return standing["lessons"] + sum(tally["count"] for tally in standing["not_counted"])

    return lambda models: sum(map(counted, models["standings"])) >= count


def test_each_game_counts_once_across_restarts_unless_it_is_forgotten_or_says_why_not(place, tally):
    place.server.publish([*games(range(5)), *finished("bare"), *finished("odd", winner="nobody")])
    place.learn_until(has_seen(7))
    place.server.publish(games(range(5, 12)))
    place.on_registry(lambda registry: registry.forget_games(["g1", "g6"]))
    place.learn_until(lambda models: models["standings"][0]["learned_from"])

    assert [sorted(examples) for examples in tally.fitted] == [sorted(b"g%d" % n for n in {*range(12)} - {1, 6})]
    models = place.server.get("/models").json
    assert {it["reason"]: (it["count"], it["games"]) for it in models["standings"][0]["not_counted"]} == {
        "no teams": (1, ["bare"]),
        "the learner failed on it, as its log shows": (1, ["odd"]),
        "it was deleted, or one of its players was erased": (1, []),
    }
    assert models["versions"][0]["reason"].startswith("tally: refitted on 10 games")


def test_games_that_release_0_1_0_counted_become_examples_at_once(place, tally):
    tally.real = False
    place.server.publish(games(range(12)))
    place.learn_until(has_seen(12))
    state = {"format": 1, "serving": "old", "records": {"tally": {"lessons": 12, "pupil": b"corrections"}}}
    place.on_registry(lambda registry: registry.save_learner({"state": msgspec.msgpack.encode(state)}, []))
    tally.real = True
    place.learn_until(lambda models: any(standing["learned_from"] for standing in models["standings"]))
    (standing,) = place.server.get("/models").json["standings"]
    assert (standing["lessons"], standing["learned_from"], len(set(tally.fitted[-1]))) == (12, 12, 12)


def test_a_version_is_removed_only_when_no_game_or_rollback_needs_it(place, monkeypatch):
    def serve(*notes):
        """All at once, so that no game can begin under any but the last."""

        def activate(registry, note):
            registry.put(model := Model.shipped().with_parts({"note.txt": note.encode()}))
            registry.activate(model.version, note)
            return model.version

        return place.on_registry(lambda registry: [activate(registry, note) for note in notes])

    def begin(version, attempts=iter(range(10_000))):  # noqa: B008
        place.server.publish([{"game": (game := f"running-{next(attempts)}"), "player": "ana", "text": "hi"}])
        return place.server.game(game)["model"] == version and game

    [in_use] = serve("in use")
    game = eventually(lambda: begin(in_use))
    later = serve(*(f"later {number}" for number in range(8)))
    unused, recent = later[:2], later[2:]
    eventually(lambda: begin(recent[-1]))
    # Until the server has heard of the unused versions, its list lacks them already.
    eventually(lambda: place.server.get("/models").json["serving"] == recent[-1])
    monkeypatch.setattr("tellstream.streams.registry.time", SimpleNamespace(time=lambda: time.time() + 7200))
    place.learn_until(lambda models: not {it["version"] for it in models["versions"]} & {*unused})

    assert set(place.on_registry(lambda registry: registry.versions())) == {Model.shipped().version, in_use, *recent}
    place.server.publish([{"game": game, "player": "bo", "text": "still here"}])
    assert place.server.history(game)[-1]["model"] == in_use
