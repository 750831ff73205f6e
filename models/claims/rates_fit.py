"""Counts claims and results in finished games."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from ...schemas.events import GameEnd, Team
from ..base.corpus import who_is_wolf
from ..base.history import History, Rerunner
from .component import Claims
from .rates import CELLS, SETTINGS, Counts, setting_of, tally
from .survey import Survey
from .testimony import Testimonies

_PRIOR_GAMES = {"plain": 300, "open": 4, "misleading": 4, "swapping": 4}
"""How many games the rules of thumb count for. Few games of the corpora are both plain and have investigators."""
_INHERITED_GAMES = 25
"""The most that an earlier model's counts count for beside a community's own."""


def rules_of_thumb() -> np.ndarray:
    """The counts of an average game of nine that is played by the book: villagers do not lie, and checks are right."""
    counts = Counts.of(row := np.zeros(len(CELLS)))
    counts.games[:] = 1
    counts.players[:] = 6.8, 2, 0.2
    # A row for each of ROLE_KINDS, and a column for each of SPEAKERS.
    counts.claims[:] = [
        [1.5, 0.05, 0.5, 0.05],
        [0.5, 0.004, 0.2, 0.015],
        [0.7, 0.005, 0.22, 0.015],
        [0.0, 0.02, 0.03, 0.003],
        [0.0, 0.02, 0.006, 0.01],
    ]
    # A row for each of SPEAKERS, and a column for each team checked.
    says_wolf = np.array([[0.007, 0.98, 0.3], [0.4, 0.6, 0.5], [0.55, 0.15, 0.55], [0.45, 0.55, 0.5]])
    checks = np.outer([2.0, 0.2, 0.7, 0.2], [0.6, 0.35, 0.05])
    counts.results[:] = np.stack([checks * (1 - says_wolf), checks * says_wolf], axis=-1)
    counts.recanted[:] = [2.7, 0.08], [0.8, 0.1], [0.08, 0.01]
    counts.twins[:] = 1.2, 0.01
    return np.outer([_PRIOR_GAMES[setting] for setting in SETTINGS], row)


def inherited(counts: np.ndarray) -> np.ndarray:
    """The same rates, held lightly enough for a community's games to move them."""
    games = np.array([Counts.of(row).games[0] for row in counts])
    return counts * np.minimum(1, _INHERITED_GAMES / np.maximum(games, 1))[:, None]


def pooled(counts: np.ndarray) -> np.ndarray:
    """Tops up a setting that has few games from the others that are not plain, since none is played by the book."""
    games = np.array([Counts.of(row).games[0] for row in counts])
    unruly = np.array(SETTINGS) != "plain"
    lacking = np.maximum(_INHERITED_GAMES - games, 0) * unruly
    return counts + np.outer(lacking, counts[unruly].sum(axis=0) / games[unruly].sum())


def counted(history: History, engine: Rerunner) -> tuple[int, np.ndarray] | None:
    """The setting and the counts of a werewolf game whose history stops at an end that gives the teams."""
    end = history[-1][1]
    if not (isinstance(end, GameEnd) and (end.teams or end.roles)):
        return None
    table = deque(engine.rerun(history), maxlen=1)[0].table
    testimonies: Testimonies = table.notes[Claims.name]
    roles, seat_of, outsider = testimonies.roles, table.roster.seat_of, table.arrays.seats["outsider"]
    given: dict[str, Team] = {p: team for p, role in (end.roles or {}).items() if (team := roles.team_of(role))}
    given |= end.teams or {}
    players = [player for seat, player in enumerate(table.roster.players) if not outsider[seat]]
    teams: dict[int, Team] = {seat_of[player]: given.get(player, "village") for player in who_is_wolf(players, given)}
    if table.kind != "werewolf" or not teams:
        return None
    held = {seat: testimonies.shown_roles(seat) for seat in teams}
    held |= {seat_of[player]: roles.within(role) for player, role in (end.roles or {}).items() if player in seat_of}
    return setting_of(Survey(testimonies)), tally(testimonies, teams, held)


def added(counts: np.ndarray, games: Iterable[tuple[int, np.ndarray]]) -> np.ndarray:
    counts = counts.copy()
    for setting, row in games:
        counts[setting] += row
    return counts
