"""A worker's or learner's health and metrics, and the HTTP endpoints that show them."""

import asyncio
import gc
import signal
import time
from collections.abc import Callable, Coroutine
from typing import Any

from aiohttp import web

from ..metrics import CONTENT_TYPE, Metrics
from .cluster import TROUBLE, log
from .settings import METRICS_PORT, KafkaFailure

_STALLED_SECONDS = 20.0
_KAFKA = "the connection to Kafka"


class Status:
    """Health means progress: each activity must lately have moved on, or heard that it is up to date."""

    def __init__(self) -> None:
        self.metrics = Metrics()
        self._progress = {_KAFKA: -_STALLED_SECONDS}
        self.metrics.stalled.set_function(lambda: len(self.stalled()))

    def progressed(self, activity: str = _KAFKA) -> None:
        self._progress[activity] = time.monotonic()

    def forget(self, activity: str) -> None:
        self._progress.pop(activity, None)

    def stalled(self) -> list[str]:
        return [activity for activity, at in self._progress.items() if time.monotonic() - at > _STALLED_SECONDS]


def run_service(service: Callable[[Status], Coroutine[Any, Any, None]], host: str, port: int | None) -> None:
    """Runs `service` with /healthz and /metrics beside it. SIGTERM or SIGINT cancels it, and this returns.

    With no `port`, the first free one from `METRICS_PORT` is used.
    """
    # A batch is thousands of short-lived objects, and games hold no cycles, so frequent collections find nothing.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    asyncio.run(_run(service, host, port))


async def _run(service: Callable[[Status], Coroutine[Any, Any, None]], host: str, port: int | None) -> None:
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(_report_stray)
    status = Status()
    runner = await _listen(status, host, port)
    task = asyncio.create_task(service(status))
    for number in (signal.SIGTERM, signal.SIGINT):
        # Windows has no `add_signal_handler`.
        signal.signal(number, lambda *_: task.done() or loop.call_soon_threadsafe(_stop, task))
    try:
        await asyncio.wait([task])
        if not (task.cancelled() and task.cancelling()):
            task.result()
        log.info("Stopped")
    finally:
        await runner.cleanup()


def _stop(task: asyncio.Task[None]) -> None:
    """A second cancellation would cut short the saving that the first one began."""
    if not task.cancelling():
        task.cancel()


def _report_stray(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A failed producer leaves copies of its error, which has been dealt with, in futures that nobody awaits."""
    if not isinstance(context.get("exception"), TROUBLE):
        loop.default_exception_handler(context)


async def _listen(status: Status, host: str, port: int | None) -> web.AppRunner:
    async def health(_: web.Request) -> web.Response:
        stalled = status.stalled()
        return web.json_response({"ok": not stalled, "stalled": stalled}, status=503 if stalled else 200)

    async def metrics(_: web.Request) -> web.Response:
        return web.Response(body=status.metrics.render(), headers={"Content-Type": CONTENT_TYPE})

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    refusal = None
    for candidate in range(METRICS_PORT, METRICS_PORT + 100) if port is None else [port]:
        try:
            await web.TCPSite(runner, host, candidate).start()
        except OSError as error:
            refusal = error
        else:
            log.info("Health and metrics are at http://%s:%d/healthz and /metrics", host, runner.addresses[0][1])
            return runner
    await runner.cleanup()
    raise KafkaFailure(f"cannot listen for /metrics ({refusal}); see --metrics-host and --metrics-port")
