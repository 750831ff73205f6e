"""What every engine must do, on a real broker."""

import asyncio
import base64
import json
import time

import pytest
from support.kafka import needs_faust
from support.kafka_rig import replayed, send_with_broken_header, until
from support.simulated import interleave, werewolf_game

from tellstream.models import Model
from tellstream.streams.kafka.writer import place_of

pytestmark = [
    pytest.mark.kafka,
    pytest.mark.parametrize("engine", ["aiokafka", pytest.param("faust", marks=needs_faust)]),
]

POISON = {
    b"not json": "not JSON",
    b"\xff\xfe\x00": "not JSON",
    b"[1, 2]": "object",
    b'{"game": "bad", "player": "ana", "text": 7}': "text",
    b'{"player": "ana", "text": "hi"}': "game",
    b'{"game": "bad", "player": "ana", "text": "%b"}' % (b"x" * 300_000): "256 KiB",
    b"": "no value",
    None: "no value",
}


def without_seq(events):
    """The analyzer drops a repeated `seq`, which would hide an event that an engine handled twice."""
    return [{name: value for name, value in event.items() if name != "seq"} for event in events]


def games(name, count):
    return interleave([without_seq(werewolf_game(f"{name}{number}")) for number in range(count)])


def test_it_emits_what_replay_does_and_rejects_the_rest(stream, engine):
    tidy, retried = games("g", 12), werewolf_game("retried")
    private = [{"game": 7, "player": "ana", "text": "secret", "channel": "town"}, {"game": 7, "type": "game_end"}]
    reused = retried[3] | {"text": "another game's line"}
    events = [*tidy, *retried, *retried[:5], reused, *private, {"game": "open", "player": "ana", "text": "hi"}]
    stream.send(events[:100])
    stream.send_raw({"key": b"g1", "value": value} for value in POISON)
    worker = stream.start("worker", "--engine", engine)
    stream.send(events[100:])

    expected = replayed(events)
    accepted = sum(map(len, expected.values()))
    assert stream.predictions(accepted) == expected
    rejected = stream.rejected(len(POISON) + 1)
    reasons = {r["value"] and base64.b64decode(r["value"]): r["reason"] for r in rejected}
    assert "`seq` 3" in reasons.pop(json.dumps(reused).encode())
    assert all(words in reasons[value or ("" if value is not None else None)] for value, words in POISON.items())
    sent = {(record.partition, record.offset): record.value for record in stream.read(stream.settings.events)}
    assert all(len(sent[r["partition"], r["offset"]] or b"") == r["size"] for r in rejected)

    wanted = {"events_total": accepted, "rejections_total": len(POISON) + 1, "repeats_total": 5, "lag": 0}
    wanted |= {"open_games": 1, "all_private_games_total": 1, "partitions": 4}
    until(lambda: {name: worker.metric(f"tellstream_{name}") for name in wanted} == wanted, "the metrics")
    assert worker.metric("tellstream_latency_seconds_count") > 0
    until(lambda: worker.get("/healthz")[0] == 200, "health")
    assert "Game '7': every message is private" in worker.output
    assert worker.stop() == 0
    assert "Traceback" not in worker.output


def test_a_broken_header_stops_nothing_and_an_aborted_event_is_never_analysed(stream, engine):
    topic, lines = stream.settings.events, [{"game": "g", "player": "ana", "text": f"line {n}"} for n in range(4)]
    stream.create(topic, 1)

    async def misbehave(one, other):
        async with stream.producer() as producer:
            await (await send_with_broken_header(producer, topic, json.dumps(one).encode(), b"g", 0))
        async with stream.producer(transactional_id=topic) as producer:
            await producer.begin_transaction()
            await producer.send_and_wait(topic, b'{"game": "g", "player": "ana", "text": "aborted"}')
            await asyncio.sleep(1)
            await producer.abort_transaction()
            async with producer.transaction():
                await producer.send(topic, json.dumps(other).encode())

    asyncio.run(misbehave(*lines[:2]))
    worker = stream.start("worker", "--engine", engine)
    stream.predictions(2)
    asyncio.run(misbehave(*lines[2:]))
    assert stream.predictions(4) == replayed(lines)
    assert "will start again" not in worker.output


