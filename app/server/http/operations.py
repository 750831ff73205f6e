"""What operators and their tools ask for."""

import time
from contextlib import suppress

from aiohttp import web

from ....schemas.api import Health, Status
from ....streams.metrics import CONTENT_TYPE
from ....streams.sqlite.database import StorageError
from ..store import queue
from .access import ACCESS
from .call import RUNTIME, STORE, Call, Refusal, json_reply


async def get_health(request: web.Request) -> web.Response:
    trouble = request.app[RUNTIME].trouble()
    return json_reply(Health("failing", trouble), 503) if trouble else json_reply(Health("ok"))


async def get_metrics(request: web.Request) -> web.Response:
    access, runtime = request.app[ACCESS], request.app[RUNTIME]
    if not access.may_publish(request) and access.viewer(request).communities:
        raise Refusal(403, "the metrics cover every community, and this token does not")
    await runtime.update_metrics()
    await request.app[STORE].update_metrics()
    return web.Response(body=runtime.metrics.render(), headers={"Content-Type": CONTENT_TYPE})


async def get_status(call: Call) -> web.Response:
    # It must answer while the disk is failing, to say so.
    with suppress(StorageError):
        await call.runtime.catch_up()
    waiting = await call.read(queue.counts, queue.Filter(states=["open"]))
    return json_reply(Status(time.time(), *call.runtime.freshness(), call.viewer, waiting))
