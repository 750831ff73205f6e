"""A partition's commits, snapshots, restores and expiry, with no broker and no waiting."""

import asyncio
import itertools
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.kafka_memory import SETTINGS, START, MemoryKafka
from support.simulated import interleave, werewolf_game

from tellstream.models import Expiry
from tellstream.streams.kafka.compacted import Pieces
from tellstream.streams.kafka.partition import SNAPSHOT_SECONDS, SNAPSHOT_WORK_SECONDS
from tellstream.streams.kafka.settings import KafkaFailure
from tellstream.streams.kafka.writer import place_of

EXPIRY = Expiry(ended=60, idle=600, marker=1000)
LATER = SNAPSHOT_SECONDS + 1


def line(game):
    return {"game": game, "player": "ana", "text": "hi"}


def games_at_home(number, homes=2):
    return (name for name in map("g{}".format, itertools.count()) if place_of(name, homes)[1] == number)


def checkpoint(kafka):
    return json.loads(kafka.saved()["0/checkpoint"])


def rewrite_checkpoint(kafka, stored):
    return kafka.write({(SETTINGS.state, 0): Pieces().records("0/checkpoint", json.dumps(stored).encode())})


@given(st.lists(st.tuples(st.integers(1, 40), st.sampled_from([None, None, 0, 1]), st.booleans()), min_size=8))
def test_a_crash_changes_no_more_than_a_clean_stop_amid_expiry_and_model_changes(steps):
    events = interleave([werewolf_game(f"g{number}")[: 10 + 8 * number] for number in range(6)])

    async def results(clean):
        rng, kafka = random.Random(len(steps)), MemoryKafka(Expiry(ended=5, idle=60, marker=100))
        for index, event in enumerate(events):
            kafka.publish(event, START - 1000 + 3 * index + rng.choice([0] * 60 + [-50, 50] * 15 + [1e6, -START]))
        for most, model, restart in steps:
            if model is not None:
                kafka.shared.model = kafka.models[model]
                kafka.now += LATER
            await kafka.step(most=most, snapshot=restart and clean)
            if restart:
                kafka.crash()
                kafka.now += 1
        await kafka.step()
        return kafka.read(SETTINGS.predictions), kafka.read(SETTINGS.rejected)

    assert asyncio.run(results(clean=False)) == asyncio.run(results(clean=True))


async def test_a_snapshot_is_due_after_a_while_or_after_much_work():
    kafka = MemoryKafka(EXPIRY)

    async def unsaved_after(seconds):
        kafka.now += seconds
        kafka.publish(line("g"))
        await kafka.step()
        return checkpoint(kafka)["offset"] - checkpoint(kafka)["snapshot_offset"]

    assert [await unsaved_after(seconds) for seconds in (0, SNAPSHOT_SECONDS - 1, 2, 1)] == [1, 2, 0, 1]
    kafka.slowness = SNAPSHOT_WORK_SECONDS
    assert await unsaved_after(0) == 0
    assert sorted(name.split("/")[1] for name in kafka.saved()) == ["checkpoint", "game"]


async def test_an_idle_partition_writes_only_its_progress():
    kafka = MemoryKafka(EXPIRY)
    await kafka.step()
    for _ in range(int(2.5 * SNAPSHOT_SECONDS)):
        kafka.now += 1
        await kafka.step()
    assert kafka.transactions == 3


async def test_a_sweep_frees_idle_games_but_one_fast_clock_frees_none():
    kafka = MemoryKafka(EXPIRY)
    await kafka.step()

    async def open_after(*timed):
        for seconds, game in timed:
            kafka.publish(line(game), START - 10_000 + seconds)
        kafka.now += LATER
        await kafka.step()
        return kafka.open_games()

    assert await open_after((0, "idle"), (0, "live")) == {"idle", "live"}
    assert await open_after((10, "live"), (9000, "fast")) == {"idle", "live", "fast"}
    assert await open_after((500, "live")) == {"idle", "live", "fast"}
    assert await open_after((1000, "live")) == {"live", "fast"}


@pytest.mark.parametrize("wrong", [START + 700, START + 1e8, START / 1000, -0.001])
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(("outage", "partition"), [(0, 0), (5000, 0), (5000, 1)])
async def test_an_impossible_time_neither_expires_nor_restarts_its_game(wrong, place, outage, partition):
    kafka, game = MemoryKafka(EXPIRY, homes=2), next(games_at_home(0))
    for number in range(3):
        kafka.publish(line(game), wrong + outage * (wrong > START) if number == place else None, partition)
    kafka.now += outage
    await kafka.step(1)
    for _ in range(3):
        await kafka.step(most=1)
        kafka.crash()
    assert kafka.numbers(game) == [0, 1, 2]


