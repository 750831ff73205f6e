"""Several servers in front of one Kafka, and what a server says when Kafka or the workers are away."""

import asyncio

import pytest
from support.desk import Desk, line, soon
from support.server import PUBLISH_TOKEN

from tellstream.schemas.moderation import AuditEntry, JournalEntry
from tellstream.streams.kafka.follower import Followed
from tellstream.streams.kafka.health import KafkaHealth
from tellstream.streams.sqlite import kafka_status
from tellstream.streams.sqlite.kafka_status import KafkaStatus
from tellstream.streams.sqlite.runtime import Unavailable


@pytest.mark.kafka
async def test_servers_agree_and_a_lost_folder_is_rebuilt(tmp_path, cluster):
    async def view(desk):
        alerts = await desk.alerts("state=all", token=token)
        gone = (await desk.call("GET", "/games/gone")).status
        return alerts, (await desk.get("/audit"))["audit"], gone

    async with Desk(tmp_path / "a", cluster) as first, Desk(tmp_path / "b", cluster) as second:
        await first.say(line("g", "ana", "one", "insult", "threat"), line("gone", "bo", "two", "spam"))
        await second.caught_up()
        token = await first.add_moderator("mia")
        threat, insult, _ = await first.alerts()
        await first.decide(threat, "banned", token, note="first")
        await second.decide(threat, "muted", token, note="second")
        await second.call("DELETE", "/games/gone")
        await first.decide(insult, "dismissed")
        await soon(lambda: second.alerts("state=dismissed"))
        assert (expected := await view(first)) == await view(second)
        assert ([it["state"] for it in expected[0]], expected[2]) == (["muted", "dismissed"], 404)
    async with Desk(tmp_path / "new", cluster) as rebuilt:
        await rebuilt.caught_up()
        assert await view(rebuilt) == expected


@pytest.mark.kafka
async def test_the_status_says_when_no_worker_is_running(tmp_path, cluster):
    async def says_so():
        return (await desk.get("/status"))["trouble"] == "no worker is running"

    async with Desk(tmp_path, cluster) as desk:
        await soon(says_so)


@pytest.mark.kafka
async def test_an_erasure_waits_for_lines_that_no_worker_has_read(tmp_path, cluster, monkeypatch):
    monkeypatch.setattr(kafka_status, "_BEHIND_SECONDS", 0.5)
    async with Desk(tmp_path, cluster) as desk:
        await desk.call("POST", "/events", line("g", "ana", "unread"), PUBLISH_TOKEN)
        await soon(lambda: asyncio.sleep(0, "workers" in (desk.runtime._status.backlog() or "")))
        with pytest.raises(Unavailable, match="an erasure now would miss some lines"):
            await desk.runtime.journal([JournalEntry.of(AuditEntry("e", 1.0, "admin", "erasure", erased="hash"))])


def test_the_status_gives_the_cause_and_the_datas_age():
    now = 1000
    status = KafkaStatus(stored_at=400, clock=lambda: now)

    def after(seconds, health, unread=0):
        nonlocal now
        now += seconds
        if health:
            status.note_health(health)
        status.note_stored(Followed([], [], {}, unread))
        return tuple(status.freshness())

    assert after(1, KafkaHealth("Kafka does not answer")) == ("Kafka does not answer", 400)
    assert after(1, KafkaHealth(None, 2, 0)) == (None, 1002)
    assert after(2, KafkaHealth(None, 0, 7)) == ("no worker is running", 1002)
    assert after(20, KafkaHealth(None, 1, 90_000)) == ("the workers are about 90,000 events behind", 1002)
    assert after(2, KafkaHealth(None, 1, 40)) == (None, 1026)
    assert after(12, KafkaHealth(None, 1, 40)) == ("the workers are about 40 events behind", 1026)
    assert after(12, KafkaHealth(None, 1, 0), unread=5) == ("the server is catching up with Kafka (5 to go)", 1038)
    assert after(60, None) == ("Kafka does not answer", 1050)
