"""Personal tokens. Every route of the OpenAPI document is tried on what a moderator must not see."""

import asyncio
import json

import pytest
from click.testing import CliRunner
from support.desk import Desk, end, line, soon, start
from support.server import MODERATE_TOKEN, PUBLISH_TOKEN

from tellstream.app.cli import main
from tellstream.app.server.http.access import Access
from tellstream.schemas.learning import NotCounted, Standing
from tellstream.schemas.openapi import openapi

OPERATIONS = [(method.upper(), path, it) for path, item in openapi()["paths"].items() for method, it in item.items()]
# These show no game's data. `test_models_name_no_hidden_game` covers the one list of games among them.
GENERAL = {"/healthz", "/metrics", "/models", "/status"}
SUBSTITUTE = {"game": "g", "type": "alias", "player": "a", "name": "M", "substitute": True, "account": "mia"}


def run(*arguments):
    return CliRunner(env={"TELLSTREAM_KAFKA": None}).invoke(main, ["moderators", *map(str, arguments)])


async def play_secret_game(desk, community, roster):
    """Everything in it says "secret"."""
    opening = start("secret-game", "secret-id", *roster, community=community, names={"secret-id": "Secret Name"})
    events = [opening, line("secret-game", "secret-id", "hi")]
    await desk.call("POST", "/events", events, PUBLISH_TOKEN)
    await desk.say(*events, line("secret-game", "secret-id", "secret words", "threat", "insult"))
    await desk.call("POST", "/events", {"game": "secret-game", "type": "phase"}, PUBLISH_TOKEN)
    alerts = await desk.alerts("game=secret-game")
    await desk.decide(alerts[1], "warned", note="secret note")
    return alerts[0]["id"]


async def attempt(desk, method, path, operation, alert, token, narrowed):
    """Calls a route on the secret game, and gives the status and what came back."""
    subjects = {"games": "secret-game", "accounts": "secret-id", "alerts": alert}
    values = {"player": "secret-id", "q": "secret", "state": "all"}
    if narrowed:
        values |= {"game": "secret-game", "account": "secret-id"}
    query = "&".join(f"{it['name']}={values[it['name']]}" for it in operation["parameters"] if it["name"] in values)
    body = {"decision": "muted", "alerts": [alert], "game": "secret-game", "type": "label", "of": 1, "act": "other"}
    url = f"{path.format(id=subjects.get(path.split('/')[1]))}?{query}"
    async with desk.open(method, url, body if method == "POST" else None, token) as reply:
        if reply.content_type == "text/event-stream":
            return reply.status, await reply.content.readuntil(b"\n\n") + await reply.content.readuntil(b"\n\n")
        return reply.status, await reply.read()


@pytest.mark.parametrize(("method", "path", "operation"), OPERATIONS, ids=[f"{it[0]} {it[1]}" for it in OPERATIONS])
async def test_no_route_shows_or_changes_what_is_hidden(desk, method, path, operation):
    alert = await play_secret_game(desk, "inn", ["mia"])
    outsider = await desk.add_moderator("outsider", communities=("pub",), admin=True)
    player = await desk.add_moderator("player", accounts=("mia",), admin=True)
    colleague = await desk.add_moderator("colleague", communities=("inn",), accounts=("other",), admin=True)
    before = [await desk.get(it) for it in ("/audit", "/games/secret-game")]
    for token, narrowed in ((token, narrowed) for token in (outsider, player) for narrowed in (False, True)):
        status, body = await attempt(desk, method, path, operation, alert, token, narrowed)
        assert status in (200, 403, 404)
        # A rejection repeats the event that was sent.
        assert b"secret" not in body.lower() or (path, status) == ("/events", 403)
    assert [await desk.get(it) for it in ("/audit", "/games/secret-game")] == before
    if operation.get("security") != []:
        assert (await attempt(desk, method, path, operation, alert, None, False))[0] == 401
        assert (await attempt(desk, method, path, operation, alert, "0" * 48, False))[0] == 401
        publisher, _ = await attempt(desk, method, path, operation, alert, PUBLISH_TOKEN, False)
        assert publisher == (200 if path == "/metrics" else 403)
    if path not in GENERAL:
        status, body = await attempt(desk, method, path, operation, alert, colleague, False)
        assert status == 204 or (status == 200 and b"secret" in body.lower()), "the attempt could not have leaked"


async def test_models_name_no_hidden_game(desk, monkeypatch):
    await desk.say(start("ours", community="inn"), start("theirs", community="pub"))
    standing = Standing("deception", 0, 0, None, None, None, not_counted=[NotCounted("why", 2, ["ours", "theirs"])])
    monkeypatch.setattr(desk.runtime.registry, "standings", lambda: [standing])
    models = await desk.get("/models", token=await desk.add_moderator("mia", communities=("inn",)))
    assert models["standings"][0]["not_counted"][0]["games"] == ["ours"]


