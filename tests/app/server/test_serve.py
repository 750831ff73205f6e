"""The HTTP API. What must be the same over SQLite and Kafka runs against both."""

import asyncio
import gzip
import json
import re
from itertools import islice, takewhile
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.server import PUBLISH_TOKEN, RUDE, Server, analysed, eventually, kafka_server
from support.simulated import as_bytes, interleave, werewolf_game

from tellstream.app.server.http import crowd
from tellstream.app.server.http.bodies import MAX_EVENTS, split_events
from tellstream.app.server.http.ingest import MAX_BODY_BYTES
from tellstream.models.training.scoring import judge_game


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("alone"), "--no-learn") as server:
        yield server


@pytest.fixture(scope="module")
def on_kafka(tmp_path_factory, kafka):
    with kafka_server(tmp_path_factory.mktemp("kafka"), kafka) as server:
        yield server


@pytest.fixture(params=["alone", pytest.param("on_kafka", marks=pytest.mark.kafka)])
def server(request):
    return request.getfixturevalue(request.param)


def say(game, text="hi", player="ana", **fields):
    return {"game": game, "player": player, "text": text, **fields}


def statuses(reply):
    return [result["status"] for result in reply.json["results"]]


def listed(server, query):
    return [game["game"] for game in server.get(f"/games?{query}").json["games"]]


def test_the_reply_holds_the_analyzers_predictions(alone):
    events = interleave([werewolf_game(f"reply-{index}") for index in range(8)])
    reply = alone.post(events)
    assert reply.status == 200
    assert [result["prediction"] for result in reply.json["results"]] == analysed(events)


def test_the_history_is_the_analyzers(server):
    games = [werewolf_game(f"history-{index}") for index in range(3)]
    server.publish(interleave(games))
    for events in games:
        expected = analysed(events)
        summary = server.game(events[0]["game"])
        assert server.history(events[0]["game"]) == expected
        assert (summary["n"], summary["suspicion"]) == (expected[-1]["n"], expected[-1]["suspicion"])
        assert summary["ended"]
        assert summary["verdict"] == judge_game(expected)._asdict()


