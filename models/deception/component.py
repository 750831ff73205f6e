"""The model of suspicion: each living player's chance of being on the hidden team."""

from collections.abc import Callable
from itertools import compress
from typing import Any, Self

import msgspec
import numpy as np

from ...schemas import events
from ...schemas.codec import encode
from ...schemas.predictions import Analysis
from ..base.compiled import Direct
from ..base.component import Component
from ..base.layout import Arrays
from ..base.model import Model
from ..base.scratch import scratch
from ..base.table import GameTable, Happening
from ..base.text.token_kernel import NOBODY
from . import weights
from .kernel import Weights, publish_afresh, read_line, read_vote, turn_phase, unseat
from .sizes import team_sizes
from .sums_kernel import PAIR_FIELDS, ROOM_FIELDS, SEAT_FIELDS

# Log-odds. A team shown at death is very rarely false; an announcement about the living is a little less safe.
_SHOWN_AT_DEATH = 8.0
_ANNOUNCED = 5.5
_KILLED_AT_NIGHT = -3.0
_NOT_A_PLAYER = -30.0

_publish_afresh = Direct(publish_afresh)
_read_vote = Direct(read_vote)
_turn_phase = Direct(turn_phase)
_unseat = Direct(unseat)
_Raw: Any = msgspec.Raw
decode_board: Callable[[Any], dict[str, float]] = msgspec.json.Decoder(dict[str, float]).decode
"""Reads an analysis's `suspicion` or `voted_out`, which are raw JSON."""


class Deception(Component[Weights]):
    name = "deception"
    headline = True
    kinds = ("werewolf",)
    outputs = ("suspicion", "voted_out")
    features = weights.FEATURES
    seat_fields = SEAT_FIELDS
    room_fields = ROOM_FIELDS
    pair_fields = PAIR_FIELDS
    kernel = read_line

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(weights.load(model))

    def after_line(self, table: GameTable, line: events.Line, reading: Any, analysis: Analysis) -> None:
        analysis.suspicion = _Raw(table.arrays.board)

    def observe(self, table: GameTable, happening: Happening, analysis: Analysis) -> None:
        event, game = happening.event, table.arrays
        shown = type(event) is not events.Vote and not table.ended and _take_news(game, happening)
        if shown or len(game.bonds) != len(game.seats):
            self.refresh(table)
        elif type(event) is events.Phase and not table.ended:
            self.rescore(game)
        if type(event) is events.Vote:
            board, target = table.arrays.board.copy(), table.roster.seat_of.get(event.target, NOBODY)
            _read_vote.call(
                self.weights, table.arrays, happening.seat, target, bool(event.abstain), board, scratch.work
            )
            analysis.voted_out = _Raw(board)
        analysis.suspicion = _Raw(table.arrays.board)

    def refresh(self, table: GameTable) -> None:
        seats = table.arrays.seats
        # The kernel overwrites the figures, which is several times cheaper than building and encoding a dict per event.
        entries = [encode(player) + b":0.000000" for player in table.roster.players]
        seats["label_size"] = list(map(len, entries))
        table.arrays = table.arrays._replace(
            counts=_size_weights(table),
            bonds=np.zeros((len(seats), len(seats)), np.float32),
            board=bytearray(b"{%b}" % b",".join(compress(entries, seats["alive"].tolist()))),
        )
        self.rescore(table.arrays)

    def rescore(self, game: Arrays) -> None:
        """Weighs everything again, and writes the board."""
        _publish_afresh.call(self.weights, game, scratch.work)

    def chances(self, game: Arrays) -> np.ndarray:
        """Every seat's chance of being a wolf, the dead included."""
        self.rescore(game)
        return scratch.work[: len(game.seats)].copy()


def _take_news(game: Arrays, happening: Happening) -> bool:
    """Whether the event changes who is alive, or what is known of the teams."""
    event, seat, known = happening.event, happening.seat, game.seats["known"]
    match event:
        case events.Phase():
            _turn_phase.call(game, event.phase == "day")
            return False
        case events.Elimination() if seat != NOBODY:
            if happening.in_play:
                _unseat.call(game, seat, event.cause == "vote", event.cause == "night")
                if event.cause == "night" and not known[seat]:
                    known[seat] = _KILLED_AT_NIGHT
            _reveal(game, seat, event.team, _SHOWN_AT_DEATH)
        case events.Reveal() if seat != NOBODY:
            _reveal(game, seat, event.team, _ANNOUNCED)
        case events.Join():
            known[seat] *= known[seat] != _NOT_A_PLAYER
        case events.GameStart() if happening.in_play:
            for outsider in np.flatnonzero(game.seats["outsider"]).tolist():
                _unseat.call(game, outsider, False, False)
                known[outsider] = _NOT_A_PLAYER
        case _:
            return False
    return True


def _reveal(game: Arrays, seat: int, team: events.Team | events.Absent, strength: float) -> None:
    """The latest word on a player's team replaces any earlier one."""
    if team and not game.seats["outsider"][seat]:
        game.seats["known"][seat] = strength if team == "wolf" else -strength


def _size_weights(table: GameTable) -> np.ndarray:
    """The game's `counts`. A stated number of wolves that the reveals rule out is set aside."""
    known, wolves, fixed_roster = table.arrays.seats["known"].tolist(), table.wolves, table.roster.fixed
    players = len(known) - known.count(_NOT_A_PLAYER)
    shown_wolves = known.count(_SHOWN_AT_DEATH) + known.count(_ANNOUNCED)
    shown_others = known.count(-_SHOWN_AT_DEATH) + known.count(-_ANNOUNCED)
    if wolves is not None and (wolves < shown_wolves or (fixed_roster and wolves > players - shown_others)):
        wolves = None
    table.arrays.room["wolf_rate"], counts = team_sizes(players, wolves, fixed_roster)
    return counts
