"""Personal tokens. Only their hashes are kept."""

import hashlib
import secrets
from sqlite3 import Connection

import msgspec

from ....schemas.moderation import Moderator

_decode = msgspec.json.Decoder(Moderator).decode


def new_token() -> str:
    return secrets.token_hex(24)


def token_hash(token: str) -> str:
    """A token is long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


def store(db: Connection, moderator: Moderator) -> None:
    row = (moderator.name, moderator.token_hash, msgspec.json.encode(moderator))
    db.execute("INSERT OR REPLACE INTO moderators VALUES (?, ?, ?)", row)


def everyone(db: Connection) -> list[Moderator]:
    """The removed too."""
    return [_decode(body) for (body,) in db.execute("SELECT body FROM moderators ORDER BY name")]


def holding(db: Connection, token: str) -> Moderator | None:
    found = db.execute("SELECT body FROM moderators WHERE token_hash = ?", (token_hash(token),)).fetchall()
    return _decode(found[0][0]) if found else None


def in_use(db: Connection) -> bool:
    """True for good once one has been added, so that removing the last moderator opens nothing up."""
    return bool(db.execute("SELECT 1 FROM moderators LIMIT 1").fetchall())
