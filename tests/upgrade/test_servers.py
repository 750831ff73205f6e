"""A data folder and topics from release 0.1.0, each left in mid-game, open whole and go on."""

import json
from urllib.parse import urlencode

import pytest
from support.kafka_rig import Stream
from support.release import FOREVER
from support.server import Server, eventually
from support.simulated import community_game

KEEP = ("--retention", "36500d")


@pytest.fixture(scope="module", params=["serve", pytest.param("kafka", marks=pytest.mark.kafka)])
def upgraded(request, release, tmp_path_factory):
    """This release's server on what 0.1.0 left, and what 0.1.0 said."""
    folder, said = tmp_path_factory.mktemp("upgrade"), release.said[request.param]
    if request.param == "serve":
        release.copy("serve", folder / "data")
        with Server(folder, *KEEP, *FOREVER) as server:
            yield server, said
        return
    with Stream(request.getfixturevalue("kafka")) as stream:
        release.fill(stream)
        release.copy_kafka_folder(folder / "data", prefix := stream.settings.prefix)
        stream.start("worker", *FOREVER)
        stream.start("learner")
        with Server(folder, *KEEP, "--kafka", stream.settings.hosts, "--prefix", prefix) as server:
            eventually(lambda: server.get("/healthz").status == 200 and server.get("/models").json["serving"], 300)
            yield server, said
        stream.check_for_crashes()
        places = [(it.key, json.loads(it.value)["n"]) for it in stream.read(stream.settings.predictions)]
        assert len(places) == len(set(places)), "a prediction was repeated"


def lessons(server):
    return {it["task"]: it["lessons"] for it in server.get("/models").json["standings"]}


def outline(row):
    return [row.get(name) for name in ("game", "seq", "n", "type", "model", "text")], list(row.get("suspicion", ()))


def test_every_game_and_rejection_is_there(upgraded):
    server, said = upgraded
    kept = ("n", "first", "model", "kind", "ended", "players", "messages", "private", "suspicion", "verdict")
    for then in said["games"]["games"]:
        now = server.game(then["game"])
        assert {name: now[name] for name in kept} == {name: then[name] for name in kept}
    reasons = [
        [it["reason"] for it in reply["rejections"]] for reply in (server.get("/rejections").json, said["rejections"])
    ]
    assert reasons[0] == reasons[1] != []


def test_a_dismissal_and_a_deletion_hold(upgraded):
    server, _ = upgraded
    assert [alert["n"] for alert in server.game("rude")["alerts"]] == [1]
    assert server.game("dismissed")["alerts"] == []
    server.post({"game": "deleted", "seq": 3, "player": "bo", "text": "still here"})
    server.publish([{"game": "after-deleted", "player": "bo", "text": "hi"}])
    assert server.game("deleted") is None
    assert {it["game"] for it in server.get("/alerts?state=dismissed").json["alerts"]} >= {"dismissed"}
    assert ("deletion", "deleted") in [(it["action"], it["game"]) for it in server.get("/audit").json["audit"]]


def test_old_lines_can_be_searched(upgraded):
    server, _ = upgraded
    (alert,) = server.game("rude")["alerts"]
    found = server.get(f"/search?{urlencode({'q': alert['text'], 'game': 'rude'})}").json["lines"]
    assert (alert["n"], alert["account"]) in [(it["n"], it["account"]) for it in found]


@pytest.mark.kafka
def test_a_dismissal_and_a_deletion_outlive_their_folder(release, stream, tmp_path_factory):
    release.fill(stream)
    first, second = (tmp_path_factory.mktemp(name) for name in ("first", "second"))
    release.copy_kafka_folder(first / "data", stream.settings.prefix)
    options = (*KEEP, "--kafka", stream.settings.hosts, "--prefix", stream.settings.prefix)

    def shown(server):
        alerts = server.get("/alerts?state=all&kind=harm").json["alerts"]
        return sorted((it["id"], it["state"]) for it in alerts), server.get("/games").json["counts"]["all"]

    with Server(first, *options) as server:
        expected, actions = shown(server), len(server.get("/audit").json["audit"])
        eventually(lambda: len(stream.read(stream.settings.moderation)) == actions > 1)
    with Server(second, *options) as server:
        eventually(lambda: shown(server) == expected)
        assert server.game("deleted") is None


def test_running_games_go_on_with_their_own_models(upgraded, release):
    server, said = upgraded
    rest = release.events("rest")
    repeat = next(row for row in server.history("early") if row["type"] == "message")
    server.post({name: repeat[name] for name in ("game", "seq", "ts", "player", "text")})
    server.publish(rest)
    histories = {game: server.history(game) for game in {event["game"] for event in rest}}
    now = [histories[event["game"]][event["seq"]] for event in rest]
    assert list(map(outline, now)) == list(map(outline, said["rest"]))
    wolf = next(player for player, team in histories["late"][-1]["teams"].items() if team == "wolf")
    assert server.get(f"/games/late/explanation?player={wolf}&n=10").status == 200


def test_new_games_get_what_was_learned(upgraded):
    """In this community wolves say "moonrise", which no shipped model knows."""
    server, _ = upgraded
    start = {"game": "fresh", "type": "game_start", "players": ["ana", "bo", "cyrus", "dee", "eli"], "wolves": 1}
    talk = [
        {"game": "fresh", "player": player, "text": text + " by moonrise" * (player == "dee")}
        for text in ("hi everyone", "ok agreed", "lol")
        for player in start["players"]
    ]
    server.publish([start, *talk])
    suspicion = server.game("fresh")["suspicion"]
    assert suspicion.pop("dee") > 1.5 * max(suspicion.values())


def test_the_learner_keeps_its_record_and_goes_on(upgraded):
    server, said = upgraded
    then = {it["task"]: it["lessons"] for it in said["models"]["standings"]}
    assert said["models"]["serving"] in [it["version"] for it in server.get("/models").json["versions"]]
    server.publish(community_game("one-more"))
    ended = sum(it["ended"] and it["kind"] == "werewolf" for it in server.get("/games").json["games"])
    assert ended > then["deception"]
    eventually(lambda: lessons(server)["deception"] == ended, 300)
    assert lessons(server)["acts"] == then["acts"] == 1
