"""The optional model that adds a line's syntax to the evidence about its speaker."""

from collections.abc import Callable
from typing import Self

from ...schemas.events import Line, Message
from ..base.component import Component
from ..base.model import Model
from ..base.table import GameTable


class Syntax(Component[Callable[[str], float]]):
    name = "syntax"
    kinds = ("werewolf",)
    optional = True

    @classmethod
    def load(cls, model: Model) -> Self | None:
        if not (files := model.folder(cls.name)):
            return None
        from .model import SyntaxModel

        return cls(SyntaxModel.from_files(files).evidence)

    def before_line(self, table: GameTable, line: Line, seat: int) -> None:
        if type(line) is Message and table.scored(seat):
            table.arrays.seats["syntax"][seat] += self.weights(line.text)
