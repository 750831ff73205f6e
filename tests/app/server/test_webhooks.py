"""Webhooks, against a mock on this machine."""

import asyncio
import base64
import hmac
import json
import time

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from support.desk import Desk, line, soon
from support.server import RUDE, Server, eventually

from tellstream.app.server.alerts import forms
from tellstream.app.server.alerts.webhooks import Sender, Webhook
from tellstream.schemas.moderation import HARM_KINDS

KEY = b"a key of sixteen bytes"
PINGS = "@everyone <@123> <!channel> <http://x|y> ``` **bold** & more"


class Receiver:
    """Gives each of `replies` in turn, and then 204."""

    def __init__(self):
        self.posts = asyncio.Queue()
        self.replies = []
        self.open = asyncio.Event()
        self.open.set()

    async def handle(self, request):
        self.posts.put_nowait((request.headers, await request.read(), time.monotonic()))
        await self.open.wait()
        return self.replies.pop(0) if self.replies else web.Response(status=204)

    async def next(self):
        return json.loads((await self.posts.get())[1])

    def senders(self, form=forms.JSON):
        return lambda store: [Sender(store, Webhook(self.url, form, HARM_KINDS), KEY).run]


@pytest.fixture
async def receiver():
    receiver, app = Receiver(), web.Application()
    app.router.add_post("/hook", receiver.handle)
    async with TestServer(app, host="127.0.0.1") as server:
        receiver.url = str(server.make_url("/hook"))
        yield receiver


def is_signed(headers, body, key):
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    return headers["webhook-signature"] == "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()


async def test_the_command_signs_alerts_and_decisions_and_leaves_out_suspicion(tmp_path, receiver):
    def use():
        with Server(tmp_path, "--no-learn", "--webhook", receiver.url) as server:
            roster = {"game": "g", "type": "game_start", "players": ["ana", "bo", "cy", "di", "ed"], "wolves": 1}
            votes = [{"game": "g", "type": "vote", "player": it, "target": "bo"} for it in roster["players"]]
            server.publish([roster, *votes, {"game": "g", "player": "ana", "text": RUDE}])
            alerts = server.get("/alerts?kind=harm").json["alerts"]
            server.request("POST", f"/alerts/{alerts[0]['id']}/decision", {"decision": "banned", "note": "enough"})
            eventually(lambda: server.metric("tellstream_webhooks_pending") == 0)
            return alerts, (server.data / "webhook-secret").read_text()

    alerts, secret = await asyncio.to_thread(use)
    posts = [receiver.posts.get_nowait() for _ in range(receiver.posts.qsize())]
    assert all(is_signed(headers, body, base64.b64decode(secret.removeprefix("whsec_"))) for headers, body, _ in posts)
    *raised, decided = [json.loads(body) for _, body, _ in posts]
    assert [(it["type"], it["alert"]["id"], it["alert"]["text"]) for it in raised] == [
        ("alert", alert["id"], RUDE) for alert in alerts
    ]
    assert [decided["decision"][name] for name in ("decision", "account", "note")] == ["banned", "ana", "enough"]


async def test_a_post_is_retried_in_order_under_one_id_and_after_a_restart(tmp_path, receiver):
    receiver.replies = [web.Response(status=500), web.Response(status=429, headers={"Retry-After": "1.5"})]
    receiver.open.clear()
    async with Desk(tmp_path, beside=receiver.senders()) as desk:
        await desk.say(line("g", "a", "one", "insult", suspicion={"a": 0.1}))
        unanswered = await receiver.posts.get()
        await desk.say(line("g", "a", "rise", suspicion={"a": 0.9}), line("g", "a", "two", "insult"))
    receiver.replies.insert(0, web.Response(status=500))
    receiver.open.set()
    async with Desk(tmp_path, beside=receiver.senders()):
        posts = [await receiver.posts.get()]
        while b"two" not in posts[-1][1]:
            posts.append(await receiver.posts.get())
    assert {headers["webhook-id"] for headers, *_ in posts[:-1]} == {unanswered[0]["webhook-id"]}
    assert posts[-2][2] - posts[-3][2] >= 1.5
    assert all(is_signed(headers, body, KEY) for headers, body, _ in posts)


async def test_a_refused_post_holds_up_no_other_and_erased_words_are_not_sent(tmp_path, receiver):
    receiver.replies = [web.Response(status=400)]
    receiver.open.clear()
    async with Desk(tmp_path, beside=receiver.senders()) as desk:
        await desk.say(*(line("g", player, f"from {player}", "insult") for player in ("ana", "bo", "cy")))
        assert (await receiver.next())["alert"]["text"] == "from ana"
        await desk.call("DELETE", "/accounts/bo")
        receiver.open.set()
        assert (await receiver.next())["alert"]["text"] == "from cy"


async def test_discord_gets_no_pings_no_markdown_and_nothing_past_its_limits(tmp_path, receiver):
    async with Desk(tmp_path, beside=receiver.senders(forms.DISCORD)) as desk:
        await desk.say(*[line("g" * 250, "😡" * 250, PINGS + "😡" * 9000, "insult")] * 12)
        embeds = []
        while len(embeds) < 12:
            post = await receiver.next()
            assert (post["allowed_mentions"], post.keys()) == ({"parse": []}, {"embeds", "allowed_mentions"})
            sizes = [
                len(f"{it['author']['name']}{it['description']}".encode("utf-16-le")) // 2 for it in post["embeds"]
            ]
            assert len(sizes) <= 10
            assert sum(sizes) <= 6000
            embeds += post["embeds"]
    assert all(
        it["description"].count("`") == 6 and len(it["author"]["name"].encode("utf-16-le")) <= 512 for it in embeds
    )


async def test_slack_gets_plain_text_once_a_second_and_no_private_line(tmp_path, receiver):
    async with Desk(tmp_path, beside=receiver.senders(forms.SLACK)) as desk:
        await desk.say(*[line("g", "&" * 250, PINGS + "&" * 9000, "insult")] * 10)
        await desk.say(line("g", "lupa", "whispered", "threat", channel="wolves"))
        (_, first, first_at), (_, second, second_at) = [await receiver.posts.get() for _ in range(2)]
    texts = [block["text"] for block in json.loads(first)["blocks"]]
    assert all(it["type"] == "plain_text" and len(it["text"]) <= 3000 for it in texts)
    assert (b"<" in first, b"&lt;!channel&gt;" in first) == (False, True)
    assert second_at - first_at >= 1
    assert (b"threat in a private channel" in second, b"lupa" in second, b"whispered" in second) == (True, False, False)


@pytest.mark.kafka
async def test_a_store_that_is_rebuilt_does_not_post_old_news_again(tmp_path, cluster, receiver):
    async with Desk(tmp_path / "lost", cluster) as desk:
        await desk.say(line("g", "ana", "old", "insult"))
        await desk.decide((await desk.alerts())[0], "banned")
    async with Desk(tmp_path / "new", cluster, beside=receiver.senders()) as desk:
        await desk.say(line("h", "ana", "new", "insult"))
        await soon(lambda: desk.alerts("state=banned"))
        assert (await receiver.next())["alert"]["text"] == "new"
