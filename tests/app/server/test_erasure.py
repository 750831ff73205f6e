"""Erasing one account: from every reply and from the disk, with everyone else's lines left."""

import json

import pytest
from support.desk import Desk, end, line, start
from support.server import PUBLISH_TOKEN
from support.simulated import werewolf_game

from tellstream.app.server.store import journal
from tellstream.app.server.store.queries import Where
from tellstream.schemas.moderation import JournalEntry

TRACES = ("quillon", "Quetzal", "Quagga", "u-quince", "marmoset", "wombat")


def games():
    return [
        start("g1", "quillon", "bo", community="inn", names={"quillon": "Quetzal"}, accounts={"quillon": "u-quince"}),
        line("g1", "quillon", "you marmoset", "insult", suspicion={"quillon": 0.5, "bo": 0.5}),
        line("g1", "bo", "you walrus", "insult", to="quillon", suspicion={"quillon": 0.9, "bo": 0.1}),
        {"game": "g1", "type": "alias", "player": "quillon", "name": "Quagga"},
        {"game": "g1", "type": "vote", "player": "bo", "target": "quillon"},
        start("g2", "cy", "bo", community="inn"),
        line("g2", "u-quince", "a wombat watches"),
        end("g2"),
    ]


async def everything_shown(desk):
    paths = ["/games", "/alerts?state=all", "/accounts", "/accounts?q=u", "/audit", "/search?q=you", "/rejections"]
    paths += [f"/games/{game}/export" for game in ("g1", "g2")] + [f"/search?q={trace}" for trace in TRACES]
    return json.dumps([await desk.get(path) for path in paths])


async def erase(desk):
    await desk.say(*games())
    await desk.decide((await desk.alerts("account=u-quince&kind=insult"))[0], "banned", note="called bo a marmoset")
    await desk.decide((await desk.alerts("account=bo"))[0], "warned")
    shown = await everything_shown(desk)
    assert [trace for trace in TRACES if trace in shown and desk.on_disk(trace)] == list(TRACES)
    assert (await desk.call("DELETE", "/accounts/u-quince?community=inn")).status == 204


async def assert_erased(desk):
    shown = await everything_shown(desk)
    assert [trace for trace in TRACES if trace in shown or desk.on_disk(trace)] == []
    assert (await desk.call("GET", "/accounts/u-quince?community=inn")).status == 404
    assert [(it["text"], it["state"]) for it in await desk.alerts("state=all&kind=harm")] == [("you walrus", "warned")]
    assert [it["name"] for it in (await desk.get("/search?q=you"))["lines"]] == ["bo"]
    assert [it["action"] for it in (await desk.get("/audit"))["audit"]] == ["erasure", "decision", "decision"]


async def test_words_and_names_leave_every_reply_and_the_disk(either_desk):
    await erase(either_desk)
    await assert_erased(either_desk)
    assert (await either_desk.call("GET", "/games/g1/explanation?player=bo")).status == 409


@pytest.mark.kafka
async def test_it_holds_on_a_second_server_and_in_a_store_rebuilt_from_kafka(tmp_path, cluster):
    async with Desk(tmp_path / "first", cluster) as first, Desk(tmp_path / "second", cluster) as second:
        await erase(first)
        await second.add_moderator("so that it has read the journal")
        await second.caught_up()
        await second.store.purge()
        await assert_erased(second)
        expected = (await first.get("/games/g1/export"))["predictions"]
    async with Desk(tmp_path / "rebuilt", cluster) as rebuilt:
        await rebuilt.caught_up()
        await assert_erased(rebuilt)
        assert (await rebuilt.get("/games/g1/export"))["predictions"] == expected


async def test_it_holds_in_a_rebuilt_game_whose_start_is_no_longer_kept(desk, tmp_path):
    await desk.say(*games())
    kept = await desk.store.database.scan("SELECT body, at FROM predictions WHERE n > 0 ORDER BY id")
    await desk.call("DELETE", "/accounts/u-quince")
    (erasure,) = await desk.store.database.read(journal.select, Where())
    async with Desk(tmp_path / "rebuilt") as rebuilt:
        await rebuilt.runtime.journal([JournalEntry.of(erasure)])
        for prediction in kept:
            async with rebuilt.store.database.transaction() as db:
                rebuilt.store.record(db, [prediction])
        shown = await everything_shown(rebuilt)
        assert ([trace for trace in TRACES if trace in shown], "walrus" in shown) == ([], True)
        player = await rebuilt.add_moderator("player", accounts=("perhaps in the lost roster",))
        assert [game["game"] for game in (await rebuilt.get("/games", token=player))["games"]] == ["g2"]


async def test_a_live_game_goes_on_under_a_pseudonym_until_a_second_erasure(desk):
    await erase(desk)
    await desk.say(line("g1", "quillon", "another marmoset", "threat", suspicion={"quillon": 0.5, "bo": 0.5}))
    (alert,) = await desk.alerts("kind=threat")
    assert (alert["text"], alert["account"], alert["name"][:7]) == ("another marmoset", None, "erased-")
    assert not desk.on_disk("quillon")
    assert (await desk.call("DELETE", "/accounts/u-quince?community=inn")).status == 204
    assert not desk.on_disk("marmoset")


@pytest.mark.parametrize(("erased", "left"), [("first", "Second: two"), ("u2", "first: one")])
async def test_the_other_holder_of_a_seat_and_a_namesake_elsewhere_are_left(desk, erased, left):
    await desk.say(
        start("g", "first", "bo", community="inn"),
        line("g", "first", "one"),
        {"game": "g", "type": "alias", "player": "first", "name": "Second", "substitute": True, "account": "u2"},
        line("g", "first", "two"),
        start("elsewhere", erased, community="pub"),
        line("elsewhere", erased, "three"),
    )
    await desk.call("DELETE", f"/accounts/{erased}?community=inn")
    assert [f"{it['name']}: {it['text']}" for it in (await desk.get("/games/g/export"))["lines"]] == [left]
    assert [it["text"] for it in (await desk.get("/games/elsewhere/export"))["lines"]] == ["three"]


async def test_no_field_of_a_real_prediction_keeps_the_id_and_the_learner_forgets_the_game(desk):
    events = json.loads(json.dumps(werewolf_game("g", players=12)).replace('"ana"', '"quillon"'))
    events[0]["names"] = {"quillon": "Quetzal"}
    events[3:3] = [
        line("g", "bo", "i'm the seer, Quetzal is a wolf. cyrus is fine"),
        line("g", "quillon", "no, i'm the seer and bo is a wolf"),
        {"game": "g", "type": "profile", "player": "quillon", "text": "i keep a marmoset"},
    ]
    live = [start("live", "p1", "p2", accounts={"p1": "quillon"}, names={"p1": "Quagga"})]
    await desk.call("POST", "/events", events + live, PUBLISH_TOKEN)
    before = await desk.get("/games/g")
    await desk.call("DELETE", "/accounts/quillon")
    assert [trace for trace in ("quillon", "marmoset", "Quagga") if desk.on_disk(trace)] == []
    after = await desk.get("/games/g")
    assert (after["verdict"], len(after["players"])) == (before["verdict"], 12)
    assert sorted(desk.runtime.registry.forgotten_games()) == ["g", "live"]
    assert (await desk.call("POST", "/events", line("live", "p2", "hi"), PUBLISH_TOKEN)).json["accepted"] == 1
