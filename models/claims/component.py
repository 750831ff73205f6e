"""The model of accusations and role claims."""

from typing import Any, Self

from ...schemas.events import Line
from ...schemas.predictions import Analysis
from ..base.component import Component
from ..base.model import Model
from ..base.network.stored import read_network
from ..base.table import GameTable
from .kernel import CLASSES, CUE_COUNT, CUE_VALUES, READING_FIELDS, ROOM_FIELDS, SEAT_FIELDS, Weights, read_line
from .role_kernel import NONE, ROLES

PART = "moves.npz"


class Moves(Component[Weights]):
    name = "moves"
    kinds = ("werewolf",)
    outputs = ("moves", "accused", "claimed_role")
    seat_fields = SEAT_FIELDS
    room_fields = ROOM_FIELDS
    reading_fields = READING_FIELDS
    kernel = read_line

    @classmethod
    def load(cls, model: Model) -> Self:
        shapes = {"cues": (CUE_COUNT, CUE_VALUES, CLASSES), "thresholds": (2,)}
        network, arrays = read_network(model.arrays(PART), PART, CLASSES, **shapes)
        return cls(Weights(network, *arrays))

    def after_line(self, table: GameTable, line: Line, reading: Any, analysis: Analysis) -> None:
        if reading.edit:
            return
        analysis.moves = []
        if reading.accused != NONE:
            seats = (reading.accused, reading.also_accused)
            analysis.moves.append("accusation")
            analysis.accused = [table.roster.players[seat] for seat in seats if seat >= 0]
        if reading.claim != NONE:
            analysis.moves.append("role_claim")
            analysis.claimed_role = ROLES[reading.claim] if reading.claim >= 0 else None
