"""`GET /stream`. Each client reads the history at its own pace, so a slow one holds up nobody and queues nothing."""

import asyncio

from aiohttp import web

from .http import RUNTIME, Refusal, integer, write

MAX_STREAMS = 500
_HEARTBEAT_SECONDS = 5

STREAMS = web.AppKey("streams", set[asyncio.Task[object]])


async def get_stream(request: web.Request) -> web.StreamResponse:
    history, streams = request.app[RUNTIME].history, request.app[STREAMS]
    game = request.query.get("game") or None
    after = integer("after", request.headers.get("Last-Event-ID") or request.query.get("after"), -1, lowest=-1)
    if len(streams) >= MAX_STREAMS:
        raise Refusal(429, f"the server already has its limit of {MAX_STREAMS} open streams")
    reply = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    task = asyncio.current_task()
    assert task
    streams.add(task)
    try:
        await reply.prepare(request)
        data = b"retry: 1000\n\n"
        while await write(request, reply, data):
            # A write to a fast client never waits, so give the other requests their turn.
            await asyncio.sleep(0)
            if not (page := history.page(game, after)):
                await history.wait(game, _HEARTBEAT_SECONDS)
                page = history.page(game, after)
            after = page[-1][0] if page else after
            data = b"".join(b"id: %d\ndata: %b\n\n" % row for row in page) or b": still here\n\n"
    finally:
        streams.remove(task)
    return reply


async def end_streams(app: web.Application) -> None:
    for task in app[STREAMS]:
        task.cancel()
