"""The coders that are attached to a model."""

from collections.abc import Callable
from typing import Any, Self

from ....schemas.events import Line, Message
from ....schemas.predictions import Outputs
from ...base.component import Component
from ...base.model import Model
from ...base.table import GameTable


class Codes(Component[dict[str, Callable[[str], str]]]):
    name = "coders"
    outputs = ("codes",)

    @classmethod
    def load(cls, model: Model) -> Self | None:
        if not (names := sorted({part.partition("/")[0] for part in model.folder(cls.name)})):
            return None
        from .coder import Coder

        return cls({name: Coder.from_files(model.folder(f"{cls.name}/{name}")).code for name in names})

    def after_line(self, table: GameTable, line: Line, reading: Any, outputs: Outputs) -> None:
        if type(line) is Message:
            outputs.codes = {name: code(line.text) for name, code in self.weights.items()}
