"""Stores alerts, and reads them back one at a time."""

from sqlite3 import Connection
from typing import Any

import msgspec

from ....schemas.api import Viewer
from ....schemas.moderation import HARM_KINDS, Alert, AlertKind, AuditEntry
from ....streams.views.rows import read_row
from .queries import Where, visible_to
from .summary import Findings

# A stored priority is its kind's weight and then its time, so a change to these needs a migration.
_WEIGHTS: dict[AlertKind, int] = {
    "self_harm": 20,
    "threat": 18,
    "sexual": 16,
    "hate": 14,
    "personal_data": 12,
    "insult": 10,
    "listed": 8,
    "spam": 6,
    "all_private": 4,
    "suspicion": 2,
}
KIND_SPAN = 1e11
_LATEST_DECISION = "SELECT {} FROM actions WHERE alert = {} ORDER BY actions.place DESC LIMIT 1"
_COLUMNS = "id, game, n, kind, at, state, community, player, account, name, text, value, before, private"

decode_action = msgspec.json.Decoder(AuditEntry).decode


def lowest_priority(kind: AlertKind) -> float:
    return _WEIGHTS[kind] * KIND_SPAN


def store(db: Connection, game: str, found: Findings) -> None:
    """Adds a game's new alerts, and lapses its old ones. On Kafka, a decision may have come before its alert."""
    any_open = "SELECT 1 FROM alerts WHERE game = ? AND state = 'open' LIMIT 1"
    lapsed = found.lapsed if found.lapsed and db.execute(any_open, (game,)).fetchone() else ()
    if not (found.alerts or lapsed):
        return
    for kind, player in lapsed:
        where = Where().given(game=game, state="open", player=player)
        where.add("priority BETWEEN ? AND ?", lowest := lowest_priority(kind), lowest + KIND_SPAN)
        where.add("NOT EXISTS (SELECT 1 FROM actions WHERE alert = alerts.id)")
        db.execute(f"UPDATE alerts SET state = 'lapsed' WHERE {where}", where.values)
    state = f"coalesce(({_LATEST_DECISION.format('state', '?1')}), ?6)"
    db.executemany(
        f"""INSERT INTO alerts ({_COLUMNS}, priority)
        VALUES (?1, ?2, ?3, ?4, ?5, {state}, coalesce(?7, ''), ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
        ON CONFLICT (id) DO NOTHING""",
        [(*msgspec.structs.astuple(it)[:14], lowest_priority(it.kind) + it.at) for it in found.alerts],
    )
    refresh_attention(db, game)


def refresh_attention(db: Connection, game: str) -> None:
    highest = "(SELECT max(priority) FROM alerts WHERE game = ?1 AND state = 'open')"
    db.execute(f"UPDATE games SET attention = {highest} WHERE game = ?1 AND attention IS NOT {highest}", (game,))


def select(db: Connection, where: Where, rest: str = "") -> list[Alert]:
    """Alerts with their latest decisions. `rest` ends the query."""
    query = f"SELECT {_COLUMNS}, ({_LATEST_DECISION.format('body', 'alerts.id')}) FROM alerts WHERE {where} {rest}"
    return [_alert(*row) for row in db.execute(query, where.values)]


def by_id(db: Connection, viewer: Viewer, name: str) -> Alert | None:
    return next(iter(select(db, visible_to(viewer).given(id=name))), None)


def labels(db: Connection, judged: list[Alert], harmless: bool) -> list[dict[str, Any]]:
    """The events that tell the model that these alerts were wrong, or with `harmless` false, right after all."""
    ids, found = {alert.id for alert in judged}, []
    for game, n in dict.fromkeys((alert.game, alert.n) for alert in judged if alert.kind in HARM_KINDS):
        row = db.execute("SELECT body FROM predictions WHERE game = ? AND n = ?", (game, n)).fetchone()
        if row and read_row(row[0]).type == "message":
            on_line = select(db, Where().given(game=game, n=n).among("kind", HARM_KINDS))
            wrong = {it.id: harmless if it.id in ids else it.decision and it.decision.harmless for it in on_line}
            found.append(
                {"game": game, "type": "label", "of": n, "flags": [it.kind for it in on_line if not wrong[it.id]]}
            )
    return found


def _alert(*row: Any) -> Alert:
    alert = Alert(*row[:-1])
    alert.community, alert.private = alert.community or None, bool(alert.private)
    alert.decision = row[-1] and decode_action(row[-1])
    return alert
