"""Applies the moderation journal to the store, and reads it back as the audit log.

On Kafka an entry may come before or after the predictions that it is about, or come twice. The result is the same.
"""

from sqlite3 import Connection

import msgspec

from ....schemas.api import Audit, Viewer
from ....schemas.moderation import AuditEntry, JournalEntry
from . import accounts, alerts, moderators, recorder, search
from .alerts import decode_action
from .queries import Where, visible_to
from .redaction import fingerprint


def apply(db: Connection, entry: JournalEntry) -> bool:
    """Whether the entry is an action that the store did not have."""
    if entry.moderator:
        moderators.store(db, entry.moderator)
    if not (action := entry.action):
        return False
    db.execute("DELETE FROM unshared WHERE action = ?", (action.id,))
    if db.execute("SELECT 1 FROM actions WHERE id = ?", (action.id,)).fetchone():
        return False
    state = "open" if action.decision == "reopened" else action.decision
    about = (action.game, action.community or "", action.account, action.alert, state, action.erased)
    db.execute(
        "INSERT INTO actions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (action.id, action.at, action.by, action.action, *about, msgspec.json.encode(action)),
    )
    if action.action == "decision":
        db.execute("UPDATE alerts SET state = ? WHERE id = ?", (state, action.alert))
        alerts.refresh_attention(db, action.game or "")
    elif action.action == "deletion":
        _delete(db, action)
    elif action.action == "erasure":
        _erase(db, action)
    return True


def keep_for_sharing(db: Connection, action: AuditEntry) -> None:
    """Applies an action that did not come through the journal."""
    apply(db, JournalEntry.of(action))
    db.execute("INSERT OR IGNORE INTO unshared VALUES (?)", (action.id,))


def unshared(db: Connection) -> list[JournalEntry]:
    rows = db.execute("SELECT body FROM unshared JOIN actions ON id = unshared.action ORDER BY place")
    return [JournalEntry.of(decode_action(body)) for (body,) in rows]


def audit(
    db: Connection,
    viewer: Viewer,
    limit: int,
    after: int | None = None,
    account: str | None = None,
    **columns: str | None,
) -> Audit:
    where = visible_to(viewer).given(**columns)
    if account is not None:
        where.add("(account = ? OR erased = ?)", account, fingerprint(account))
    if after is not None:
        where.add("(at, place) < (SELECT at, place FROM actions WHERE place = ?)", after)
    query = f"SELECT place, body FROM actions WHERE {where} ORDER BY at DESC, place DESC LIMIT {limit + 1}"
    rows = db.execute(query, where.values).fetchall()
    # An erasure's games may be ones that this viewer must not know of.
    actions = [msgspec.structs.replace(decode_action(body), games=None, seats=None) for _, body in rows[:limit]]
    return Audit(actions, rows[limit - 1][0] if len(rows) > limit else None)


def select(db: Connection, where: Where) -> list[AuditEntry]:
    """Oldest first."""
    rows = db.execute(f"SELECT body FROM actions WHERE {where} ORDER BY place", where.values)
    return [decode_action(body) for (body,) in rows]


def erasable_in(db: Connection, viewer: Viewer, account: str) -> list[str]:
    """The communities in which the viewer can see anything on this account, or an earlier erasure of it."""
    where = visible_to(viewer).add("(account = ? OR erased = ?)", account, fingerprint(account))
    logged = {community for (community,) in db.execute(f"SELECT community FROM actions WHERE {where}", where.values)}
    return sorted(logged.union(accounts.communities(db, viewer, account)))


def games_to_erase(db: Connection, account: str, community: str) -> list[str]:
    """Where the account appears, or did before an earlier erasure."""
    query = "SELECT game FROM appearances WHERE account = ? AND community = ?"
    earlier = select(db, Where().given(erased=fingerprint(account), community=community))
    games = {game for (game,) in db.execute(query, (account, community))}
    return sorted(games.union(*(action.games or () for action in earlier)))


def _delete(db: Connection, deletion: AuditEntry) -> None:
    summary = recorder.load(db, deletion.game or "")
    if summary and summary.started_at <= deletion.at:
        recorder.remove(db, summary.game)
        search.ask_for_purge(db)


def _erase(db: Connection, erasure: AuditEntry) -> None:
    community, games = erasure.community or "", set(erasure.games or ())
    # The erasure has only a fingerprint. This server may hold games that the erasing one had not yet seen.
    known = """SELECT account FROM names WHERE community = ?1
        UNION SELECT account FROM actions WHERE community = ?1 AND account IS NOT NULL"""
    for (account,) in db.execute(known, (community,)).fetchall():
        if fingerprint(account) == erasure.erased:
            games.update(games_to_erase(db, account, community))
            for decision in select(db, Where().given(account=account, community=community)):
                _make_anonymous(db, decision)
    seats = [(*seat, erasure.erased, erasure.at) for seat in erasure.seats or ()]
    db.executemany("INSERT OR REPLACE INTO erased_seats VALUES (?, ?, ?, ?, ?)", seats)
    db.executemany("INSERT OR IGNORE INTO rebuilds VALUES (?)", [(game,) for game in games])
    search.ask_for_purge(db)


def _make_anonymous(db: Connection, decision: AuditEntry) -> None:
    """A note may quote the words. Sharing the decision again lets Kafka's compaction drop the original."""
    body = msgspec.json.encode(msgspec.structs.replace(decision, account=None, note=""))
    db.execute("UPDATE actions SET account = NULL, body = ? WHERE id = ?", (body, decision.id))
    db.execute("INSERT OR IGNORE INTO unshared VALUES (?)", (decision.id,))
