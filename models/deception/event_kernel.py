"""Updates suspicion after an event that is no line, and writes it after any."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.json_kernel import COLON, END_OBJECT, close, put, put_player, put_probability
from ..base.layout import Arrays, Fields
from ..base.reading_kernel import ELIMINATION, JOIN, PHASE, REVEAL, START, VOTE
from ..base.text.token_kernel import NOBODY
from ..claims.kernel import SHOWN_OTHER, SHOWN_WOLF
from .belief_kernel import Weights, publish, publish_afresh, weigh_seat
from .forecast_kernel import forecast
from .size_kernel import ANNOUNCED, KILLED_AT_NIGHT, NOT_A_PLAYER, SHOWN_AT_DEATH
from .vote_kernel import read_verdict, read_vote, turn_phase, unseat

# Set in Python.
READING_FIELDS: Fields = [
    ("voted_out", "?"),
    ("killed_at_night", "?"),
    ("judges", "?"),  # an action is a verdict
    ("verdict", "i1"),
]


@kernel
def _take_news(game: Arrays, reading: Any) -> bool:
    """Whether the event changes the phase, who is alive, or what is known of the teams."""
    seats, event, seat = game.seats, reading["type"], reading["speaker"]
    if event == PHASE:
        turn_phase(game, reading["yes"])
    elif event in (ELIMINATION, REVEAL) and seat != NOBODY:
        theirs = seats[seat]
        if event == ELIMINATION and reading["scored"] != NOBODY:
            unseat(game, seat, reading["voted_out"], reading["killed_at_night"])
            if reading["killed_at_night"] and not theirs["known"]:
                theirs["known"] = KILLED_AT_NIGHT
        # The latest word on a player's team replaces any earlier one.
        if reading["shown_team"]:
            strength = SHOWN_AT_DEATH if event == ELIMINATION else ANNOUNCED
            theirs["known"] = strength if reading["shown_team"] == SHOWN_WOLF else -strength
            theirs["shown_neutral"] = reading["shown_team"] == SHOWN_OTHER
    elif event == JOIN:
        seats[seat]["known"] *= seats[seat]["known"] != NOT_A_PLAYER
    elif event == START and reading["yes"]:
        for outsider in range(len(seats)):
            if seats[outsider]["outsider"]:
                unseat(game, outsider, False, False)
                seats[outsider]["known"] = NOT_A_PLAYER
    else:
        return False
    return True


@kernel
def read_event(weights: Weights, game: Arrays, reading: Any, work: np.ndarray) -> None:
    room, scored, target = game.room[0], reading["scored"], reading["to"]
    if not room["werewolf"]:
        return
    if (not room["ended"] and _take_news(game, reading)) or not room["weighed"]:
        publish_afresh(weights, game, work)
    if scored == NOBODY:
        return
    if reading["type"] == VOTE:
        read_vote(weights, game, scored, target, reading["yes"], work)
    elif reading["judges"] and NOBODY != target != scored and game.seats[target]["alive"]:
        read_verdict(weights, game, scored, target, reading["verdict"], work)


@kernel
def _write_board(out: np.ndarray, at: int, game: Arrays, chances: np.ndarray) -> int:
    for seat in range(len(game.seats)):
        if game.seats[seat]["alive"]:
            at = put_probability(out, put_player(out, at, game, seat, COLON), chances[seat]) + 1
    return close(out, at, END_OBJECT)


@kernel
def write(weights: Weights, game: Arrays, reading: Any, out: np.ndarray, at: int, work: np.ndarray) -> int:
    seats, room = game.seats, game.room[0]
    if not room["werewolf"]:
        return at
    # Claims are reasoned over in Python, after the line was weighed.
    if reading["odds_moved"]:
        for seat in range(len(seats)):
            weigh_seat(weights, seats[seat], room, work)
        publish(weights, game, work)
    for seat in range(len(seats)):
        work[seat] = seats[seat]["chance"]
    at = _write_board(out, put(out, at, b',"suspicion":{'), game, work)
    if reading["type"] == VOTE:
        forecast(weights.forecast[room["pace"]], seats, room, work[: len(seats)], work[len(seats) :])
        at = _write_board(out, put(out, at, b',"voted_out":{'), game, work)
    return at
