"""What operators and their tools ask for."""

from aiohttp import web

from ...schemas.api import Health
from ...streams.metrics import CONTENT_TYPE
from .http import RUNTIME, json_reply


async def get_health(request: web.Request) -> web.Response:
    trouble = request.app[RUNTIME].trouble()
    return json_reply(Health("failing", trouble), 503) if trouble else json_reply(Health("ok"))


async def get_metrics(request: web.Request) -> web.Response:
    return web.Response(body=await request.app[RUNTIME].render_metrics(), headers={"Content-Type": CONTENT_TYPE})
