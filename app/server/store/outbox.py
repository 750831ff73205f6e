"""What each webhook has yet to be told. It is written in the same transaction as the alert or the decision."""

import time
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import NamedTuple

from ....schemas.moderation import Alert, AlertKind, AuditEntry
from . import alerts, journal
from .queries import Where, mark, set_mark


class Subscriber(NamedTuple):
    key: str
    kinds: Collection[AlertKind]
    since: float
    """When this store first had the webhook. Older news, as when a store is rebuilt from Kafka, is not sent."""


class Notice(NamedTuple):
    """A new alert, or with `decision`, a decision on one. On Kafka a decision can be ahead of its alert."""

    place: int
    alert: Alert | None
    decision: AuditEntry | None


def subscribe(db: Connection, key: str, kinds: Collection[AlertKind]) -> Subscriber:
    if not (since := mark(db, name := f"webhook {key}")):
        set_mark(db, name, since := time.time())
    return Subscriber(key, kinds, since)


def add(db: Connection, subscribers: Iterable[Subscriber], news: Collection[Alert | AuditEntry]) -> None:
    rows = [
        (key, it.id, None) if isinstance(it, Alert) else (key, it.alert, it.id)
        for key, kinds, since in subscribers
        for it in news
        if it.kind in kinds and it.at >= since
    ]
    db.executemany("INSERT INTO outbox (webhook, alert, action) VALUES (?, ?, ?)", rows)


def oldest(db: Connection, key: str, limit: int) -> list[Notice]:
    """A notice has neither part if its alert has since been erased or deleted."""
    query = "SELECT place, alert, action FROM outbox WHERE webhook = ? ORDER BY place LIMIT ?"
    return [
        Notice(
            place,
            next(iter(alerts.select(db, Where().given(id=alert))), None),
            action and journal.select(db, Where().given(id=action))[0],
        )
        for place, alert, action in db.execute(query, (key, limit)).fetchall()
    ]


def remove(db: Connection, key: str, through: int) -> None:
    db.execute("DELETE FROM outbox WHERE webhook = ? AND place <= ?", (key, through))


def remove_orphans(db: Connection) -> None:
    db.execute("DELETE FROM outbox WHERE NOT EXISTS (SELECT 1 FROM alerts WHERE id = alert) AND action IS NULL")


def pending(db: Connection, subscribers: Iterable[Subscriber]) -> int:
    where = Where().among("webhook", [it.key for it in subscribers])
    return db.execute(f"SELECT count(*) FROM outbox WHERE {where}", where.values).fetchone()[0]
