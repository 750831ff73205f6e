"""Every route, and who may call it."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from ....schemas.openapi import openapi
from . import accounts, alerts, games, ingest, models, operations, stream
from .access import ACCESS
from .call import RUNTIME, Call, Refusal, json_reply

STATIC = Path(__file__).parents[1] / "static"
_ID = "{id:[^/]+}"


def _moderators(
    handler: Callable[[Call], Awaitable[web.StreamResponse]], admin: bool = False, catch_up: bool = True
) -> Handler:
    async def guarded(request: web.Request) -> web.StreamResponse:
        viewer = request.app[ACCESS].viewer(request)
        if admin and not viewer.admin:
            raise Refusal(403, "this needs an admin's token")
        if catch_up:
            await request.app[RUNTIME].catch_up()
        return await handler(Call(request, viewer))

    return guarded


async def _page(request: web.Request) -> web.StreamResponse:
    return web.FileResponse(STATIC / "index.html")


async def _openapi(request: web.Request) -> web.Response:
    return json_reply(openapi())


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/games", _moderators(games.list_games)),
    ("GET", f"/games/{_ID}", _moderators(games.get_game)),
    ("DELETE", f"/games/{_ID}", _moderators(games.delete_game)),
    ("POST", f"/games/{_ID}/dismissal", _moderators(games.dismiss_alerts)),
    ("GET", f"/games/{_ID}/explanation", _moderators(models.explain_score)),
    ("GET", f"/games/{_ID}/export", _moderators(games.export_game)),
    ("GET", "/stream", _moderators(stream.get_stream)),
    ("GET", "/alerts", _moderators(alerts.list_alerts)),
    ("GET", f"/alerts/{_ID}", _moderators(alerts.get_alert)),
    ("POST", f"/alerts/{_ID}/decision", _moderators(alerts.decide_one)),
    ("POST", "/decisions", _moderators(alerts.decide_several)),
    ("GET", "/accounts", _moderators(accounts.list_accounts)),
    ("GET", f"/accounts/{_ID}", _moderators(accounts.get_account)),
    ("DELETE", f"/accounts/{_ID}", _moderators(accounts.erase_account, admin=True)),
    ("GET", "/search", _moderators(accounts.find)),
    ("GET", "/audit", _moderators(accounts.get_audit)),
    ("GET", "/models", _moderators(models.list_models)),
    ("GET", "/rejections", _moderators(games.list_rejections)),
    ("GET", "/status", _moderators(operations.get_status, catch_up=False)),
    # These two take the publish token too, and check for themselves.
    ("POST", "/events", ingest.post_events),
    ("GET", "/metrics", operations.get_metrics),
    # These are open, and show no game's data.
    ("GET", "/healthz", operations.get_health),
    ("GET", "/openapi.json", _openapi),
    ("GET", "/", _page),
]
