"""People across games. What a viewer may not see is left out of every name and count."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from sqlite3 import Connection

from ....schemas.api import AccountGame, AccountList, AccountSummary, Viewer
from ....schemas.moderation import HARM_KINDS
from .queries import Where, in_communities_of, own_games, visible_to
from .words import fold

_NAMES_SHOWN = 50
_MOST_SORTED = 2000


class Offences:
    """Counts an account's harm alerts that are not dismissed."""

    def __init__(self, db: Connection, viewer: Viewer) -> None:
        self._db = db
        self._hidden: Counter[tuple[str, str]] = Counter()
        if viewer.accounts:
            where = Where().add(f"game IN ({own_games(viewer)}) AND state != 'dismissed'").among("kind", HARM_KINDS)
            self._hidden.update(db.execute(f"SELECT account, community FROM alerts WHERE {where}", where.values))

    def of(self, account: str, community: str) -> int:
        query = "SELECT offences FROM offenders WHERE account = ? AND community = ?"
        found = self._db.execute(query, (account, community)).fetchone()
        return found[0] - self._hidden[account, community] if found else 0


def listing(db: Connection, viewer: Viewer, query: str, community: str | None, limit: int, offset: int) -> AccountList:
    """The accounts whose id or any name holds `query`, or with none, those with offences."""
    words, offences = fold(query).strip(), Offences(db, viewer)

    def summaries() -> Iterator[AccountSummary]:
        for account, its_community in _candidates(db, viewer, words, community):
            found = summary(db, viewer, account, its_community, offences)
            if found and (any(words in fold(it) for it in (account, *found.names)) if words else found.offences):
                yield found

    found = list(islice(summaries(), offset, offset + limit + 1))
    shown = sorted(found[:limit], key=lambda it: -it.offences)
    return AccountList(shown, offset + limit if len(found) > limit else None)


def _candidates(db: Connection, viewer: Viewer, words: str, community: str | None) -> Iterator[tuple[str, str]]:
    """By offences. A few matches are sorted. Where there are many, going down the offenders soon finds enough."""
    where = in_communities_of(viewer).given(community=community)
    worst_first = f"SELECT account, community FROM offenders AS it INDEXED BY offenders_in_order WHERE {where}"
    order = "ORDER BY offences DESC, account, community"
    if not words:
        yield from db.execute(f"{worst_first} {order}", where.values)
        return
    values = [*where.values, words]
    matching = f"SELECT DISTINCT account, community FROM names WHERE {where} AND instr(words, ?)"
    joined = "SELECT account, community, offences FROM ({}) LEFT JOIN offenders USING (account, community)"
    few = db.execute(f"{joined.format(f'{matching} LIMIT {_MOST_SORTED}')} {order}", values).fetchall()
    if len(few) < _MOST_SORTED:
        yield from (row[:2] for row in few)
        return
    named = "SELECT 1 FROM names WHERE account = it.account AND community = it.community AND instr(words, ?)"
    yield from db.execute(f"{worst_first} AND EXISTS ({named}) {order}", values)
    yield from (row[:2] for row in db.execute(f"{joined.format(matching)} WHERE offences IS NULL", values))


def summary(
    db: Connection, viewer: Viewer, account: str, community: str, offences: Offences | None = None
) -> AccountSummary | None:
    used = visible_to(viewer).add("account = ? AND community = ? AND name = names.name", account, community)
    query = f"""SELECT name FROM names WHERE account = ? AND community = ?
        AND EXISTS (SELECT 1 FROM appearances WHERE {used})"""
    if not (names := [name for (name,) in db.execute(query, (account, community, *used.values))]):
        return None
    return AccountSummary(account, community or None, names, (offences or Offences(db, viewer)).of(account, community))


def communities(db: Connection, viewer: Viewer, account: str) -> list[str]:
    """Those in which the viewer can see an account of this id."""
    rows = db.execute("SELECT DISTINCT community FROM names WHERE account = ?", (account,)).fetchall()
    return [community for (community,) in rows if summary(db, viewer, account, community)]


def games(db: Connection, viewer: Viewer, account: str, community: str) -> list[AccountGame]:
    """Newest first."""
    where = visible_to(viewer).given(account=account, community=community)
    found: dict[str, AccountGame] = {}
    query = f"SELECT game, at, name, plays FROM appearances WHERE {where} ORDER BY at, since"
    for game, at, name, plays in db.execute(query, where.values):
        played = found.get(game) or found.setdefault(game, AccountGame(game, at, [], True))
        played.spectator = not plays
        if name not in played.names[-_NAMES_SHOWN:]:
            played.names.append(name)
    return list(reversed(found.values()))
