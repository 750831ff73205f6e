"""The queue of alerts, and decisions on them."""

import math
import time
import uuid
from collections.abc import Sequence
from sqlite3 import Connection

import msgspec
from aiohttp import web

from ....schemas.api import Decided, Decision, Decisions, Viewer
from ....schemas.codec import decode_event
from ....schemas.moderation import (
    ALERT_KINDS,
    ALERT_STATES,
    HARM_KINDS,
    Alert,
    AlertKind,
    AlertState,
    AuditEntry,
    JournalEntry,
)
from ....streams.sqlite.runtime import Arrival
from ..store import alerts, queue
from .call import Call, Refusal, found, integer, json_reply
from .highlights import highlight

_STATES: dict[str, Sequence[AlertState]] = {state: (state,) for state in ALERT_STATES}
_STATES |= {"decided": ("dismissed", "warned", "muted", "banned"), "all": ALERT_STATES}
_KINDS: dict[str, Sequence[AlertKind]] = {kind: (kind,) for kind in ALERT_KINDS}
_KINDS |= {"harm": HARM_KINDS, "all": ALERT_KINDS}


async def list_alerts(call: Call) -> web.Response:
    states, kinds = call.choices("state", "open", _STATES), call.choices("kind", "all", _KINDS)
    wanted = queue.Filter(states, kinds, call.community(), call.text("account"), call.text("game"))
    limit = call.integer("limit", 100, highest=1000)
    page = await call.read(queue.page, wanted, limit, _position(call.text("after")))
    await highlight(call.runtime.registry, page.alerts)
    return json_reply(page)


async def get_alert(call: Call) -> web.Response:
    (alert,) = await _shown(call, [call.request.match_info["id"]])
    return json_reply(alert)


async def decide_one(call: Call) -> web.Response:
    ids = [call.request.match_info["id"]]
    await decide(call, await call.read(_all_of, ids), await call.body(Decision))
    return await get_alert(call)


async def decide_several(call: Call) -> web.Response:
    decision = await call.body(Decisions)
    await decide(call, await call.read(_all_of, decision.alerts), decision)
    return json_reply(Decided(await _shown(call, decision.alerts)))


async def decide(call: Call, chosen: list[Alert], decision: Decision) -> None:
    now, by, note = time.time(), call.viewer.name, decision.note or ""
    actions = [it.decided(uuid.uuid4().hex, now, by, decision.decision, note, decision.harmless) for it in chosen]
    taught = [it for it in chosen if decision.harmless != bool(it.decision and it.decision.harmless)]
    if labels := await call.store.database.read(alerts.labels, taught, decision.harmless):
        encoded = [msgspec.json.encode(label) for label in labels]
        await call.runtime.submit([Arrival(raw, decode_event(raw), now) for raw in encoded])
    if new := [action for action, alert in zip(actions, chosen, strict=True) if not _repeats(action, alert.decision)]:
        await call.runtime.journal([JournalEntry.of(action) for action in new])


def _repeats(action: AuditEntry, last: AuditEntry | None) -> bool:
    """A second click, or a retry, adds nothing to the log."""
    return last is not None and msgspec.structs.replace(action, id=last.id, at=last.at) == last


def _all_of(db: Connection, viewer: Viewer, ids: list[str]) -> list[Alert]:
    return [found(alerts.by_id(db, viewer, name), f"alert as {name!r:.40}") for name in dict.fromkeys(ids)]


async def _shown(call: Call, ids: list[str]) -> list[Alert]:
    shown = await call.read(lambda db, viewer: queue.with_background(db, viewer, _all_of(db, viewer, ids)))
    await highlight(call.runtime.registry, shown)
    return shown


def _position(after: str | None) -> queue.Position | None:
    if after is None:
        return None
    priority, _, place = after.partition("_")
    try:
        if math.isfinite(float(priority)):
            return float(priority), integer("after", place)
    except (ValueError, Refusal):
        pass
    raise Refusal(400, "`after` must be the `next` of an earlier page")
