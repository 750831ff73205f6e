"""Compares each line's flags with its moderators' labels."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from ...schemas.events import Label
from ..base.corpus import LabelledGame
from ..base.history import Step
from ..experiments.by_game import over_games, table_of_groups
from ..experiments.counting import rank_auc
from ..experiments.results import Cell, ResultTable
from .kernel import KINDS


class Judge:
    def __init__(self, game: LabelledGame) -> None:
        labels = (event for _, event in game.history if type(event) is Label)
        self._flags = {label.of: label.flags for label in labels if isinstance(label.flags, list)}
        self.lines: list[tuple[bool, bool, float]] = []
        """Whether the line is harmful, whether it was flagged as such, and its highest chance of harm."""

    def follow(self, step: Step) -> None:
        if step.n in self._flags and step.analysis.rude is not None:
            harmful, flagged = (
                not set(KINDS).isdisjoint(flags or ()) for flags in (self._flags[step.n], step.analysis.flags)
            )
            self.lines.append((harmful, flagged, max((step.analysis.harm or {}).values(), default=0.0)))

    @classmethod
    def tables(cls, groups: Mapping[str, Sequence[Self]]) -> list[ResultTable]:
        return [
            table_of_groups(
                "Harm", ("Lines", "AUC", "Harmful lines flagged", "Harmless lines flagged"), groups, _figures
            )
        ]


def _figures(games: Sequence[Judge]) -> list[Cell]:
    lines = [game.lines for game in games if game.lines]
    if len({harmful for game in lines for harmful, _, _ in game}) < 2:
        return []
    measures = (
        lambda rows: rank_auc(rows[:, 0] > 0, rows[:, 2]),
        lambda rows: _flagged(rows, 1),
        lambda rows: _flagged(rows, 0),
    )
    return [sum(map(len, lines)), *(over_games(lines, measure) for measure in measures)]


def _flagged(rows: np.ndarray, harmful: int) -> float:
    chosen = rows[rows[:, 0] == harmful, 1]
    return float(chosen.mean()) if len(chosen) else np.nan
