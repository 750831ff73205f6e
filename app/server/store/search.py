"""The full-text index of chat. It is filled after the events are acknowledged, so that they never wait for it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from sqlite3 import Connection, Cursor, connect

from ....schemas.api import Viewer
from ....schemas.moderation import ChatLine
from .lines import Lines, read_spoken
from .queries import Where, hashed, mark, set_mark, visible_to
from .words import fold

_INDEXED = "indexed"
_PURGE_ASKED = "purge asked"
_STEP_BYTES = 1 << 20
_LATEST_BYTES = 256 << 10
_STEP_PAGES = 200
_SHORTEST_PREFIX = 3
_NEWEST = 2**63 - 1
_INSERT = "INSERT INTO lines (rowid, words, place) VALUES (?, ?, ?)"
_ROWS = "SELECT id, game, body FROM predictions"


def find(
    db: Connection, viewer: Viewer, query: str, community: str | None, game: str | None, limit: int, after: int | None
) -> tuple[list[ChatLine], int | None]:
    """The newest lines that have every word and every quoted phrase, and where the next page begins."""
    if not (terms := _terms(query)):
        return [], None
    communities = [community] if community is not None else viewer.communities
    places = [_token("game", game)] if game else [_token("community", it) for it in communities]
    match = f"words : ({' AND '.join(terms)})" + (f" AND place : ({' OR '.join(places)})" if places else "")
    where = visible_to(viewer).given(community=community, game=game)
    before = _NEWEST if after is None else after

    def page(source: str, number: str, *values: object) -> list[tuple[int, str, int, float, bytes]]:
        query = f"SELECT id, game, n, at, body FROM {source} AND {where} ORDER BY {number} DESC LIMIT {limit + 1}"
        return db.execute(query, (*values, *where.values)).fetchall()

    rows, complete = [], False
    if any(term.endswith("*") for term in terms):
        numbers, complete = _among_latest(db, match, game, before)
        rows = page(f"predictions CROSS JOIN games USING (game) WHERE id IN ({numbers})", "id")
    if len(rows) <= limit and not complete:
        joined = "lines CROSS JOIN predictions ON id = lines.rowid CROSS JOIN games USING (game)"
        rows = page(f"{joined} WHERE lines MATCH ? AND lines.rowid < ?", "lines.rowid", match, before)
    return list(Lines(db).read(row[1:] for row in rows[:limit])), rows[limit - 1][0] if len(rows) > limit else None


def _among_latest(db: Connection, match: str, game: str | None, before: int) -> tuple[str, bool]:
    """The ids that match among the latest lines, with commas, and whether there are no earlier lines.

    For a prefix, the index first gathers every line that has it. A common one fills a page from these far sooner.
    """
    where, order = Where().given(game=game).add("+id < ?" if game else "id < ?", before), "n" if game else "id"
    rows = _first_rows(db.execute(f"{_ROWS} WHERE {where} ORDER BY {order} DESC", where.values), _LATEST_BYTES)
    with closing(connect(":memory:")) as few:
        few.execute("CREATE VIRTUAL TABLE lines USING fts5(words, place, content = '', columnsize = 0)")
        few.executemany(_INSERT, _entries(db, rows[::-1]))
        found = few.execute("SELECT rowid FROM lines WHERE lines MATCH ?", (match,))
        return ", ".join(str(number) for (number,) in found), sum(len(row[2]) for row in rows) < _LATEST_BYTES


def progress(db: Connection) -> tuple[int, int]:
    """The `id` of the last prediction that is indexed, and of the last that is stored."""
    return mark(db, _INDEXED), db.execute("SELECT coalesce(max(id), 0) FROM predictions").fetchone()[0]


def index_more(db: Connection) -> bool:
    """One short step. False if there was nothing left."""
    if rows := _first_rows(db.execute(f"{_ROWS} WHERE id > ? ORDER BY id", (mark(db, _INDEXED),)), _STEP_BYTES):
        _index(db, rows)
        set_mark(db, _INDEXED, rows[-1][0])
    return bool(rows)


def unindex(db: Connection, game: str) -> None:
    """Call it before the game's rows change: the index holds no text, and must be told what it had."""
    delete = "INSERT INTO lines (lines, rowid, words, place) VALUES ('delete', ?, ?, ?)"
    db.executemany(delete, _entries(db, _indexed_rows(db, game)))


@contextmanager
def reindexing(db: Connection, game: str) -> Iterator[None]:
    unindex(db, game)
    yield
    _index(db, _indexed_rows(db, game))


def ask_for_purge(db: Connection) -> None:
    """Unindexed words stay in the file until the index is written anew."""
    set_mark(db, _PURGE_ASKED, purges_asked(db) + 1)


def purges_asked(db: Connection) -> int:
    return mark(db, _PURGE_ASKED)


def purge_some(db: Connection, first: bool) -> bool:
    """One short step of writing the index anew. False once it is done."""
    before = db.total_changes
    db.execute("INSERT INTO lines (lines, rank) VALUES ('merge', ?)", (-_STEP_PAGES if first else _STEP_PAGES,))
    return db.total_changes - before > 1


def note_purged(db: Connection, asked: int) -> None:
    set_mark(db, _PURGE_ASKED, purges_asked(db) - asked)


def _first_rows(cursor: Cursor, enough: int) -> list[tuple[int, str, bytes]]:
    """The first rows, until their predictions have `enough` bytes."""
    rows, size = [], 0
    with closing(cursor):
        for row in cursor:
            rows.append(row)
            if (size := size + len(row[2])) >= enough:
                break
    return rows


def _indexed_rows(db: Connection, game: str) -> list[tuple[int, str, bytes]]:
    return db.execute(f"{_ROWS} WHERE game = ? AND +id <= ? ORDER BY n", (game, mark(db, _INDEXED))).fetchall()


def _index(db: Connection, rows: list[tuple[int, str, bytes]]) -> None:
    db.executemany(_INSERT, _entries(db, rows))


def _entries(db: Connection, rows: list[tuple[int, str, bytes]]) -> list[tuple[int, str, str]]:
    places = {game: _place(db, game) for game in {row[1] for row in rows}}
    return [
        (number, fold(text), place)
        for number, game, body in rows
        if (text := read_spoken(body).text) and (place := places[game])
    ]


def _place(db: Connection, game: str) -> str | None:
    """Words for where a line is, so that a search within a small community does not read through a large one."""
    found = db.execute("SELECT community FROM games WHERE game = ?", (game,)).fetchone()
    return found and f"{_token('game', game)} {_token('community', found[0])}"


def _token(what: str, name: str) -> str:
    return f"{what}{hashed(name):x}"


def _terms(query: str) -> list[str]:
    """All of it is quoted, so that nothing a moderator types is taken for an operator but a final `*`."""
    terms = []
    for index, part in enumerate(query.replace("\0", " ").split('"')):
        for term in [part] if index % 2 else part.split():
            folded = fold(term).replace('"', " ")
            if any(letter.isalnum() for letter in folded):
                terms.append(f'"{folded}"' + "*" * (term.endswith("*") and len(term) > _SHORTEST_PREFIX))
    return terms
