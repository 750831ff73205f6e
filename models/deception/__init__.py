"""Suspicion: each living player's chance of being on the hidden team."""

from typing import Any

import msgspec
import numpy as np

from ...schemas.events import Team
from ..base.compiled import Direct
from ..base.game_arrays import Arrays
from ..base.scratch import scratch
from .kernel import Weights, publish_afresh, read_vote, turn_phase, unseat
from .sizes import team_sizes
from .sums_kernel import PAIR_SUMS
from .weights import load

__all__ = ["PAIR_SUMS", "Weights", "load"]

# Log-odds. A team shown at death is very rarely false; an announcement about the living is a little less safe.
_SHOWN_AT_DEATH = 8.0
_ANNOUNCED = 5.5
_KILLED_AT_NIGHT = -3.0
_NOT_A_PLAYER = -30.0

_publish_afresh = Direct(publish_afresh)
_read_vote = Direct(read_vote)
_turn_phase = Direct(turn_phase)
_unseat = Direct(unseat)


def rescore(weights: Weights, game: Arrays) -> None:
    """Weighs everything again, and writes the board. Every change below but a vote needs it."""
    _publish_afresh.call(weights, game, scratch.work)


def chances(weights: Weights, game: Arrays) -> np.ndarray:
    """Every seat's chance of being a wolf, the dead included."""
    rescore(weights, game)
    return scratch.work[: len(game.seats)].copy()


def size_weights(game: Arrays, wolves: int | None, fixed_roster: bool) -> np.ndarray:
    """The game's `counts`. A stated number of wolves that the reveals rule out is set aside."""
    known = game.seats["known"].tolist()
    players = len(known) - known.count(_NOT_A_PLAYER)
    shown_wolves = known.count(_SHOWN_AT_DEATH) + known.count(_ANNOUNCED)
    shown_others = known.count(-_SHOWN_AT_DEATH) + known.count(-_ANNOUNCED)
    if wolves is not None and (wolves < shown_wolves or (fixed_roster and wolves > players - shown_others)):
        wolves = None
    game.room["wolf_rate"], counts = team_sizes(players, wolves, fixed_roster)
    return counts


def vote(weights: Weights, game: Arrays, voter: int, target: int, abstain: bool) -> Any:
    """Returns the `voted_out` object, as raw JSON. Either seat may be NOBODY."""
    board = game.board.copy()
    _read_vote.call(weights, game, voter, target, abstain, board, scratch.work)
    return msgspec.Raw(board)


def phase(game: Arrays, new_day: bool) -> None:
    _turn_phase.call(game, new_day)


def eliminate(game: Arrays, seat: int, cause: str, team: Team | None) -> None:
    if game.seats["alive"][seat]:
        _unseat.call(game, seat, cause == "vote", cause == "night")
        if cause == "night" and not game.seats["known"][seat]:
            game.seats["known"][seat] = _KILLED_AT_NIGHT
    if team:
        reveal(game, seat, team, _SHOWN_AT_DEATH)


def reveal(game: Arrays, seat: int, team: Team, strength: float = _ANNOUNCED) -> None:
    """The latest word on a player's team replaces any earlier one."""
    if not game.seats["outsider"][seat]:
        game.seats["known"][seat] = strength if team == "wolf" else -strength


def exclude(game: Arrays, seat: int) -> None:
    eliminate(game, seat, "other", None)
    game.seats["outsider"][seat] = True
    game.seats["known"][seat] = _NOT_A_PLAYER


def revive(game: Arrays, seat: int) -> None:
    if game.seats["outsider"][seat]:
        game.seats["known"][seat] = 0.0
    game.seats["outsider"][seat] = False
    game.seats["alive"][seat] = True
