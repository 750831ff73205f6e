"""`POST /events`. It pushes back when events come faster than they can be stored, so memory stays bounded."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Self

import msgspec
from aiohttp import web

from ....models.analyzer.analyzer import Outcome
from ....schemas.api import Fate, Receipt
from ....schemas.codec import InvalidEvent, decode_event, rejection
from ....schemas.events import MAX_EVENT_BYTES, Event, Label
from ....schemas.predictions import Rejection, Repeat
from ....streams.sqlite.runtime import BATCH_EVENTS, Arrival, Unavailable
from .access import ACCESS
from .bodies import split_events
from .call import PATIENCE_SECONDS, RUNTIME, Refusal, json_reply, write
from .corrections import NEEDS_MODERATOR, NO_SUCH_GAME, Corrections

MAX_BODY_BYTES = 32 << 20
MAX_PREDICTION_BYTES = 64 << 20
"""A reply that has carried this much gives the remaining fates without their predictions."""

_BUDGET_BYTES = 112 << 20
# The part of it that only small requests may use.
_RESERVED_BYTES = 16 << 20
# What a request and an event cost in memory beyond their own bytes.
_REQUEST_BYTES = 32 << 10
_EVENT_BYTES = 256
# A large request is taken a slice at a time, and other requests go in between.
_SLICE_BYTES = 256 << 10
_NOT_TAKEN = (Rejection, Repeat)
_NEEDS_PUBLISHER = "only a `label` can be sent with a moderator's token"


class Budget:
    """What requests in progress share. Large ones take turns, so that live games never queue behind many."""

    def __init__(self) -> None:
        self.used = 0
        self.large_turn = asyncio.Lock()


BUDGET = web.AppKey("budget", Budget)


class _Share:
    """One request's part of the budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._size = 0

    def ask(self, size: int) -> None:
        reserved = _RESERVED_BYTES if self._size + size > _SLICE_BYTES else 0
        if self._budget.used + size + reserved > _BUDGET_BYTES:
            raise Refusal(429, "the server is overloaded and took none of these events; send them again shortly")
        self.take(size)

    def take(self, size: int) -> None:
        self._budget.used += size
        self._size += size

    @property
    def spent(self) -> bool:
        return self._budget.used > 2 * _BUDGET_BYTES

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._budget.used -= self._size


async def post_events(request: web.Request) -> web.StreamResponse:
    access, budget = request.app[ACCESS], request.app[BUDGET]
    if not (publisher := access.may_publish(request)):
        access.viewer(request)
    with _Share(budget) as share:
        share.ask(_REQUEST_BYTES)
        events = split_events(await _read(request, share))
        share.ask(_EVENT_BYTES * len(events))
        async with budget.large_turn if len(events) > BATCH_EVENTS else nullcontext():
            fates = await _submit(request, events, publisher, share)
        counts = Counter(fate.status for fate in fates)
        receipt = Receipt(counts["accepted"], counts["repeat"], counts["rejected"], counts["failed"], fates)
        reply = json_reply(receipt, _status(receipt))
        del events, fates, receipt
        return await _deliver(request, reply)


async def _read(request: web.Request, share: _Share) -> bytes:
    chunks, size = [], 0
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while max(size, request.content_length or 0) <= MAX_BODY_BYTES:
                if not (chunk := await request.content.readany()):
                    return b"".join(chunks)
                share.ask(len(chunk))
                chunks.append(chunk)
                size += len(chunk)
    except TimeoutError:
        raise Refusal(408, f"the body did not arrive within {PATIENCE_SECONDS} s") from None
    raise Refusal(413, f"a request may hold at most {MAX_BODY_BYTES >> 20} MiB; send the events in several")


async def _submit(
    request: web.Request, events: list[tuple[bytes, int | None]], publisher: bool, share: _Share
) -> list[Fate]:
    runtime, corrections = request.app[RUNTIME], Corrections(request)
    fates: list[Fate] = []
    carried = 0
    for part in _slices(events):
        now = time.time()
        arrivals = [Arrival(raw, _admit(raw, publisher, corrections), now) for raw, _ in part]
        try:
            outcomes = await runtime.submit(arrivals)
        except Unavailable as error:
            # Nothing later is tried, which would put the game's events out of order.
            return fates + [Fate("failed", reason=str(error))] * (len(events) - len(fates))
        pairs = zip(arrivals, outcomes, strict=True)
        if labels := [it for (_, it, _), outcome in pairs if type(it) is Label and not isinstance(outcome, _NOT_TAKEN)]:
            await corrections.audit(labels)
        if carried > MAX_PREDICTION_BYTES or share.spent:
            outcomes = [None if isinstance(outcome, bytes) else outcome for outcome in outcomes]
        share.take(size := sum(len(outcome) for outcome in outcomes if isinstance(outcome, bytes)))
        carried += size
        for (raw, line), outcome in zip(part, outcomes, strict=True):
            fates.append(_fate(outcome, len(fates), line, raw))
    return fates


def _slices(events: list[tuple[bytes, int | None]]) -> Iterator[list[tuple[bytes, int | None]]]:
    start = size = 0
    for end, (raw, _) in enumerate(events, 1):
        size += len(raw)
        if end - start == BATCH_EVENTS or size >= _SLICE_BYTES or end == len(events):
            yield events[start:end]
            start, size = end, 0


def _admit(raw: bytes, publisher: bool, corrections: Corrections) -> Event | Rejection:
    try:
        event = decode_event(raw)
    except InvalidEvent as error:
        return rejection(raw, error)
    objection = corrections.objection(event) if type(event) is Label else None if publisher else _NEEDS_PUBLISHER
    return rejection(event, objection) if objection else event


def _fate(outcome: Outcome | None, index: int, line: int | None, raw: bytes) -> Fate:
    if isinstance(outcome, Rejection):
        text = raw[:MAX_EVENT_BYTES].decode(errors="backslashreplace")
        return Fate("rejected", None, outcome.reason, outcome.game, outcome.type, outcome.seq, index, line, text)
    if isinstance(outcome, Repeat):
        return Fate("repeat")
    return Fate("accepted", outcome and msgspec.Raw(outcome))


def _status(receipt: Receipt) -> int:
    if receipt.failed:
        return 503
    if receipt.rejected and receipt.rejected == len(receipt.results):
        forbidden = (_NEEDS_PUBLISHER, NEEDS_MODERATOR, NO_SUCH_GAME)
        return 403 if all(fate.reason in forbidden for fate in receipt.results) else 422
    return 200


async def _deliver(request: web.Request, whole: web.Response) -> web.StreamResponse:
    """Sends a large reply while its share is still held, so that clients who do not read cannot pile replies up."""
    assert isinstance(whole.body, bytes)
    if len(whole.body) <= _REQUEST_BYTES:
        return whole
    reply = web.StreamResponse(status=whole.status, headers=whole.headers)
    reply.content_length = len(whole.body)
    await reply.prepare(request)
    for start in range(0, len(whole.body), _SLICE_BYTES):
        if not await write(request, reply, whole.body[start : start + _SLICE_BYTES]):
            break
    return reply
