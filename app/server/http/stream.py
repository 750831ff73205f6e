"""`GET /stream`. Each client reads the store at its own pace, so a slow one holds up nobody and queues nothing."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from aiohttp import web

from ....streams.sqlite.database import StorageError
from ....streams.views.annotated import Annotator
from ..store import games
from .access import ACCESS
from .call import Call, Refusal, integer, write

MAX_STREAMS = 500
# Also how soon a quiet stream ends once its token is revoked.
_HEARTBEAT_SECONDS = 1

STREAMS = web.AppKey("streams", set[asyncio.Task[object]])


async def get_stream(call: Call) -> web.StreamResponse:
    request, game, streams = call.request, call.text("game"), call.request.app[STREAMS]
    after = integer("after", request.headers.get("Last-Event-ID") or call.text("after") or "-1", lowest=-1)
    annotated = bool(call.integer("view", 0, highest=1))
    if annotated and not game:
        raise Refusal(400, "`view` needs `game`")
    if _is_hidden(call, game):
        raise Refusal(404, "there is no such game")
    if len(streams) >= MAX_STREAMS:
        raise Refusal(429, f"the server already has its limit of {MAX_STREAMS} open streams")
    reply = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    task = asyncio.current_task()
    assert task
    streams.add(task)
    try:
        await reply.prepare(request)
        for data in _chunks(call, game, after, annotated):
            if data is None:
                await call.store.waiting.wait(game, _HEARTBEAT_SECONDS)
            elif await write(request, reply, data):
                # A write to a fast client never waits, so give the other requests their turn.
                await asyncio.sleep(0)
            else:
                break
            with suppress(StorageError):
                await call.runtime.catch_up(game)
    finally:
        streams.remove(task)
    return reply


def _chunks(call: Call, game: str | None, after: int, annotated: bool) -> Iterator[bytes | None]:
    """What to send next, or None to wait for more. It ends when the caller loses the right to it."""
    yield b"retry: 1000\n\n"
    # What a prediction changed can be told only by reading its game from the start.
    annotate, position = (Annotator(), -1) if annotated else (bytes, after)
    waited = False
    while call.request.app[ACCESS].still_admits(call.request, call.viewer) and not _is_hidden(call, game):
        if page := games.page(call.store.database.reader, call.viewer, game, position):
            position = page[-1][0]
            shown = [(place, annotate(body)) for place, body in page if body]
            yield b"".join(b"id: %d\ndata: %b\n\n" % row for row in shown if row[0] > after) or b":\n\n"
        else:
            yield b": still here\n\n" if waited else None
        waited = not (page or waited)


def _is_hidden(call: Call, game: str | None) -> bool:
    return game is not None and games.is_hidden(call.store.database.reader, call.viewer, game)


async def end_streams(app: web.Application) -> None:
    for task in app[STREAMS]:
        task.cancel()
