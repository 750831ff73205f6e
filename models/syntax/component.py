"""The optional model that adds a line's syntax to the evidence about its speaker."""

from collections.abc import Callable
from typing import Any, Self

from ...schemas.events import Message
from ...schemas.predictions import Outputs
from ..base.component import Component
from ..base.model import Model
from ..base.table import GameTable
from ..base.text.token_kernel import NOBODY


class Syntax(Component[Callable[[str], float]]):
    name = "syntax"
    kinds = ("werewolf",)
    optional = True
    observes = (Message,)

    @classmethod
    def load(cls, model: Model) -> Self | None:
        if not (files := model.folder(cls.name)):
            return None
        from .model import SyntaxModel

        return cls(SyntaxModel.from_files(files).evidence)

    def observe(self, table: GameTable, event: Message, reading: Any, outputs: Outputs) -> None:
        if reading.scored != NOBODY:
            table.arrays.seats["syntax"][reading.scored] += self.weights(event.text)
