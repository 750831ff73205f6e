"""Opens the store's file, and brings one from an earlier release up to date."""

import time
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import msgspec

from ....schemas.moderation import SHARED_ADMIN, AuditEntry
from ....streams.sqlite.database import log
from . import alerts, journal, recorder
from .queries import Where
from .redaction import fingerprint

MIGRATIONS = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))]
_ALERTS_FORMAT_1_KEPT = 10


def rebuild_old_games(db: Connection) -> None:
    """The part of migration 2 that SQL cannot do. Run it in a transaction."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'old_games'").fetchall():
        return
    if games := [game for (game,) in db.execute("SELECT game FROM old_games")]:
        log.warning("Upgrading the history of %d games. This happens once", len(games))
    for game in games:
        (stored,) = db.execute("SELECT digest FROM old_games WHERE game = ?", (game,)).fetchone()
        old = msgspec.msgpack.decode(stored)[0]
        # Only the first and last times were kept.
        pace = (old["updated_at"] - old["started_at"]) / max(1, old["n"] - old["first"])
        spread = "UPDATE predictions SET at = ? + ? * (n - ?) WHERE game = ?"
        db.execute(spread, (old["started_at"], pace, old["first"], game))
        recorder.rebuild(db, game)
        _keep_dismissal(db, old)
    # When a game was deleted was not kept, but all that has come for its id so far is that game's.
    for (game,) in db.execute("SELECT game FROM deleted").fetchall():
        name = fingerprint(f"deleted {game}")[:32]
        journal.keep_for_sharing(db, AuditEntry(name, time.time(), SHARED_ADMIN, "deletion", game))
    db.execute("DROP TABLE old_games")
    db.execute("DROP TABLE deleted")


def _keep_dismissal(db: Connection, old: dict[str, Any]) -> None:
    """A dismissal left only its time. It covered what came before the first alert still listed.

    A full list may have pushed out alerts that nobody saw, so then they all stay open.
    """
    if old["dismissed_at"] is None or len(old["alerts"]) == _ALERTS_FORMAT_1_KEPT:
        return
    first_open = min((alert["n"] for alert in old["alerts"]), default=old["n"] + 1)
    for alert in alerts.select(db, Where().given(game=old["game"], state="open").add("n < ?", first_open)):
        name = fingerprint(f"dismissed {alert.id}")[:32]
        journal.keep_for_sharing(db, alert.decided(name, old["dismissed_at"], SHARED_ADMIN, "dismissed"))
