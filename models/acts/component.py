"""The speech-act model."""

from typing import Any, Self

from ...schemas.events import ACTS, Line
from ...schemas.predictions import Analysis
from ..base.component import Component
from ..base.model import Model
from ..base.table import GameTable
from . import context_kernel, kernel, weights


class Acts(Component[kernel.Weights]):
    name = "acts"
    outputs = ("act", "act_p")
    features = weights.FEATURES
    seat_fields = context_kernel.SEAT_FIELDS
    room_fields = context_kernel.ROOM_FIELDS
    reading_fields = kernel.READING_FIELDS
    kernel = kernel.read_line

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(model.derived(weights.load))

    def after_line(self, table: GameTable, line: Line, reading: Any, analysis: Analysis) -> None:
        analysis.act = ACTS[reading.act]
        analysis.act_p = reading.act_p
