"""Writes the history that the dashboard reads. Each function runs inside the caller's transaction."""

import re
from collections.abc import Iterable
from sqlite3 import Connection

import msgspec

from ...schemas.api import RejectedEvent
from .database import log
from .summary import Digest, Row, read_row

REJECTIONS_KEPT = 1000
# The one kind of reason that quotes the event.
_QUOTED_VALUE = re.compile(r"(?<=value) .*?(?= - at `[^`]*`$|$)", re.DOTALL)

decode_digest = msgspec.msgpack.Decoder(Digest).decode
_encode_digest = msgspec.msgpack.Encoder().encode


def record(db: Connection, predictions: Iterable[tuple[bytes, float]], may_repeat: bool = False) -> list[str]:
    """Stores predictions, each with its record time, and returns the games that gained some."""
    digests: dict[str, Digest] = {}
    for body, at in predictions:
        try:
            row = read_row(body)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            log.warning("A record that is no prediction was left out of the history: %s", error)
            continue
        digest = digests.get(row.game) or _load(db, row.game)
        if row.n == 0 and not (may_repeat and _is_known(db, row, body)):
            # The analyzer has forgotten any earlier game of this id, though the history may not have.
            if digest:
                erase(db, row.game)
            db.execute("DELETE FROM deleted WHERE game = ?", (row.game,))
            digest = Digest.starting_at(row, at)
        elif digest is None:
            if db.execute("UPDATE deleted SET at = ? WHERE game = ?", (at, row.game)).rowcount:
                continue
            digest = Digest.starting_at(row, at)
        elif row.n <= digest.summary.n:
            continue
        digests[row.game] = digest
        db.execute("INSERT INTO predictions (game, n, body) VALUES (?, ?, ?)", (row.game, row.n, body))
        digest.take(row, at)
        if row.type == "game_end" and digest.decisive[-1] == row.n:
            digest.judge(_body(db, row.game, n) or b"" for n in digest.decisive)
    for digest in digests.values():
        _save(db, digest)
    return list(digests)


def record_rejections(db: Connection, rejections: list[RejectedEvent]) -> None:
    if not rejections:
        return
    rows = [(each.at, each.game, _without_content(each.reason)) for each in rejections[-REJECTIONS_KEPT:]]
    db.executemany("INSERT INTO rejections (at, game, reason) VALUES (?, ?, ?)", rows)
    db.execute("DELETE FROM rejections WHERE id <= (SELECT max(id) FROM rejections) - ?", (REJECTIONS_KEPT,))


def dismiss(db: Connection, game: str, through: int, at: float) -> bool:
    """False if there is no such game."""
    if digest := _load(db, game):
        digest.dismiss(through, at)
        _save(db, digest)
    return digest is not None


def erase(db: Connection, game: str) -> bool:
    """Removes a game's history. False if it had none."""
    for table in ("predictions", "lessons", "rejections"):
        db.execute(f"DELETE FROM {table} WHERE game = ?", (game,))
    return bool(db.execute("DELETE FROM games WHERE game = ?", (game,)).rowcount)


def delete(db: Connection, game: str, at: float) -> bool:
    """Like `erase`, and keeps out whatever comes for the game later."""
    if existed := erase(db, game):
        db.execute("INSERT OR REPLACE INTO deleted VALUES (?, ?)", (game, at))
    return existed


def _without_content(reason: str) -> str:
    return _QUOTED_VALUE.sub("", reason, count=1) if reason.startswith("Invalid") else reason


def _is_known(db: Connection, row: Row, body: bytes) -> bool:
    deleted = db.execute("SELECT 1 FROM deleted WHERE game = ?", (row.game,)).fetchone()
    return bool(deleted) or _body(db, row.game, row.n) == body


def _body(db: Connection, game: str, n: int) -> bytes | None:
    found = db.execute("SELECT body FROM predictions WHERE game = ? AND n = ?", (game, n)).fetchone()
    return found and found[0]


def _load(db: Connection, game: str) -> Digest | None:
    found = db.execute("SELECT digest FROM games WHERE game = ?", (game,)).fetchone()
    return found and decode_digest(found[0])


def _save(db: Connection, digest: Digest) -> None:
    summary = digest.summary
    db.execute(
        """INSERT INTO games VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE
        SET attention = ?2, ended = ?3, updated_at = ?5, verdict = ?7, words = ?8, digest = ?9""",
        (
            summary.game,
            digest.attention,
            summary.ended,
            summary.started_at,
            summary.updated_at,
            summary.model,
            summary.verdict and msgspec.json.encode(summary.verdict),
            "\n".join([summary.game, *summary.players, *summary.names.values()]).casefold(),
            _encode_digest(digest),
        ),
    )
