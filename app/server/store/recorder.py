"""Writes games into the store. Each function runs inside the caller's transaction."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from ....schemas.moderation import Alert
from ....streams.sqlite.database import log
from ....streams.views.rows import Row, read_row
from . import alerts, erasure, search
from .queries import ANYONE, hashed, insert_many
from .redaction import redact
from .summary import Appearance, Findings, Summary, decode_summary, encode_summary, summarise
from .words import fold

_MOST_WORD_CHARACTERS = 30_000


class Recorded(NamedTuple):
    games: list[str]
    """Those that gained predictions."""
    alerts: list[Alert]


def record(db: Connection, predictions: Iterable[tuple[bytes, float]], may_repeat: bool = False) -> Recorded:
    """Stores predictions, each with its record time."""
    batch = _Batch(db, may_repeat)
    for body, at in predictions:
        try:
            row = read_row(body)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            log.warning("A record that is no prediction was left out of the history: %s", error)
        else:
            batch.add(row, body, at)
    return batch.finish()


class _Change:
    """One game's part of a batch."""

    __slots__ = ("found", "new", "started_late", "summary", "was_ended")

    def __init__(self, summary: Summary, new: bool) -> None:
        self.summary = summary
        self.new = new
        self.was_ended = summary.view.ended
        self.started_late = False
        self.found = Findings()


class _Batch:
    def __init__(self, db: Connection, may_repeat: bool) -> None:
        self._db = db
        self._may_repeat = may_repeat
        self._changes: dict[str, _Change] = {}
        self._unwritten: list[tuple[str, int, float, bytes]] = []

    def add(self, row: Row, body: bytes, at: float) -> None:
        change = self._changes.get(row.game)
        if (change is None or row.n <= change.summary.n) and (change := self._open(row, body, at)) is None:
            return
        summary = change.summary
        if summary.redactions:
            row = read_row(body := redact(body, at, summary.redactions))
        if row.type == "game_start" and row.n > summary.first and not summary.view.started:
            change.started_late = True
        self._unwritten.append((row.game, row.n, at, body))
        summary.take(row, at, change.found)

    def finish(self) -> Recorded:
        self._write_predictions()
        raised = [alert for change in self._changes.values() for alert in self._save(change)]
        return Recorded(list(self._changes), raised)

    def _open(self, row: Row, body: bytes, at: float) -> _Change | None:
        """The game that the prediction belongs to, or None if it is a repeat or its game was deleted."""
        change = self._changes.get(row.game)
        summary = change.summary if change else load(self._db, row.game)
        if summary and row.n > summary.n:
            change = _Change(summary, new=False)
        elif (summary and self._is_repeat(summary, row, body, at)) or _is_deleted(self._db, row, at):
            return None
        else:
            if summary:
                # The analyzer has forgotten the earlier game of this id, though the history has not.
                self._write_predictions()
                remove(self._db, row.game)
            change = _Change(Summary.starting_at(row, at), new=True)
        self._changes[row.game] = change
        return change

    def _is_repeat(self, summary: Summary, row: Row, body: bytes, at: float) -> bool:
        """Of a prediction that is not beyond the summary. Only the first of a new game with this id is none."""
        self._write_predictions()
        return row.n > 0 or (self._may_repeat and (at <= summary.started_at or _body(self._db, row.game, 0) == body))

    def _write_predictions(self) -> None:
        insert_many(self._db, "predictions (game, n, at, body)", self._unwritten)
        self._unwritten.clear()

    def _save(self, change: _Change) -> list[Alert]:
        db, summary, found = self._db, change.summary, change.found
        ends = summary.view.ended and not change.was_ended
        if found.appearances and not change.new:
            found.appearances = _without_known(db, summary.game, found.appearances)
        if ends or change.started_late:
            db.execute("DELETE FROM playing WHERE game = ?", (summary.game,))
        if change.started_late or erasure.concerns(db, summary, found.appearances):
            rebuild(db, summary.game, summary)
        elif found.appearances or change.new or ends:
            if ends:
                summary.judge(lambda n: _body(db, summary.game, n) or b"")
            _store(db, summary, found)
        else:
            update = "UPDATE games SET updated_at = ?, summary = ? WHERE game = ?"
            db.execute(update, (summary.updated_at, encode_summary(summary), summary.game))
            alerts.store(db, summary.game, found)
        return found.alerts