@pytest.mark.parametrize("added", [False, True])
async def test_a_backlog_expires_no_game_whose_events_are_still_to_be_forwarded(added):
    kafka, homes = MemoryKafka(EXPIRY, homes=2), games_at_home(0)
    stray, busy, source = next(homes), next(homes), 2 if added else 1
    kafka.publish(line(stray), partition=0 if added else source)
    for number in (1, 0):
        await kafka.step(number)

    kafka.crash()
    kafka.partitions = source + 1
    for _ in range(20):
        kafka.now += 400
        kafka.publish(line(stray), partition=source)
        kafka.publish(line(busy))
    # The home gets through its whole backlog, and goes on for minutes, before the other partition has a worker.
    for _ in range(30):
        kafka.now += LATER
        await kafka.step(0, most=1)
    for number in (source, 0):
        await kafka.step(number)
    assert kafka.numbers(stray) == list(range(21))

    for _ in range(4):
        kafka.now += 400
        kafka.publish(line(busy))
        for number in range(kafka.partitions):
            await kafka.step(number)
    assert kafka.open_games() == {busy}


async def test_forwarded_events_expire_by_their_first_time():
    kafka, game = MemoryKafka(EXPIRY, homes=2), next(games_at_home(0))
    for seconds in (0, 500, 1200):
        kafka.publish(line(game), START - 5000 + seconds, partition=1)
    for number in (1, 0):
        await kafka.step(number)
    assert kafka.numbers(game) == [0, 1]


async def test_retention_expires_only_the_games_that_lost_answered_events_and_no_n_comes_twice():
    kafka = MemoryKafka(EXPIRY)
    for batch, snapshot in [
        (["untouched", "touched"], True),
        (["touched", "begun", "begun"], False),
        (["kept"], False),
    ]:
        for game in batch:
            kafka.publish(line(game))
        await kafka.step(snapshot=snapshot)
    kafka.crash()
    kafka.deleted[0] = 5
    for game in ("untouched", "touched", "begun", "kept"):
        kafka.publish(line(game))
        kafka.publish({"game": game, "type": "label", "of": 0, "act": "greeting"})
    await kafka.step()

    assert kafka.numbers("untouched") == kafka.numbers("kept") == [0, 1, 2]
    assert [it["game"] for it in kafka.read(SETTINGS.rejected) if "expired" in it["reason"]] == ["touched", "begun"]
    for game in ("touched", "begun"):
        assert kafka.numbers(game)[:2] == [0, 1] and kafka.numbers(game)[2] > 1


@pytest.mark.parametrize(("deleted", "numbers"), [(1, [0, 1, 2]), (2, [0, 1])])
async def test_a_checkpoint_of_the_first_format_is_read(deleted, numbers):
    kafka = MemoryKafka(EXPIRY)
    for snapshot in (True, False):
        kafka.publish(line("g"))
        await kafka.step(snapshot=snapshot)
    await kafka.write({(SETTINGS.state, 0): Pieces().records("0/changed/1", None)})
    old = ("offset", "snapshot_offset", "model", "expiry", "clock")
    await rewrite_checkpoint(kafka, {name: checkpoint(kafka)[name] for name in old})
    kafka.crash()
    kafka.deleted[0] = deleted
    kafka.publish(line("g"))
    await kafka.step()
    assert kafka.numbers("g") == numbers
    assert checkpoint(kafka)["format"] == 2


@pytest.mark.parametrize(("change", "cause"), [({"format": 3}, "has format 3"), ({"offset": 9}, "created again")])
async def test_a_checkpoint_that_cannot_be_used_is_refused(change, cause):
    kafka = MemoryKafka(EXPIRY)
    await kafka.step()
    await rewrite_checkpoint(kafka, checkpoint(kafka) | change)
    kafka.crash()
    with pytest.raises(KafkaFailure, match=cause):
        await kafka.step()


async def test_a_dead_letter_names_its_game_type_and_seq():
    kafka = MemoryKafka(EXPIRY)
    kafka.publish({"game": "g", "type": "phase", "seq": 4, "phase": "dusk"})
    kafka.publish({"game": "g", "type": "label", "seq": 5, "of": 9, "act": "greeting"})
    await kafka.step()
    named = [(it["game"], it["type"], it["seq"]) for it in kafka.read(SETTINGS.rejected)]
    assert named == [("g", "phase", 4), ("g", "label", 5)]
