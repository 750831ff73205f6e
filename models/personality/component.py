"""The model of personality."""

from typing import Any, Self

import numpy as np

from ...schemas import events
from ...schemas.predictions import Analysis, Personality
from ..base.compiled import Direct
from ..base.component import Component
from ..base.model import Model
from ..base.scratch import scratch
from ..base.table import GameTable, Happening
from ..base.text.token_kernel import NOBODY
from . import parts
from .conduct import Conduct
from .kernel import SEAT_FIELDS, Weights, rate_seat, read_line

_rate_seat = Direct(rate_seat)


class Personalities(Component[Weights]):
    name = "personality"
    outputs = ("personality",)
    features = parts.FEATURES
    seat_fields = SEAT_FIELDS
    notes = Conduct
    kernel = read_line

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(parts.load(model))

    def after_line(self, table: GameTable, line: events.Line, reading: Any, analysis: Analysis) -> None:
        if table.kind == "restaurant" and reading.speaker != NOBODY and not reading.edit:
            if reading.scored != NOBODY:
                table.notes[self.name].said(table.arrays.seats, reading.scored, line)
            analysis.personality = self._rate(table, [reading.speaker])

    def observe(self, table: GameTable, happening: Happening, analysis: Analysis) -> None:
        event, seat = happening.event, happening.seat
        if type(event) is events.Action:
            if happening.in_play:
                table.notes[self.name].did(table.arrays.seats, seat, event, happening.when)
            if table.kind == "restaurant" and seat != NOBODY:
                analysis.personality = self._rate(table, [seat])
        elif type(event) is events.GameStart and happening.in_play:
            table.notes[self.name].start(event)
        elif type(event) is events.Alias and event.substitute and seat != NOBODY and not table.ended:
            # Another person has the seat, and answers for none of the first one's manners.
            for field, *_ in SEAT_FIELDS:
                table.arrays.seats[field][seat] = 0
        elif type(event) is events.GameEnd:
            analysis.personality = self._rate(table, np.flatnonzero(~table.arrays.seats["outsider"]).tolist())

    def _rate(self, table: GameTable, seats: list[int]) -> dict[str, Personality]:
        signs, game, players = self.weights.signs, table.arrays, table.roster.players
        return {
            players[seat]: Personality(*_rate_seat.call(signs, game.seats, game.room, seat, scratch.work))
            for seat in seats
        }
