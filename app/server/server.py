"""The web application, and running it until it is told to stop."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from ...schemas.api import Problem
from ...schemas.openapi import openapi
from ...streams.sqlite.database import StorageError
from ...streams.sqlite.runtime import Runtime
from . import ingest, moderation, operations, stream
from .access import ACCESS, Access, Right
from .http import RUNTIME, Refusal, json_reply

_STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_GAME = "/games/{id:[^/]+}"
_SHUTDOWN_SECONDS = 5


class CannotListen(Exception):
    """The address is taken, or is not this machine's."""


async def _page(request: web.Request) -> web.StreamResponse:
    return web.FileResponse(_STATIC / "index.html")


async def _openapi(request: web.Request) -> web.Response:
    return json_reply(openapi())


# Each route with the rights of which a caller needs one. The open routes show no game's data.
ROUTES: list[tuple[str, str, Handler, Right | None]] = [
    ("POST", "/events", ingest.post_events, Right.ANY),
    ("GET", "/games", moderation.list_games, Right.MODERATE),
    ("GET", _GAME, moderation.get_game, Right.MODERATE),
    ("DELETE", _GAME, moderation.delete_game, Right.MODERATE),
    ("POST", f"{_GAME}/dismissal", moderation.dismiss_alerts, Right.MODERATE),
    ("GET", f"{_GAME}/explanation", moderation.explain_score, Right.MODERATE),
    ("GET", "/stream", stream.get_stream, Right.MODERATE),
    ("GET", "/models", moderation.list_models, Right.MODERATE),
    ("GET", "/rejections", moderation.list_rejections, Right.MODERATE),
    ("GET", "/metrics", operations.get_metrics, Right.ANY),
    ("GET", "/healthz", operations.get_health, None),
    ("GET", "/openapi.json", _openapi, None),
    ("GET", "/", _page, None),
]
_NEEDS = {handler: needs for *_, handler, needs in ROUTES}


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    access = request.app[ACCESS]
    try:
        access.check_source(request)
        if (needs := _NEEDS.get(request.match_info.handler)) and not access.rights(request) & needs:
            raise Refusal(403, "this needs the moderate token")
        return await handler(request)
    except Refusal as refusal:
        return json_reply(Problem(str(refusal)), refusal.status)
    except StorageError as error:
        return json_reply(Problem(str(error)), 503)
    except web.HTTPClientError as error:
        reply = json_reply(Problem(f"{error.reason.lower()}; /openapi.json describes the API"), error.status)
        reply.headers.extend((name, value) for name, value in error.headers.items() if name == "Allow")
        return reply
    except (ConnectionError, web.RequestPayloadError):
        return json_reply(Problem("the body was cut short, or does not match its `Content-Encoding`"), 400)


def _is_ours(record: logging.LogRecord) -> bool:
    """A client that sends broken HTTP is told so in the reply, and need not fill the log with tracebacks."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError))


async def _add_headers(request: web.Request, reply: web.StreamResponse) -> None:
    reply.headers.update(_HEADERS)


def create_app(runtime: Runtime, access: Access) -> web.Application:
    app = web.Application(middlewares=[_guard])
    app[RUNTIME] = runtime
    app[ACCESS] = access
    app[ingest.BUDGET] = ingest.Budget()
    app[stream.STREAMS] = set()
    app[moderation.EXPLAINER] = moderation.Explainer()
    app.add_routes(web.route(method, path, handler) for method, path, handler, _ in ROUTES)
    app.router.add_static("/static", _STATIC)
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(stream.end_streams)
    return app


async def serve(
    runtime: Runtime,
    access: Access,
    address: tuple[str, int],
    announce: Callable[[str], object],
    *beside: Callable[[], Awaitable[None]],
) -> None:
    """Serves until SIGTERM or Ctrl-C, with `beside` running too. `announce` is given the dashboard's URL."""
    loop = asyncio.get_running_loop()
    stopping = asyncio.Event()
    # Windows has no signal handlers for the loop, and there Ctrl-C cancels this task.
    with suppress(NotImplementedError):
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stopping.set)
    logging.getLogger("aiohttp.server").addFilter(_is_ours)
    runner = web.AppRunner(create_app(runtime, access), access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
    await runner.setup()
    tasks: list[asyncio.Future[Any]] = []
    try:
        try:
            await web.TCPSite(runner, *address, backlog=1024).start()
        except OSError as error:
            raise CannotListen(error.strerror.rpartition(": ")[2] if error.strerror else error) from None
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address[0], address[0])
        announce(f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}")
        tasks = [asyncio.ensure_future(work()) for work in (stopping.wait, runtime.run, *beside)]
        for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            task.result()
    finally:
        # Requests in progress finish first, since they need the runtime.
        await runner.cleanup()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
