"""Compares predicted moves with labelled ones."""

from collections.abc import Mapping, Sequence
from typing import Self

from ...schemas.events import Message
from ...schemas.predictions import Move
from ..base.corpus import LabelledGame
from ..base.history import Step
from ..experiments.by_game import over_games, table_of_groups
from ..experiments.counting import class_f1, confusions
from ..experiments.results import Cell, ResultTable


class Judge:
    def __init__(self, game: LabelledGame) -> None:
        self._moves = game.moves
        self.lines: list[tuple[Sequence[Move], Sequence[Move]]] = []
        """The true moves and the predicted ones."""

    def follow(self, step: Step) -> None:
        if self._moves is not None and isinstance(step.event, Message):
            self.lines.append((self._moves.get(step.n, ()), step.analysis.moves or ()))

    @classmethod
    def tables(cls, groups: Mapping[str, Sequence[Self]]) -> list[ResultTable]:
        return [table_of_groups("Moves", ("Lines", "Accusation F1", "Role claim F1"), groups, _figures)]


def _figures(games: Sequence[Judge]) -> list[Cell]:
    def f1(move: Move) -> Cell:
        lines = [[(move in truth, move in said) for truth, said in game.lines] for game in games if game.lines]
        return over_games(lines, lambda rows: class_f1(confusions(rows[:, 0], rows[:, 1], 2))[1])

    count = sum(len(game.lines) for game in games)
    return [count, f1("accusation"), f1("role_claim")] if count else []
