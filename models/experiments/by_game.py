"""Tables of figures over games, with intervals from resampling whole games."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from .results import Cell, ResultTable
from .significance import bootstrap

T = TypeVar("T")
_GAMES_FOR_INTERVAL = 5
_ROUNDS = 400
_BINS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.0)


def table_of_groups(
    title: str, columns: Sequence[str], groups: Mapping[str, Sequence[T]], figures: Callable[[Sequence[T]], list[Cell]]
) -> ResultTable:
    """A row for each group that has figures."""
    rows = [[name, *cells] for name, games in groups.items() if (cells := figures(games))]
    return ResultTable(title, ("Source", *columns), rows)


def each_once(groups: Mapping[str, Sequence[T]]) -> list[T]:
    """A game may be in several groups."""
    return list({id(game): game for group in groups.values() for game in group}.values())


def over_games(games: Sequence[Sequence[object]], statistic: Callable[[np.ndarray], float]) -> Cell:
    """The statistic of the games' rows, with an interval if there are enough games."""
    rows = np.array([row for game in games for row in game])
    if len(games) < _GAMES_FOR_INTERVAL:
        return statistic(rows)
    return bootstrap(lambda picked: statistic(rows[picked]), np.repeat(range(len(games)), [*map(len, games)]), _ROUNDS)


def calibration(title: str, outcome: str, pairs: Sequence[tuple[bool, float]]) -> ResultTable:
    happened, given = np.array(pairs, float).reshape(-1, 2).T
    bins = np.digitize(given, _BINS[1:-1])
    rows = [
        [
            f"{_BINS[b]:.1f} to {_BINS[b + 1]:.1f}",
            int(np.sum(bins == b)),
            given[bins == b].mean(),
            happened[bins == b].mean(),
        ]
        for b in np.unique(bins)
    ]
    return ResultTable(title, ("Probability", "Count", "Mean", outcome), rows)
