"""`POST /events`. It pushes back when events come faster than they can be stored, so memory stays bounded."""

import asyncio
import time
from itertools import repeat
from typing import Self

from aiohttp import web
from msgspec import Raw

from ....models.analyzer.analyzer import Outcome
from ....schemas.api import Fate, Receipt
from ....schemas.codec import decode_all, rejection
from ....schemas.events import MAX_EVENT_BYTES, Event, Label
from ....schemas.predictions import Rejection, Repeat
from ....streams.sqlite.database import StorageError
from ....streams.sqlite.runtime import BATCH_EVENTS, Arrival, Unavailable
from .access import ACCESS
from .bodies import Body, split_events
from .call import PATIENCE_SECONDS, RUNTIME, Refusal, json_reply, write
from .corrections import NEEDS_MODERATOR, NO_SUCH_GAME, Corrections
from .crowd import Crowd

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
CROWD = web.AppKey("crowd", Crowd)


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
        body = split_events(await _read(request, share))
        share.ask(_EVENT_BYTES * len(body.events))
        if len(body.events) > BATCH_EVENTS:
            async with budget.large_turn:
                receipt = await _submit(request, body, publisher, share)
        else:
            receipt = await _submit(request, body, publisher, share)
        reply = json_reply(receipt, _status(receipt))
        del body, receipt
        return await _deliver(request, reply)


async def _read(request: web.Request, share: _Share) -> bytes:
    chunks, size = [], 0
    # A small body has nearly always come with its headers, and needs no timer.
    if request.content.is_eof() and request.content.total_bytes <= _REQUEST_BYTES:
        return request.content.read_nowait()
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


async def _submit(request: web.Request, body: Body, publisher: bool, share: _Share) -> Receipt:
    receipt, carried = Receipt(0, 0, 0, 0, []), 0
    for raws in _slices(body.events):
        try:
            outcomes = await _submit_slice(request, raws, publisher)
        except (Unavailable, StorageError) as error:
            # Nothing later is tried, which would put the game's events out of order.
            receipt.failed = len(body.events) - len(receipt.results)
            receipt.results += [Fate("failed", reason=str(error))] * receipt.failed
            break
        size = _add_fates(receipt, body, outcomes, carry=carried <= MAX_PREDICTION_BYTES and not share.spent)
        share.take(size)
        carried += size
    receipt.accepted = len(body.events) - receipt.repeats - receipt.rejected - receipt.failed
    return receipt


def _slices(events: list[bytes]) -> list[list[bytes]]:
    if len(events) <= BATCH_EVENTS and sum(map(len, events)) <= _SLICE_BYTES:
        return [events] if events else []
    slices, start, size = [], 0, 0
    for end, raw in enumerate(events, 1):
        size += len(raw)
        if end - start == BATCH_EVENTS or size >= _SLICE_BYTES or end == len(events):
            slices.append(events[start:end])
            start, size = end, 0
    return slices


async def _submit_slice(request: web.Request, raws: list[bytes], publisher: bool) -> list[Outcome | None]:
    runtime, events = request.app[RUNTIME], decode_all(raws)
    if publisher and Label not in map(type, events):
        return await runtime.submit(_arrivals(raws, events), request.app[CROWD].company(request.transport))
    # Who may send a label depends on what the store knows of its game.
    await runtime.catch_up()
    corrections = Corrections(request)
    events = [_admit(event, publisher, corrections) for event in events]
    outcomes = await runtime.submit(_arrivals(raws, events))
    pairs = zip(events, outcomes, strict=True)
    if labels := [it for it, outcome in pairs if type(it) is Label and not isinstance(outcome, _NOT_TAKEN)]:
        await corrections.audit(labels)
    return outcomes


def _arrivals(raws: list[bytes], events: list[Event | Rejection]) -> list[Arrival]:
    return list(map(Arrival, raws, events, repeat(time.time())))


def _admit(event: Event | Rejection, publisher: bool, corrections: Corrections) -> Event | Rejection:
    if isinstance(event, Rejection):
        return event
    objection = corrections.objection(event) if type(event) is Label else None if publisher else _NEEDS_PUBLISHER
    return rejection(event, objection) if objection else event


def _add_fates(receipt: Receipt, body: Body, outcomes: list[Outcome | None], carry: bool) -> int:
    """Returns how many bytes of predictions the receipt gained."""
    fates, size = receipt.results, 0
    for it in outcomes:
        if carry and type(it) is bytes:
            fates.append(Fate("accepted", Raw(it)))
            size += len(it)
        elif isinstance(it, Rejection):
            index = len(fates)
            line = body.lines[index] if body.lines else None
            text = body.events[index][:MAX_EVENT_BYTES].decode(errors="backslashreplace")
            fates.append(Fate("rejected", None, it.reason, it.game, it.type, it.seq, index, line, text))
            receipt.rejected += 1
        elif isinstance(it, Repeat):
            fates.append(Fate("repeat"))
            receipt.repeats += 1
        else:
            fates.append(Fate("accepted"))
    return size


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