async def test_counts_leave_out_what_is_hidden_until_the_game_ends(desk):
    await play_secret_game(desk, "inn", ["mia"])
    await desk.say(start("open", "secret-id", community="inn"), line("open", "secret-id", "x", "spam"))
    token = await desk.add_moderator("player", accounts=("mia",))

    async def counts():
        paths = ("/status", "/games", "/alerts", "/accounts/secret-id")
        status, games, alerts, account = [await desk.get(path, token=token) for path in paths]
        totals = [sum(it.values()) for it in (status["open"], alerts["counts"])]
        return [*totals, games["counts"]["all"], account["offences"], len(account["names"])]

    assert await counts() == [1, 1, 1, 1, 1]
    await desk.say(end("secret-game"))
    assert await counts() == [2, 2, 2, 3, 2]


@pytest.mark.parametrize(
    ("events", "hidden"),
    [
        ([start("g", "1", "2", accounts={"1": "mia"})], True),
        ([line("g", "mia", "no roster, so whoever speaks plays")], True),
        ([start("g", "a", "b"), {"game": "g", "type": "join", "player": "mia"}], True),
        ([start("g", "a"), SUBSTITUTE], True),
        ([start("g", "mia", "b"), {"game": "g", "type": "elimination", "player": "mia"}], True),
        ([start("g", "a", "b"), line("g", "mia", "only watching")], False),
        ([line("g", "mia", "hosting"), start("g", "a", "b")], False),
    ],
    ids=["by account", "no roster", "joins", "substitute", "dead", "spectator", "host"],
)
async def test_every_way_of_playing_hides_the_game(desk, events, hidden):
    token = await desk.add_moderator("player", accounts=("mia",))
    for event in events:
        await desk.say(event)
    assert (await desk.call("GET", "/games/g", token=token)).status == (404 if hidden else 200)
    await desk.call("DELETE", "/accounts/mia")
    assert (await desk.call("GET", "/games/g", token=token)).status == (404 if hidden else 200)


async def test_an_open_stream_ends_when_its_reader_joins_the_game(desk):
    token = await desk.add_moderator("player", accounts=("mia",))
    await desk.say(start("g", "a", "b"))
    async with desk.open("GET", "/stream?game=g", token=token) as stream:
        await stream.content.readuntil(b"game_start")
        await desk.say({"game": "g", "type": "join", "player": "mia"}, line("g", "a", "secret"))
        assert b"secret" not in await stream.read()


async def test_only_an_admin_erases(desk):
    await desk.say(line("g", "ana", "hi"))
    assert (await desk.call("DELETE", "/accounts/ana", token=await desk.add_moderator("mia"))).status == 403


async def test_the_command_adds_lists_and_revokes_beside_a_running_server(either_desk):
    desk = either_desk
    place = ["--kafka", desk.kafka.hosts, "--prefix", desk.kafka.prefix] if desk.kafka else ["--data", desk.folder]

    async def moderators(*arguments):
        return await asyncio.to_thread(run, *arguments, *place)

    async def status_is(expected):
        return (await desk.call("GET", "/status", token=token)).status == expected

    (token,) = (await moderators("add", "Mía", "--community", "inn", "--account", "u1")).stdout.split()
    await soon(lambda: status_is(200))
    rights = {"name": "Mía", "admin": False, "communities": ["inn"], "accounts": ["u1"]}
    assert (await desk.get("/status", token=token))["me"] == rights
    assert json.loads((await moderators("list", "--json")).stdout) == {"moderators": [rights]}
    assert "already" in (await moderators("add", "Mía")).output
    assert not desk.on_disk(token)
    async with desk.open("GET", "/stream", token=token) as stream:
        assert (await moderators("remove", "Mía")).exit_code == 0
        await soon(lambda: status_is(401))
        await desk.say(start("g", "a", community="inn"))
        assert b"game_start" not in await stream.read()
    assert (await moderators("remove", "Mía")).exit_code == 2
    assert (await desk.call("GET", "/games", token=MODERATE_TOKEN)).status == 200


async def test_a_server_with_no_shared_tokens_closes_once_anyone_has_their_own(tmp_path):
    async with Desk(tmp_path, access=Access()) as desk:
        assert (await desk.get("/status", token=None))["me"]["name"] == "local"
        await desk.add_moderator("mia")
        assert run("remove", "mia", "--data", tmp_path).exit_code == 0
        assert (await desk.call("GET", "/games", token=None)).status == 401
        label = {"game": "g", "type": "label", "of": 0, "act": "other"}
        reply = await desk.call("POST", "/events", [line("g", "ana", "hi"), label], token=None)
        assert [it["status"] for it in reply.json["results"]] == ["accepted", "rejected"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["add", "admin"], "choose another"), (["add", "a\x1b[2J"], "printable"), (["list"], "not a server's folder")],
)
def test_the_command_names_what_is_wrong(tmp_path, arguments, message):
    result = run(*arguments, "--data", tmp_path)
    assert (result.exit_code, message in result.output) == (2, True)
