"""What is believed about the size of the hidden team."""

from math import exp, lgamma, log
from typing import Any, NamedTuple

import numpy as np

from ...schemas.events import MAX_PLAYERS
from ..base.compiled import also_in_kernels, kernel
from ..base.layout import Arrays

# Log-odds. A team shown at death is very rarely false; an announcement about the living is a little less safe.
SHOWN_AT_DEATH = 8.0
ANNOUNCED = 5.5
KILLED_AT_NIGHT = -3.0
NOT_A_PLAYER = -30.0

UNSTATED = -1
# Without a roster, the table is taken to have at least this many players for each wolf, heard from or not.
_PLAYERS_PER_WOLF = 4
# How likely a day is to begin with no wolf left, as it can where neutral killers play on.
_PLAYED_ON_WITHOUT_WOLVES = 0.1
_LOG_FACTORIALS = np.array([lgamma(count + 1) for count in range(_PLAYERS_PER_WOLF * MAX_PLAYERS + 1)])


class Headcount(NamedTuple):
    players: int
    wolves: int
    """Or UNSTATED."""
    fixed_roster: bool
    outlived: int = 0
    """The wolves who had been shown dead when the latest day began."""
    fewest: int = 0
    most: int = 0
    """This and `fewest` are the limits that the roles in play set, or 0."""


@kernel
def headcount(game: Arrays) -> Headcount:
    """A stated number of wolves that the reveals rule out is set aside."""
    room = game.room[0]
    players = shown_wolves = shown_others = 0
    for seat in game.seats:
        known = seat["known"]
        shown = abs(known) in (SHOWN_AT_DEATH, ANNOUNCED)
        players += known != NOT_A_PLAYER
        shown_wolves += shown and known > 0
        shown_others += shown and known < 0
    wolves, fewest, most = np.int64(room["stated_wolves"]), np.int64(room["fewest_wolves"]), np.int64(room["most_wolves"])
    if wolves < shown_wolves or (room["fixed_roster"] and wolves > players - shown_others):
        wolves = UNSTATED
    if 0 < most < shown_wolves or fewest > players - shown_others:
        fewest = most = 0
    return Headcount(players, wolves, room["fixed_roster"], np.int64(room["wolves_outlived"]), fewest, most)


@kernel
def team_sizes(table: Headcount, factors: np.ndarray, counts: np.ndarray) -> tuple[float, int]:
    """The log-odds that a player is a wolf, and how many sizes the team can have.

    `counts` gets the weight of each on top of those independent odds. `factors` scale the `usual_size`.
    """
    players, wolves = table.players, table.wolves
    if wolves != UNSTATED:
        seats = players if table.fixed_roster else max(players, _PLAYERS_PER_WOLF * wolves)
        rate = min(0.99, max(0.01, wolves / max(1, seats)))
        for size in range(wolves + 1):
            counts[size] = _binomial(wolves - size, seats - players, rate)
        return log(rate / (1 - rate)), wolves + 1
    mean, spread = usual_size(players)
    mean, spread = mean * factors[0], spread * factors[1]
    rate = min(0.5, mean / max(1, players)) if table.fixed_roster else 1 / _PLAYERS_PER_WOLF
    for size in range(players + 1):
        apart = (size - mean) / spread
        likely = exp(-0.5 * apart * apart) * _plausibility(table, size)
        counts[size] = (likely + 1e-9) / _binomial(size, players, rate) if table.fixed_roster else 1.0
    return log(rate / (1 - rate)), players + 1


@also_in_kernels
def usual_size(players: Any) -> tuple[float, float]:
    """The mean and the spread. Small games have a larger share of wolves."""
    return max(0.7 + 0.16 * players, 0.22 * players), 0.45 + 0.04 * players


@kernel
def _plausibility(table: Headcount, size: int) -> float:
    if size < table.fewest or 0 < table.most < size:
        return 0.0
    return _PLAYED_ON_WITHOUT_WOLVES if size <= table.outlived else 1.0


@kernel
def _binomial(hits: int, tries: int, rate: float) -> float:
    if hits > tries:
        return 0.0
    ways = _LOG_FACTORIALS[tries] - _LOG_FACTORIALS[hits] - _LOG_FACTORIALS[tries - hits]
    return exp(ways + hits * log(rate) + (tries - hits) * log(1 - rate))
