"""Publishes archives to Kafka, for the workers to analyse."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread

from ...schemas.codec import InvalidEvent, decode_event, rejection, unix_time
from ..archives.source import Batch
from ..archives.tally import Tally
from ..kafka.publisher import Publisher
from ..kafka.settings import KafkaFailure, KafkaSettings

_PATIENCE = 60


def publish(batches: Iterable[Batch], settings: KafkaSettings, tally: Tally, say: Callable[[str], None]) -> int:
    """Returns the number of events that Kafka acknowledged. One that is not valid is rejected here, with its line."""
    publisher = Publisher(settings, say=say, patience=_PATIENCE)
    sent = acknowledged = 0
    # Reading may block on a pipe or sleep, so the connection is kept alive in a thread of its own.
    with _background_loop() as loop:
        pending: Future[object] = asyncio.run_coroutine_threadsafe(publisher.__aenter__(), loop)
        pending.result()
        try:
            for batch in batches:
                events = list(_keyed(batch, tally))
                pending.result()
                acknowledged, sent = sent, sent + len(events)
                pending = asyncio.run_coroutine_threadsafe(publisher.publish(events), loop)
            pending.result()
        except KafkaFailure as error:
            advice = "publishing again is harmless for events that have a `seq`"
            raise KafkaFailure(f"{error}; at least {acknowledged:,} arrived, and {advice}") from None
        finally:
            pending.cancel()
            asyncio.run_coroutine_threadsafe(publisher.__aexit__(), loop).result()
    return sent


def _keyed(batch: Batch, tally: Tally) -> Iterator[tuple[str, bytes]]:
    for line, raw in zip(batch.lines, batch.events, strict=True):
        try:
            event = decode_event(raw)
            unix_time(event.ts)
        except InvalidEvent as error:
            tally.reject(batch.file, line, str(rejection(raw, error)), raw)
        else:
            yield event.game, raw


@contextmanager
def _background_loop() -> Iterator[asyncio.AbstractEventLoop]:
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        loop = runner.get_loop()
        thread = Thread(target=loop.run_forever)
        thread.start()
        try:
            yield loop
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
