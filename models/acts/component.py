"""The speech-act model."""

from typing import Self

from ..base.component import Component
from ..base.model import Model
from . import context_kernel, kernel, weights


class Acts(Component[kernel.Weights]):
    name = "acts"
    outputs = ("act", "act_p")
    features = weights.FEATURES
    seat_fields = context_kernel.SEAT_FIELDS
    room_fields = context_kernel.ROOM_FIELDS
    reading_fields = kernel.READING_FIELDS
    scan_kernel = kernel.scan
    line_kernel = kernel.read_line
    output_kernel = kernel.write

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(model.derived(weights.load))
