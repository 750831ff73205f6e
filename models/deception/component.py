"""The model of suspicion: each living player's chance of being on the hidden team."""

from typing import Any, Self

import numpy as np

from ...schemas import events
from ...schemas.predictions import Outputs
from ..base.component import Component
from ..base.model import Model
from ..base.table import GameTable
from . import event_kernel as others
from . import kernel as lines
from . import weights
from .belief_kernel import Weights
from .size_kernel import UNSTATED
from .sums_kernel import PAIR_FIELDS, ROOM_FIELDS, SEAT_FIELDS

_VERDICTS = {"GUILTY": 1, "INNOCENT": -1, "ABSTAIN": 0}


class Deception(Component[Weights]):
    name = "deception"
    headline = True
    kinds = ("werewolf",)
    outputs = ("suspicion", "voted_out")
    features = weights.FEATURES
    seat_fields = SEAT_FIELDS
    room_fields = ROOM_FIELDS
    pair_fields = PAIR_FIELDS
    reading_fields = (*lines.READING_FIELDS, *others.READING_FIELDS)
    observes = (events.GameStart, events.Elimination, events.Action)
    scan_kernel = lines.scan
    line_kernel = lines.read_line
    event_kernel = others.read_event
    output_kernel = others.write
    skips_quotes = True

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(weights.load(model))

    def observe(self, table: GameTable, event: Any, reading: Any, outputs: Outputs) -> None:
        if type(event) is events.Elimination:
            reading.voted_out, reading.killed_at_night = event.cause == "vote", event.cause == "night"
        elif type(event) is events.Action and (verdict := _VERDICTS.get(event.action.upper())) is not None:
            reading.judges, reading.verdict = True, verdict
        elif type(event) is events.GameStart and event.setup:
            # The claims model may have found the number of wolves in it.
            self.refresh(table)

    def refresh(self, table: GameTable) -> None:
        """Makes room for what the kernels derive, which they do at the next event."""
        players, wolves = len(table.roster.players), UNSTATED if table.wolves is None else table.wolves
        room = table.arrays.room
        room["stated_wolves"], room["fixed_roster"], room["weighed"] = wolves, table.roster.fixed, False
        table.replace(counts=np.empty(max(players, wolves) + 1), bonds=np.zeros((players, players), np.float32))
