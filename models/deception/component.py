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
from .belief_kernel import Weights, publish_afresh
from .kernel import read_line
from .sizes import Headcount, team_sizes
from .sums_kernel import PAIR_FIELDS, ROOM_FIELDS, SEAT_FIELDS
from .vote_kernel import read_verdict, read_vote, turn_phase, unseat

# Log-odds. A team shown at death is very rarely false; an announcement about the living is a little less safe.
_SHOWN_AT_DEATH = 8.0
_ANNOUNCED = 5.5
_KILLED_AT_NIGHT = -3.0
_NOT_A_PLAYER = -30.0
_VERDICTS = {"GUILTY": 1, "INNOCENT": -1, "ABSTAIN": 0}

_publish_afresh = Direct(publish_afresh)
_read_vote = Direct(read_vote)
_read_verdict = Direct(read_verdict)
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
    skips_quotes = True

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(weights.load(model))

    def after_line(self, table: GameTable, line: events.Line, reading: Any, analysis: Analysis) -> None:
        if reading.odds_moved:
            self.rescore(table.arrays)
        analysis.suspicion = _Raw(table.arrays.board)

    def observe(self, table: GameTable, happening: Happening, analysis: Analysis) -> None:
        event, game = happening.event, table.arrays
        shown = type(event) is not events.Vote and not table.ended and _take_news(game, happening)
        new_odds_of_size = type(event) is events.Phase and table.wolves is None
        if shown or new_odds_of_size or len(game.bonds) != len(game.seats):
            self.refresh(table)
        elif type(event) is events.Phase and not table.ended:
            self.rescore(game)
        if type(event) is events.Vote:
            board, target = table.arrays.board.copy(), table.roster.seat_of.get(event.target, NOBODY)
            _read_vote.call(
                self.weights, table.arrays, happening.seat, target, bool(event.abstain), board, scratch.work
            )
            analysis.voted_out = _Raw(board)
        elif type(event) is events.Action and happening.in_play:
            self._take_verdict(table, happening.seat, event)
        analysis.suspicion = _Raw(table.arrays.board)

    def _take_verdict(self, table: GameTable, juror: int, action: events.Action) -> None:
        verdict, accused = _VERDICTS.get(action.action.upper()), table.roster.seat_of.get(action.target or None, NOBODY)
        if verdict is not None and accused != juror and table.scored(accused):
            _read_verdict.call(self.weights, table.arrays, juror, accused, verdict, scratch.work)

    def refresh(self, table: GameTable) -> None:
        seats = table.arrays.seats
        # The kernel overwrites the figures, which is several times cheaper than building and encoding a dict per event.
        entries = [encode(player) + b":0.000000" for player in table.roster.players]
        seats["label_size"] = list(map(len, entries))
        table.arrays.room["wolf_rate"], counts = team_sizes(headcount(table), *self.weights.sizes.tolist())
        table.arrays = table.arrays._replace(
            counts=counts,
            bonds=np.zeros((len(seats), len(seats)), np.float32),
            board=bytearray(b"{%b}" % b",".join(compress(entries, seats["alive"].tolist()))),
        )
        self.rescore(table.arrays)

    def rescore(self, game: Arrays) -> None:
        """Weighs everything again, and writes the board."""
        _publish_afresh.call(self.weights, game, scratch.work)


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
        game.seats["shown_neutral"][seat] = team == "other"


def headcount(table: GameTable) -> Headcount:
    """A stated number of wolves that the reveals rule out is set aside."""
    known, wolves, fixed_roster = table.arrays.seats["known"].tolist(), table.wolves, table.roster.fixed
    players = len(known) - known.count(_NOT_A_PLAYER)
    shown_wolves = known.count(_SHOWN_AT_DEATH) + known.count(_ANNOUNCED)
    shown_others = known.count(-_SHOWN_AT_DEATH) + known.count(-_ANNOUNCED)
    if wolves is not None and (wolves < shown_wolves or (fixed_roster and wolves > players - shown_others)):
        wolves = None
    room = table.arrays.room[0]
    outlived, fewest, most = int(room["wolves_outlived"]), int(room["fewest_wolves"]), int(room["most_wolves"])
    if 0 < most < shown_wolves or fewest > players - shown_others:
        fewest = most = 0
    return Headcount(players, wolves, fixed_roster, outlived, fewest, most)
