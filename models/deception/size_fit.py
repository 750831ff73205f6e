"""Fits the size of the hidden team."""

from collections.abc import Sequence

import numpy as np

from .size_kernel import usual_size

_IMAGINED_GAMES = 5


def fit_sizes(games: Sequence[tuple[int, int]]) -> np.ndarray:
    """The factors of `usual_size` for a community, from its games' numbers of players and of wolves."""
    wolves = np.array([wolves for _, wolves in games], float)
    mean, spread = np.array([usual_size(players) for players, _ in games]).reshape(-1, 2).T
    weight = len(games) + _IMAGINED_GAMES
    mean_by = ((wolves / mean).sum() + _IMAGINED_GAMES) / weight
    variance_by = ((((wolves - mean * mean_by) / spread) ** 2).sum() + _IMAGINED_GAMES) / weight
    return np.array([mean_by, variance_by**0.5])
