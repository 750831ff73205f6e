"""What is believed about the size of the hidden team."""

from collections.abc import Sequence
from functools import lru_cache
from math import comb, exp, log
from typing import NamedTuple

import numpy as np

# Without a roster, the table is taken to have at least this many players for each wolf, heard from or not.
_PLAYERS_PER_WOLF = 4
# How likely a day is to begin with no wolf left, as it can where neutral killers play on.
_PLAYED_ON_WITHOUT_WOLVES = 0.1
_IMAGINED_GAMES = 5


class Headcount(NamedTuple):
    players: int
    wolves: int | None
    fixed_roster: bool
    outlived: int = 0
    """The wolves who had been shown dead when the latest day began."""
    fewest: int = 0
    most: int = 0
    """This and `fewest` are the limits that the roles in play set, or 0."""


@lru_cache(maxsize=4096)
def team_sizes(table: Headcount, mean_by: float = 1.0, spread_by: float = 1.0) -> tuple[float, np.ndarray]:
    """The log-odds that a player is a wolf, and the weight of each team size on top of those independent odds."""
    players, wolves = table.players, table.wolves
    if wolves is not None:
        seats = players if table.fixed_roster else max(players, _PLAYERS_PER_WOLF * wolves)
        rate = min(0.99, max(0.01, wolves / max(1, seats)))
        weights = [_binomial(wolves - size, seats - players, rate) for size in range(wolves + 1)]
    elif table.fixed_roster:
        mean, spread = _usual_size(players)
        mean, spread = mean * mean_by, spread * spread_by
        rate = min(0.5, mean / max(1, players))
        belief = [exp(-0.5 * ((size - mean) / spread) ** 2) * _plausibility(table, size) for size in range(players + 1)]
        weights = [(likely + 1e-9) / _binomial(size, players, rate) for size, likely in enumerate(belief)]
    else:
        rate, weights = 1 / _PLAYERS_PER_WOLF, [1.0] * (players + 1)
    return log(rate / (1 - rate)), np.array(weights)


def fit_sizes(games: Sequence[tuple[int, int]]) -> np.ndarray:
    """`mean_by` and `spread_by` for a community, from its games' numbers of players and of wolves."""
    wolves = np.array([wolves for _, wolves in games], float)
    mean, spread = np.array([_usual_size(players) for players, _ in games]).reshape(-1, 2).T
    weight = len(games) + _IMAGINED_GAMES
    mean_by = ((wolves / mean).sum() + _IMAGINED_GAMES) / weight
    variance_by = ((((wolves - mean * mean_by) / spread) ** 2).sum() + _IMAGINED_GAMES) / weight
    return np.array([mean_by, variance_by**0.5])


def _usual_size(players: int) -> tuple[float, float]:
    """The mean and the spread. Small games have a larger share of wolves."""
    return max(0.7 + 0.16 * players, 0.22 * players), 0.45 + 0.04 * players


def _plausibility(table: Headcount, size: int) -> float:
    if size < table.fewest or 0 < table.most < size:
        return 0.0
    return _PLAYED_ON_WITHOUT_WOLVES if size <= table.outlived else 1.0


def _binomial(hits: int, tries: int, rate: float) -> float:
    return comb(tries, hits) * rate**hits * (1 - rate) ** (tries - hits) if hits <= tries else 0.0
