"""Compares predicted acts with labelled ones."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from ...schemas.events import ACTS
from ..base.corpus import LabelledGame
from ..base.history import Step
from ..experiments.by_game import calibration, each_once, over_games, table_of_groups
from ..experiments.counting import class_f1, confusions
from ..experiments.results import Cell, ResultTable
from .fit import EVALUATION_ONLY


class Judge:
    def __init__(self, game: LabelledGame) -> None:
        self._acts = game.acts
        self.comparable = game.source not in EVALUATION_ONLY
        self.lines: list[tuple[int, int]] = []
        """The true act and the predicted one."""
        self.chances: list[tuple[bool, float]] = []

    def follow(self, step: Step) -> None:
        if step.n in self._acts and (act := step.analysis.act):
            self.lines.append((ACTS.index(self._acts[step.n]), ACTS.index(act)))
            self.chances.append((act == self._acts[step.n], step.analysis.act_p or 0.0))

    @classmethod
    def tables(cls, groups: Mapping[str, Sequence[Self]]) -> list[ResultTable]:
        chances = [pair for game in each_once(groups) if game.comparable for pair in game.chances]
        return [
            table_of_groups("Speech acts", ("Lines", "Accuracy", "Macro F1"), groups, _figures),
            calibration("Calibration of act_p", "Right", chances),
        ]


def _figures(games: Sequence[Judge]) -> list[Cell]:
    if not (lines := [game.lines for game in games if game.lines]):
        return []
    return [sum(map(len, lines)), over_games(lines, _accuracy), over_games(lines, _macro_f1)]


def _accuracy(rows: np.ndarray) -> float:
    return (rows[:, 0] == rows[:, 1]).mean()


def _macro_f1(rows: np.ndarray) -> float:
    return class_f1(confusions(rows[:, 0], rows[:, 1], len(ACTS)))[np.unique(rows[:, 0])].mean()