def rebuild(db: Connection, game: str, latest: Summary | None = None) -> None:
    """Works out all that derives from a game's predictions again, with every erasure applied to them."""
    rows = db.execute("SELECT body, at FROM predictions WHERE game = ? ORDER BY n", (game,)).fetchall()
    if not rows:
        return
    latest = latest or load(db, game)
    redactions, revision = (latest.redactions, latest.revision) if latest else ([], 0)
    summary, found = summarise(rows, redactions)
    _note_players(db, summary, found)
    with search.reindexing(db, game):
        if (due := erasure.redactions(db, summary, found.appearances)) is not None:
            rows = [(redact(body, at, due), at) for body, at in rows]
            rewritten = [(body, game, read_row(body).n) for body, _ in rows]
            db.executemany("UPDATE predictions SET body = ? WHERE game = ? AND n = ?", rewritten)
            db.execute("DELETE FROM rejections WHERE game = ?", (game,))
            summary, found = summarise(rows, due)
            revision += 1
            search.ask_for_purge(db)
        summary.revision = revision
        for table in ("alerts", "appearances", "games"):
            db.execute(f"DELETE FROM {table} WHERE game = ?", (game,))
        _store(db, summary, found)


def remove(db: Connection, game: str) -> None:
    """Removes all that is kept of a game, but for the audit log."""
    search.unindex(db, game)
    for table in ("predictions", "lessons", "rejections", "alerts", "appearances", "playing", "games"):
        db.execute(f"DELETE FROM {table} WHERE game = ?", (game,))


def load(db: Connection, game: str) -> Summary | None:
    found = db.execute("SELECT summary FROM games WHERE game = ?", (game,)).fetchone()
    return found and decode_summary(found[0])


def _store(db: Connection, summary: Summary, found: Findings) -> None:
    game, community = summary.game, summary.view.community or ""
    rows = [(game, *it, community, fold(f"{it.name}\n{it.account or ''}")) for it in found.appearances]
    db.executemany("INSERT INTO appearances VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    _note_players(db, summary, found)
    words = _words(db, game, found.appearances)
    verdict = summary.verdict and msgspec.json.encode(summary.verdict)
    times = (summary.started_at, summary.updated_at)
    db.execute(
        """INSERT INTO games VALUES (?1, ?2, ?3, ?4, ?5, NULL, ?6, ?7, ?8, ?9) ON CONFLICT (game) DO UPDATE
        SET community = ?2, ended = ?3, updated_at = ?5, verdict = ?7, words = ?8, summary = ?9""",
        (game, community, summary.view.ended, *times, summary.model, verdict, words, encode_summary(summary)),
    )
    alerts.store(db, game, found)


def _words(db: Connection, game: str, appearances: list[Appearance]) -> str:
    """What the list of games is searched by. It has a limit, since a game can have any number of spectators."""
    stored = db.execute("SELECT words FROM games WHERE game = ?", (game,)).fetchone()
    words = stored[0] if stored else fold(game)
    for word in (fold(word) for it in appearances for word in (it.player, it.name, it.account) if word):
        if len(words) < _MOST_WORD_CHARACTERS and word not in words:
            words += f"\n{word}"
    return words


def _note_players(db: Connection, summary: Summary, found: Findings) -> None:
    if not summary.view.ended:
        # Someone who spoke before a late start seemed to play, and may turn out to be the host.
        holders = {(it.player, it.holder, it.account): it.plays for it in found.appearances}
        rows = [(summary.game, hashed(account)) for (*_, account), plays in holders.items() if plays and account]
        if summary.lacks_start:
            rows.append((summary.game, ANYONE))
        db.executemany("INSERT OR IGNORE INTO playing VALUES (?, ?)", rows)


def _without_known(db: Connection, game: str, appearances: list[Appearance]) -> list[Appearance]:
    """A batch's first sight of someone is news only if it differs from the last one stored."""
    query = """SELECT holder, name, account, plays FROM appearances WHERE game = ? AND player = ?
        ORDER BY since DESC LIMIT 1"""
    firsts = {it.player: it for it in reversed(appearances)}.values()
    known = {it for it in firsts if it.identity == db.execute(query, (game, it.player)).fetchone()}
    return [it for it in appearances if it not in known]


def _is_deleted(db: Connection, row: Row, at: float) -> bool:
    """A deletion keeps out all that comes for the id, until a new game starts with it."""
    query = "SELECT max(at) FROM actions WHERE game = ? AND action = 'deletion'"
    (deleted_at,) = db.execute(query, (row.game,)).fetchone()
    return deleted_at is not None and (row.n > 0 or at <= deleted_at)


def _body(db: Connection, game: str, n: int) -> bytes | None:
    found = db.execute("SELECT body FROM predictions WHERE game = ? AND n = ?", (game, n)).fetchone()
    return found and found[0]
