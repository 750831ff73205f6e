"""Reads games and their predictions."""

import time
from collections import defaultdict
from contextlib import closing
from sqlite3 import Connection

import msgspec

from ....schemas.api import GameCounts, GameExport, GameList, GameSummary, Verdict, Viewer
from . import alerts, journal
from .lines import Lines
from .queries import Where, visible_to
from .summary import decode_summary
from .words import fold

_LIVE = "(NOT ended AND updated_at >= {active_since})"
FILTERS = {"all": "1", "attention": "attention IS NOT NULL", "live": _LIVE, "ended": f"NOT {_LIVE}"}
_ALERTS_LISTED = 10
_PAGE_BYTES = 128 << 10
_JUDGED_GAMES = 200


def listing(db: Connection, viewer: Viewer, idle: float, search: str, show: str, limit: int, offset: int) -> GameList:
    """A game that has been quiet for `idle` seconds has expired."""
    now = time.time()
    tests = {name: test.format(active_since=now - idle) for name, test in FILTERS.items()}
    where = visible_to(viewer)
    if words := fold(search).strip():
        where.add("instr(words, ?)", words)
    # Counted apart, so that each reads only an index or the few games that have not ended.
    every, alerted = db.execute(f"SELECT count(*), count(attention) FROM games WHERE {where}", where.values).fetchone()
    (live,) = db.execute(f"SELECT count(*) FROM games WHERE {tests['live']} AND {where}", where.values).fetchone()
    rows = db.execute(
        f"""SELECT summary, attention FROM games WHERE {where} AND {tests[show]}
        ORDER BY attention DESC, ended, started_at DESC, game LIMIT ? OFFSET ?""",
        (*where.values, limit, offset),
    )
    return GameList([_shown(db, idle, *row) for row in rows], GameCounts(every, alerted, live, every - live), now)


def one(db: Connection, viewer: Viewer, idle: float, game: str) -> GameSummary | None:
    where = visible_to(viewer).given(game=game)
    found = db.execute(f"SELECT summary, attention FROM games WHERE {where}", where.values).fetchone()
    return found and _shown(db, idle, *found)


def is_hidden(db: Connection, viewer: Viewer, game: str) -> bool:
    """Whether the game exists, and is not the viewer's to see."""
    return community(db, viewer, game) is None and bool(updated_at(db, game))


def community(db: Connection, viewer: Viewer, game: str) -> str | None:
    """None if the viewer can see no such game."""
    where = visible_to(viewer).given(game=game)
    found = db.execute(f"SELECT community FROM games WHERE {where}", where.values).fetchall()
    return found[0][0] if found else None


def visible_among(db: Connection, viewer: Viewer, games: list[str]) -> list[str]:
    return [game for game in games if community(db, viewer, game) is not None]


def updated_at(db: Connection, game: str) -> float:
    return db.execute("SELECT coalesce(max(updated_at), 0) FROM games WHERE game = ?", (game,)).fetchone()[0]


def predictions(db: Connection, game: str, after: int, through: int) -> list[bytes]:
    query = "SELECT body FROM predictions WHERE game = ? AND n > ? AND n <= ? ORDER BY n"
    return [body for (body,) in db.execute(query, (game, after, through))]


def page(db: Connection, viewer: Viewer, game: str | None, after: int) -> list[tuple[int, bytes | None]]:
    """The next few predictions, each with its place: `n` within one game, or a running number across all.

    One that the viewer may not see is None, so that the caller moves past it.
    """
    visible = visible_to(viewer)
    where = Where().add("id > ?", after) if game is None else Where().add("game = ? AND n > ?", game, after)
    place = "id" if game is None else "n"
    query = f"SELECT {place}, body, {visible} FROM predictions CROSS JOIN games USING (game) WHERE {where}"
    found, size = [], 0
    with closing(db.execute(f"{query} ORDER BY {place}", visible.values + where.values)) as rows:
        for place, body, shown in rows:
            found.append((place, body if shown else None))
            if (size := size + len(body)) >= _PAGE_BYTES:
                break
    return found


def evidence(db: Connection, viewer: Viewer, idle: float, game: str) -> GameExport | None:
    if not (summary := one(db, viewer, idle, game)):
        return None
    rows = db.execute("SELECT game, n, at, body FROM predictions WHERE game = ? ORDER BY n", (game,)).fetchall()
    return GameExport(
        game=summary,
        exported_at=time.time(),
        exported_by=viewer.name,
        lines=list(Lines(db).read(rows, whole=True)),
        alerts=alerts.select(db, Where().given(game=game), "ORDER BY n, priority DESC"),
        decisions=journal.select(db, visible_to(viewer).given(game=game)),
        predictions=[msgspec.Raw(row[-1]) for row in rows],
    )


def verdicts(db: Connection, viewer: Viewer) -> dict[str, list[Verdict]]:
    """The verdicts of each model version's latest games."""
    where = visible_to(viewer).add("verdict IS NOT NULL")
    rows = db.execute(
        f"""SELECT model, verdict FROM (
            SELECT model, verdict, row_number() OVER (PARTITION BY model ORDER BY updated_at DESC) AS age
            FROM games WHERE {where}
        ) WHERE age <= {_JUDGED_GAMES}""",
        where.values,
    )
    by_model = defaultdict(list)
    for model, verdict in rows:
        by_model[model].append(msgspec.json.decode(verdict, type=Verdict))
    return by_model


def _shown(db: Connection, idle: float, stored: bytes, attention: float | None) -> GameSummary:
    summary = decode_summary(stored).shown()
    summary.expired = not summary.ended and summary.updated_at < time.time() - idle
    if attention is not None:
        where = Where().given(game=summary.game, state="open")
        summary.alerts = alerts.select(db, where, f"ORDER BY priority DESC, place DESC LIMIT {_ALERTS_LISTED}")
        (summary.open_alerts,) = db.execute(f"SELECT count(*) FROM alerts WHERE {where}", where.values).fetchone()
    return summary