@pytest.mark.parametrize(
    ("form", "spell"),
    {
        "array": lambda events: json.dumps(events).encode(),
        "indented": lambda events: json.dumps(events, indent=2).encode(),
        "lines": lambda events: b"\n".join(as_bytes(events)),
        "windows": lambda events: b"\xef\xbb\xbf" + b"\r\n\r\n".join(as_bytes(events)) + b"\r\n",
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_form_of_body_gives_the_same(alone, form, spell):
    events = [say(f"form-{form}", "héllo\nall"), say(f"form-{form}", "who is it?", "bo")]
    assert [result["prediction"] for result in alone.post(spell(events)).json["results"]] == analysed(events)


def test_a_compressed_body_is_read(alone):
    body = gzip.compress(json.dumps(say("gzip")).encode())
    assert statuses(alone.post(body, Content_Encoding="gzip")) == ["accepted"]


@pytest.mark.parametrize(
    "path", ["/events", "/games/gzip/dismissal", "/" + "long" * 3000], ids=["events", "dismissal", "long"]
)
def test_broken_http_is_refused_without_a_traceback(alone, path):
    assert alone.request("POST", path, b"this is not gzip", Content_Encoding="gzip").status == 400
    assert "Traceback" not in alone.log.read_text()


@given(st.lists(st.dictionaries(st.text(), st.text() | st.integers()), min_size=2), st.sampled_from([None, 1]))
def test_splitting_loses_nothing(values, indent):
    for body in (json.dumps(values, indent=indent), "\n".join(json.dumps(it, ensure_ascii=False) for it in values)):
        assert [json.loads(raw) for raw in split_events(body.encode()).events] == values


def test_a_rejection_gives_its_place_bytes_and_field_and_stops_nothing(server):
    wrong = b'{"game": "mixed", "player": "ana", "text": 5}'
    reply = server.post(b"\n".join([b"[]", *as_bytes([say("mixed")]), b"", wrong, b"\xff", *as_bytes([say("mixed")])]))
    assert (reply.status, statuses(reply)) == (200, ["rejected", "accepted", "rejected", "rejected", "accepted"])
    result = reply.json["results"][2]
    assert (result["index"], result["line"], result["event"]) == (2, 4, wrong.decode())
    assert "text" in result["reason"]
    eventually(lambda: server.count("mixed") == 2)


@pytest.mark.parametrize(
    "body",
    [
        b"nonsense",
        b'[\n{"game": "cut", "player": "a", "text": "b"}\n',
        b"[" * 100_000,
        b'"\xff"',
        say("cut", ts="noon"),
    ],
    ids=["text", "cut array", "deep", "not UTF-8", "bad time"],
)
def test_a_request_with_nothing_usable_fails(server, body):
    reply = server.post(body)
    assert (reply.status, statuses(reply)) == (422, ["rejected"])
    assert server.game("cut") is None


def test_requests_past_the_limits_are_refused_whole(alone):
    assert alone.post(b"").status == 400
    assert alone.post(b'{"game": "many", "player": "a", "text": "b"}\n' * (MAX_EVENTS + 1)).status == 413
    assert alone.post(gzip.compress(b" " * (MAX_BODY_BYTES + 1), 1), Content_Encoding="gzip").status == 413
    assert "256 KiB" in alone.post(say("many", "x" * 300_000)).json["results"][0]["reason"]
    assert alone.game("many") is None


def test_a_retry_is_a_repeat_and_a_reused_seq_is_rejected(alone):
    reply = alone.post([say("retry", seq=1), say("retry", seq=1), say("retry", "other words", seq=1)])
    assert statuses(reply) == ["accepted", "repeat", "rejected"]
    assert alone.count("retry") == 1


def test_the_stream_resumes_and_then_follows(server):
    events = werewolf_game("resume")
    server.publish(events[:10])
    with server.stream(game="resume", after=6) as stream:
        assert [place for place, _ in islice(stream, 3)] == [7, 8, 9]
        server.post([say("resume-other"), *events[10:12]])
        assert [prediction["n"] for _, prediction in islice(stream, 2)] == [10, 11]
    with server.stream({"Last-Event-ID": "10"}, game="resume", after=0) as stream:
        assert next(stream)[0] == 11


def test_the_stream_of_all_games_resumes(server):
    server.publish([say("all-1")])
    with server.stream() as stream:
        place = next(place for place, prediction in stream if prediction["game"] == "all-1")
    with server.stream(after=place) as stream:
        server.post(say("all-2"))
        between = list(takewhile(lambda event: event[1]["game"] != "all-2", stream))
    assert all(later > place and prediction["game"] != "all-1" for later, prediction in between)


@pytest.mark.parametrize(
    "path",
    ["/stream?after=x", "/stream?after=" + "9" * 30, "/games?show=odd", "/games?limit=-1", "/rejections?limit=1e3"],
)
def test_a_bad_parameter_is_named(alone, path):
    reply = alone.get(path)
    assert reply.status == 400
    assert re.search(r"\?(\w+)=", path)[1] in reply.json["error"]


@pytest.mark.parametrize("game", ["a/b", "50% ?#&", "{x}", "#狼\n", "%2F", "' OR 1 --"])
def test_any_id_can_be_looked_up(alone, game):
    alone.publish([say(game)])
    assert alone.history(game)[0]["game"] == game


def test_a_dismissal_covers_only_what_was_seen(server):
    server.publish([say("dismiss", RUDE), say("dismiss", RUDE)])
    assert [
        alert["n"] for alert in server.request("POST", "/games/dismiss/dismissal", {"through": 0}).json["alerts"]
    ] == [1]
    server.request("POST", "/games/dismiss/dismissal")
    server.publish([say("dismiss")])
    assert listed(server, "q=dismiss&show=attention") == []
    server.publish([say("dismiss", RUDE)])
    assert listed(server, "q=dismiss&show=attention") == ["dismiss"]


def test_a_game_of_only_private_messages_is_flagged(server):
    server.publish([say("hushed", channel="#village")] * 25)
    assert [alert["kind"] for alert in server.game("hushed")["alerts"]] == ["all_private"]
    server.publish([say("hushed")])
    assert server.game("hushed")["alerts"] == []


def on_disk(server, text):
    return any(text.encode() in file.read_bytes() for file in server.data.iterdir() if file.suffix != ".lock")


def test_private_and_rejected_content_is_never_kept(server):
    server.post(
        [say("secrets", "zebra-one", channel="wolves"), {"game": "secrets", "type": "phase", "phase": "zebra-two"}]
    )
    server.post([say("secrets", "zebra-three", seq=1, channel="wolves"), say("secrets", "zebra-four", seq=1)])

    def reasons():
        return sorted(it["reason"] for it in server.get("/rejections").json["rejections"] if it["game"] == "secrets")

    # On Kafka, the server refuses one and a worker the other.
    eventually(lambda: len(reasons()) == 2)
    assert [reason.split()[0] for reason in reasons()] == ["`phase`", "`seq`"]
    assert not on_disk(server, "zebra")


def test_a_deleted_game_leaves_the_disk_and_stays_away(server):
    server.publish([say("doomed", "a walrus spoke", "narwhal")])
    assert on_disk(server, "walrus")
    assert server.request("DELETE", "/games/doomed").status == 204
    assert not on_disk(server, "walrus")
    assert not on_disk(server, "narwhal")
    server.post([say("doomed"), {"game": "doomed", "type": "label", "of": 0, "act": "other"}])
    server.publish([say(f"after-doomed-{index}") for index in range(8)])
    assert server.game("doomed") is None
    assert server.request("DELETE", "/games/doomed").status == 404


def test_an_explanation_adds_up_to_the_score_at_that_moment(server):
    events = werewolf_game("why")
    server.publish(events)
    player, score = next(iter(analysed(events)[15]["suspicion"].items()))
    why = server.get(f"/games/why/explanation?player={player}&n=15").json
    assert why["score"] == pytest.approx(score, abs=1e-5)
    assert why["start"] + sum(it["change"] for it in why["evidence"]) + why["rest"] == pytest.approx(score, abs=1e-4)
    assert why["evidence"]
    assert all(it["n"] <= 15 for it in why["evidence"])
    assert server.get("/games/why/explanation?player=nobody").status == 404
    assert server.get("/games/why/explanation").status == 400


def test_models_show_their_running_accuracy(server):
    server.publish(werewolf_game("judged"))
    verdicts = [game["verdict"] for game in server.get("/games").json["games"] if game["verdict"]]
    (version,) = server.get("/models").json["versions"]
    assert (version["version"], version["serving"]) == (server.game("judged")["model"], True)
    assert version["games"] == len(verdicts)
    assert version["verdict"]["village_hits"] == sum(verdict["village_hits"] for verdict in verdicts)


def test_metrics_count_what_happened(alone):
    names = [f"tellstream_{name}" for name in ("events_total", "repeats_total", "rejections_total", "open_games")]
    before = [alone.metric(name) for name in names]
    alone.post([say("counted", seq=1), say("counted", seq=2), say("counted", seq=1), {}])
    assert [alone.metric(name) - old for name, old in zip(names, before, strict=True)] == [2, 1, 1, 1]
    assert alone.get("/healthz").json == {"status": "ok"}


@pytest.mark.kafka
def test_a_restart_in_front_of_kafka_misses_and_repeats_nothing(on_kafka):
    events = werewolf_game("restart")
    assert "prediction" not in on_kafka.post(events[:20]).json["results"][0]
    on_kafka.kill()
    on_kafka.start()
    eventually(lambda: on_kafka.post(events).status == 200)
    eventually(lambda: on_kafka.count("restart") == len(events))
    assert on_kafka.history("restart") == analysed(events)


def test_the_demo_plays_every_kind_of_game_and_keeps_playing(tmp_path):
    with Server(tmp_path, "--speed", "1000", command="demo") as demo:
        eventually(lambda: all(demo.game(f"{name}-3") for name in ("harbour", "bistro", "lobby")))
        games = demo.get("/games?show=ended").json["games"]
        assert {game["kind"] for game in games} == {"werewolf", "restaurant", "chat"}
        assert any(game["alerts"] for game in games)
        assert demo.get("/rejections").json["rejections"] == []
    assert demo.process.returncode == 0


async def test_a_crowd_of_publishers_each_get_their_own_predictions(desk):
    games = [werewolf_game(f"crowd-{number}")[:40] for number in range(40)]

    async def publish(events):
        replies = []
        for event in events:
            replies += (await desk.call("POST", "/events", event, PUBLISH_TOKEN)).json["results"]
            await asyncio.sleep(0.01)
        return [reply["prediction"] for reply in replies]

    assert await asyncio.gather(*map(publish, games)) == list(map(analysed, games))


def test_only_many_open_connections_wait_for_each_other(monkeypatch):
    def company(connections, pause=0.15):
        clock, seen = [1000.0], crowd.Crowd()
        monkeypatch.setattr(crowd, "time", SimpleNamespace(monotonic=lambda: clock[0]))
        for connection in connections:
            seen.company(connection)
        clock[0] += pause
        return seen.company(connections[0])

    lasting, brief = ([Mock(is_closing=lambda it=it: it) for _ in range(40)] for it in (False, True))
    assert company(lasting) == 10
    assert [company(lasting[:4] * 10), company(brief), company(lasting, pause=5)] == [1, 1, 1]
