"""The latest rejected events, without their content."""

import re
from sqlite3 import Connection

from ....schemas.api import RejectedEvent, RejectionGroup, RejectionList, Viewer
from .queries import visible_to

REJECTIONS_KEPT = 1000
_GAMES_NAMED = 5
# The two ways in which a reason quotes the event: msgspec's and our own.
_QUOTED_VALUE = re.compile(r"^(Invalid (?:enum )?value) .*?(?= - at `[^`]*`$|$)|; got .*", re.DOTALL)
_NUMBER = re.compile(r"\d+")


def record(db: Connection, rejections: list[RejectedEvent]) -> None:
    if not rejections:
        return
    rows = [
        (it.at, it.game, _QUOTED_VALUE.sub(r"\1", it.reason), it.type, it.seq) for it in rejections[-REJECTIONS_KEPT:]
    ]
    db.executemany("INSERT INTO rejections (at, game, reason, type, seq) VALUES (?, ?, ?, ?, ?)", rows)
    db.execute("DELETE FROM rejections WHERE id <= (SELECT max(id) FROM rejections) - ?", (REJECTIONS_KEPT,))


def listing(db: Connection, viewer: Viewer, limit: int) -> RejectionList:
    where = visible_to(viewer)
    query = f"SELECT at, game, reason, type, seq FROM rejections LEFT JOIN games USING (game) WHERE {where}"
    kept = [RejectedEvent(*row) for row in db.execute(f"{query} ORDER BY id DESC", where.values)]
    groups: dict[str, RejectionGroup] = {}
    for it in kept:
        group = groups.setdefault(_NUMBER.sub("0", it.reason), RejectionGroup(it.reason, it.at, 0, []))
        group.count += 1
        if it.game is not None and it.game not in group.games and len(group.games) < _GAMES_NAMED:
            group.games.append(it.game)
    (full,) = db.execute("SELECT count(*) >= ? FROM rejections", (REJECTIONS_KEPT,)).fetchone()
    return RejectionList(kept[:limit], list(groups.values()), len(kept), bool(full))
