"""The model of personality."""

from typing import Any, Self

from ...schemas import events
from ...schemas.predictions import Outputs
from ..base.component import Component
from ..base.model import Model
from ..base.table import GameTable
from ..base.text.token_kernel import NOBODY
from . import kernel, parts
from .conduct import Conduct
from .kernel import READING_FIELDS, SEAT_FIELDS, Weights


class Personalities(Component[Weights]):
    name = "personality"
    outputs = ("personality",)
    features = parts.FEATURES
    seat_fields = SEAT_FIELDS
    notes = Conduct
    reading_fields = READING_FIELDS
    observes = (events.GameStart, events.Action, events.Alias)
    scan_kernel = kernel.scan
    line_kernel = kernel.read_line
    output_kernel = kernel.write

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(parts.load(model))

    def after_line(self, table: GameTable, line: events.Line, reading: Any, outputs: Outputs) -> None:
        if table.kind == "restaurant" and reading.scored != NOBODY:
            table.notes[self.name].said(reading.scored, line, reading.when)

    def observe(self, table: GameTable, event: Any, reading: Any, outputs: Outputs) -> None:
        if type(event) is events.Action:
            if reading.scored != NOBODY:
                table.notes[self.name].did(table.arrays.seats, reading.scored, event, reading.when)
        elif type(event) is events.GameStart:
            if reading.yes:
                table.notes[self.name].start(event)
        elif event.substitute and reading.speaker != NOBODY and not table.ended:
            # Another person has the seat, and answers for none of the first one's manners.
            for field, *_ in SEAT_FIELDS:
                table.arrays.seats[field][reading.speaker] = 0