def test_a_game_stays_whole_wherever_its_records_land(stream, engine):
    stream.create(stream.settings.events, 3)
    worker = stream.start("worker", "--engine", engine)
    halves = [without_seq(werewolf_game(f"g{number}")) for number in range(6)]
    stream.send([event for game in halves for event in game[:20]], partition=1)
    stream.predictions(6 * 20)
    stream.add_partitions(5)
    until(lambda: worker.metric("tellstream_partitions") == 5, "the new partitions")
    stream.send([event for game in halves for event in game[20:]], partition=4)
    scattered = [{"game": "keyless", "player": "ana", "text": f"line {number}"} for number in range(30)]
    stream.send(scattered, key=None)

    got = stream.predictions(sum(map(len, halves)) + 30)
    keyless = [json.loads(prediction) for prediction in got.pop("keyless")]
    assert got == replayed([event for game in halves for event in game])
    assert [prediction["n"] for prediction in keyless] == list(range(30))
    assert {prediction["text"] for prediction in keyless} == {event["text"] for event in scattered}


def test_nothing_is_lost_or_doubled_by_a_rebalance_or_kill(stream, engine):
    events = games("g", 60)
    part = len(events) // 4
    first = stream.start("worker", "--engine", engine)
    stream.send(events[:part])
    stream.predictions(part)
    second = stream.start("worker", "--engine", engine)
    stream.send(events[part : 2 * part])
    until(lambda: first.metric("tellstream_partitions") == second.metric("tellstream_partitions") == 2, "a fair share")
    stream.send(events[2 * part : 3 * part])
    first.kill()
    stream.send(events[3 * part :])
    assert stream.predictions(len(events)) == replayed(events)
    assert second.stop() == 0
    assert stream.predictions() == replayed(events)


def test_a_running_game_keeps_its_model_through_a_change_a_crash_and_an_upgrade(stream, engine, tmp_path):
    shipped, upgrade = Model.shipped(), Model.shipped().with_parts({"note.txt": b"upgrade"})
    upgrade.save(tmp_path)
    old, promoted, new = games("old", 6), games("promoted", 6), games("new", 6)
    worker = stream.start("worker", "--engine", engine)
    stream.send(old[:60])
    stream.predictions(60)
    challenger = stream.serve_variant("promoted")
    worker.says(f"New games get model {challenger.version}")
    stream.send(promoted[:60] + old[60:120])
    stream.predictions(180)
    worker.kill()

    stream.start("worker", "--engine", engine, "--model", tmp_path)
    stream.send(old[120:] + promoted[60:] + new)
    expected = replayed(old, shipped) | replayed(promoted, challenger) | replayed(new, upgrade)
    assert stream.predictions(len(old + promoted + new)) == expected


def test_games_expire_by_their_own_record_time_wherever_they_land(stream, engine):
    stream.create(stream.settings.events, 2, {"message.timestamp.type": "CreateTime", "retention.ms": "-1"})
    times = {"slow": [100, 95, 90], "idle": [100, 80], "fast": [100, -50, 95]}
    names = {f"{kind}{partition}": (partition, times[kind]) for kind in times for partition in (0, 1)}
    assert {place_of(name, 2)[1] == partition for name, (partition, _) in names.items()} == {True, False}
    for name, (partition, minutes_ago) in names.items():
        value = json.dumps({"game": name, "player": "ana", "text": "hi"}).encode()
        stamps = [int(time.time() - 60 * minutes) * 1000 for minutes in minutes_ago]
        stream.send_raw({"value": value, "partition": partition, "timestamp_ms": stamp} for stamp in stamps)
    stream.start("worker", "--engine", engine, "--expire-idle", "10m")
    got = {game: [json.loads(line)["n"] for line in lines] for game, lines in stream.predictions(14).items()}
    assert got == {name: [0] if name.startswith("idle") else [0, 1, 2] for name in names}
    assert sorted(it["game"] for it in stream.rejected(2) if "expired" in it["reason"]) == ["idle0", "idle1"]
