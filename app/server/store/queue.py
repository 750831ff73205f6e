"""The queue of alerts: the gravest kind first, and within a kind the newest."""

import heapq
import time
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from sqlite3 import Connection
from typing import NamedTuple

from ....schemas.api import AlertList, Viewer
from ....schemas.moderation import ALERT_KINDS, ALERT_STATES, Alert, AlertKind, AlertState
from . import alerts
from .accounts import Offences
from .lines import Lines
from .queries import Where, in_communities_of, own_games, visible_to

Position = tuple[float, int]
"""An alert's priority and place, which order the queue."""


class Filter(NamedTuple):
    states: Sequence[AlertState] = ALERT_STATES
    kinds: Sequence[AlertKind] = ALERT_KINDS
    community: str | None = None
    account: str | None = None
    game: str | None = None


def page(db: Connection, viewer: Viewer, wanted: Filter, limit: int, after: Position | None = None) -> AlertList:
    totals = counts(db, viewer, wanted)
    found: list[Position] = []
    for kind in ALERT_KINDS:
        if kind in wanted.kinds and totals[kind] and len(found) <= limit:
            found += _newest(db, viewer, wanted, kind, limit + 1 - len(found), after)
    shown = [alert for _, place in found[:limit] for alert in alerts.select(db, Where().given(place=place))]
    following = "{!r}_{}".format(*found[limit - 1]) if len(found) > limit > 0 else None
    return AlertList(with_background(db, viewer, shown), totals, following, time.time())


def counts(db: Connection, viewer: Viewer, wanted: Filter) -> dict[str, int]:
    """How many alerts of each kind pass the other filters."""

    def count(table: str, how: str, where: Where) -> Counter[str]:
        where.among("state", wanted.states).given(community=wanted.community)
        return Counter(dict(db.execute(f"SELECT kind, {how} FROM {table} WHERE {where} GROUP BY kind", where.values)))

    if index := _narrow_index(wanted):
        where = visible_to(viewer).given(game=wanted.game, account=wanted.account)
        totals = count(f"alerts INDEXED BY {index}", "count(*)", where)
    else:
        totals = count("alert_counts", "sum(count)", in_communities_of(viewer))
        if viewer.accounts:
            hidden = in_communities_of(viewer).add(f"game IN ({own_games(viewer)})")
            totals -= count("alerts INDEXED BY alerts_by_game", "count(*)", hidden)
    return {kind: totals[kind] for kind in ALERT_KINDS}


def with_background(db: Connection, viewer: Viewer, shown: list[Alert]) -> list[Alert]:
    """Adds what a moderator needs to decide: the lines around each alert, and its account's record."""
    lines, offences = Lines(db), Offences(db, viewer)
    for alert in shown:
        alert.context = lines.around(alert.game, alert.n)
        alert.offences = offences.of(alert.account, alert.community or "") if alert.account else 0
    return shown


def _newest(
    db: Connection, viewer: Viewer, wanted: Filter, kind: AlertKind, limit: int, after: Position | None
) -> list[Position]:
    """Each query reads one stretch of an index in order, so its cost does not grow with the number of alerts."""
    lowest = alerts.lowest_priority(kind)
    start = min(after or (float("inf"), 0), (lowest + alerts.KIND_SPAN, 0))
    index, communities = _narrow_index(wanted), [wanted.community]
    if not index and wanted.community is None and viewer.communities:
        communities = list(viewer.communities)
    index = index or ("alerts_by_state" if communities == [None] else "alerts_by_community")
    stretches = []
    for state in wanted.states:
        for community in communities:
            where = visible_to(viewer).given(state=state, community=community, game=wanted.game, account=wanted.account)
            where.add("priority BETWEEN ? AND ? AND (priority, place) < (?, ?)", lowest, start[0], *start)
            query = f"SELECT priority, place FROM alerts INDEXED BY {index} WHERE {where}"
            rows = db.execute(f"{query} ORDER BY priority DESC, place DESC LIMIT {limit}", where.values)
            stretches.append(rows.fetchall())
    return list(islice(heapq.merge(*stretches, reverse=True), limit))


def _narrow_index(wanted: Filter) -> str | None:
    return "alerts_by_game" if wanted.game else "alerts_by_account" if wanted.account else None
