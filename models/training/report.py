"""The figures that `tellstream evaluate` prints."""

from collections.abc import Callable, Collection, Mapping, Sequence
from statistics import fmean

import numpy as np

from ..acts.fit import EVALUATION_ONLY
from ..experiments.metrics import rank_auc
from ..experiments.results import Cell, Interval, ResultTable
from ..experiments.significance import bootstrap
from .judging import Marked
from .scoring import summarise

Groups = Mapping[str, Sequence[Marked]]
_GAMES_FOR_INTERVAL = 5
_BINS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.0)


def report(groups: Groups, tasks: Collection[str]) -> list[ResultTable]:
    """A row for each group of games, in the tables for which there are labels."""
    games = list({id(game): game for group in groups.values() for game in group}.values())
    comparable = [game for game in games if game.source not in EVALUATION_ONLY]
    makers = {
        "deception": lambda: [
            _table("Suspicion", _SUSPICION, groups, _suspicion),
            _calibration("Calibration of suspicion", "Wolves", [pair for g in games for pair in g.suspicions]),
            _table("Who will be voted out", ("Votes", "Our favourite", "The leader", "Gain"), groups, _forecasts),
        ],
        "acts": lambda: [
            _table("Speech acts", ("Lines", "Accuracy", "Macro F1"), groups, _acts),
            _calibration("Calibration of act_p", "Right", [(a == b, p) for g in comparable for a, b, p in g.acts]),
        ],
        "moves": lambda: [_table("Moves", ("Lines", "Accusation F1", "Role claim F1"), groups, _moves)],
        "personality": lambda: [_table("Personality", ("Rated players", "AUC of good"), groups, _goods)],
    }
    return [table for task, make in makers.items() if task in tasks for table in make() if table.rows]


def _table(
    title: str, columns: Sequence[str], groups: Groups, figures: Callable[[Sequence[Marked]], list[Cell]]
) -> ResultTable:
    rows = [[name, *cells] for name, games in groups.items() if (cells := figures(games))]
    return ResultTable(title, ("Source", *columns), rows)


def _by_game(games: Sequence[Sequence[object]], statistic: Callable[[np.ndarray], float]) -> Cell:
    """The statistic of the games' rows, with an interval from resampling whole games if there are enough."""
    rows = np.array([row for game in games for row in game])
    if len(games) < _GAMES_FOR_INTERVAL:
        return statistic(rows)
    return bootstrap(lambda picked: statistic(rows[picked]), np.repeat(range(len(games)), [*map(len, games)]), 400)


_SUSPICION = ("Moments", "AUC", "Round 1", "Top suspect", "Village", "Chance", "Brier skill")


def _suspicion(games: Sequence[Marked]) -> list[Cell]:
    if not (figures := summarise([game.moments for game in games])):
        return []
    rest = ("auc_round1", "top1", "village_top1", "chance_top1", "brier_skill")
    area = Interval(figures["auc"], figures["auc_low"], figures["auc_high"])
    enough = sum(bool(game.moments) for game in games) >= _GAMES_FOR_INTERVAL
    return [int(figures["checkpoints"]), area if enough else area.value, *map(figures.get, rest)]


def _forecasts(games: Sequence[Marked]) -> list[Cell]:
    votes = [game.forecasts for game in games if game.forecasts]
    if not votes:
        return []
    ours, leader, _ = np.concatenate(votes).T
    return [len(ours), ours.mean(), leader.mean(), _by_game(votes, lambda rows: (rows[:, 0] - rows[:, 1]).mean())]


def _f1(truth: np.ndarray, said: np.ndarray) -> float:
    return 2 * (truth & said).sum() / max(1, truth.sum() + said.sum())


def _acts(games: Sequence[Marked]) -> list[Cell]:
    numbers: dict[str, int] = {}
    lines = [
        [[numbers.setdefault(act, len(numbers)) for act in line[:2]] for line in game.acts]
        for game in games
        if game.acts
    ]
    if not lines:
        return []
    return [
        sum(map(len, lines)),
        _by_game(lines, lambda rows: (rows[:, 0] == rows[:, 1]).mean()),
        _by_game(lines, lambda rows: fmean(_f1(*(rows == act).T) for act in np.unique(rows[:, 0]))),
    ]


def _moves(games: Sequence[Marked]) -> list[Cell]:
    def f1(move: str) -> Cell:
        lines = [[(move in truth, move in said) for truth, said in game.moves] for game in games if game.moves]
        return _by_game(lines, lambda rows: _f1(*rows.T))

    count = sum(len(game.moves) for game in games)
    return [count, f1("accusation"), f1("role_claim")] if count else []


def _goods(games: Sequence[Marked]) -> list[Cell]:
    rated = [game.goods for game in games if game.goods]
    if len({good for game in rated for good, _ in game}) < 2:
        return []
    return [sum(map(len, rated)), _by_game(rated, lambda rows: rank_auc(rows[:, 0] > 0, rows[:, 1]))]


def _calibration(title: str, outcome: str, pairs: Sequence[tuple[bool, float]]) -> ResultTable:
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
