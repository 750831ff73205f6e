"""The web application, and running it until it is told to stop."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from ....schemas.api import Problem
from ....streams.sqlite.database import StorageError
from ....streams.sqlite.runtime import Chore, Runtime, Unavailable
from ..store.store import Store
from . import ingest, models, stream
from .access import ACCESS, Access
from .call import RUNTIME, STORE, Refusal, json_reply
from .crowd import Crowd
from .routes import ROUTES, STATIC

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_SHUTDOWN_SECONDS = 5


class CannotListen(Exception):
    """The address is taken, or is not this machine's."""


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        request.app[ACCESS].check_source(request)
        return await handler(request)
    except Refusal as refusal:
        return json_reply(Problem(str(refusal)), refusal.status)
    except (StorageError, Unavailable) as error:
        return json_reply(Problem(str(error)), 503)
    except web.HTTPClientError as error:
        reply = json_reply(Problem(f"{error.reason.lower()}; /openapi.json describes the API"), error.status)
        reply.headers.extend((name, value) for name, value in error.headers.items() if name == "Allow")
        return reply
    except UnicodeEncodeError:
        return json_reply(Problem("the URL must be UTF-8"), 400)
    except (ConnectionError, web.RequestPayloadError):
        return json_reply(Problem("the body was cut short, or does not match its `Content-Encoding`"), 400)


def _is_ours(record: logging.LogRecord) -> bool:
    """A client that sends broken HTTP is told so in the reply, and need not fill the log with tracebacks."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError))


async def _add_headers(request: web.Request, reply: web.StreamResponse) -> None:
    reply.headers.update(_HEADERS)


def create_app(runtime: Runtime, store: Store, access: Access) -> web.Application:
    app = web.Application(middlewares=[_guard])
    app[RUNTIME] = runtime
    app[STORE] = store
    app[ACCESS] = access
    app[ingest.BUDGET] = ingest.Budget()
    app[ingest.CROWD] = Crowd()
    app[stream.STREAMS] = set()
    app[models.EXPLAINER] = models.Explainer()
    app.add_routes(web.route(method, path, handler) for method, path, handler in ROUTES)
    app.router.add_static("/static", STATIC)
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(stream.end_streams)
    return app


async def serve(
    app: web.Application, address: tuple[str, int], announce: Callable[[str], object], *beside: Chore
) -> None:
    """Serves until SIGTERM or Ctrl-C, with `beside` running too. `announce` is given the dashboard's URL."""
    loop = asyncio.get_running_loop()
    stopping = asyncio.Event()
    # Windows has no signal handlers for the loop, and there Ctrl-C cancels this task.
    with suppress(NotImplementedError):
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stopping.set)
    logging.getLogger("aiohttp.server").addFilter(_is_ours)
    # What a crash left in the backlog must be in the history before the retention is applied.
    with suppress(StorageError):
        await app[RUNTIME].settle()
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
    await runner.setup()
    tasks: list[asyncio.Future[Any]] = []
    try:
        try:
            await web.TCPSite(runner, *address, backlog=1024).start()
        except OSError as error:
            raise CannotListen(error.strerror.rpartition(": ")[2] if error.strerror else error) from None
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address[0], address[0])
        announce(f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}")
        chores = (stopping.wait, *app[RUNTIME].chores(), *app[STORE].chores(), *beside)
        tasks = [asyncio.ensure_future(chore()) for chore in chores]
        for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            task.result()
    finally:
        # Requests in progress finish first, since they need the runtime.
        await runner.cleanup()
        with suppress(StorageError):
            await app[RUNTIME].settle()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
