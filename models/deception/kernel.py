from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel
from .team_kernel import infer

SEAT_FIELDS: list[tuple[Any, ...]] = [("evidence", "<f8")]
ROOM_FIELDS: list[tuple[Any, ...]] = []
PAIR_SUMS = 2


class Weights(NamedTuple):
    bias: np.ndarray


@kernel
def read_line(weights, line, seats, room, pairs, speaker, when, work):
    for token in line:
        seats[speaker]["evidence"] += (token["word"] % 11 - 5) * 0.01


@kernel
def publish(seats, pairs, counts, board, work):
    players = len(seats)
    odds, chance = work[:players], work[players : 2 * players]
    for i in range(players):
        odds[i] = np.exp(min(20.0, seats[i]["evidence"] - 1))
    infer(odds, pairs[0], counts, chance, work[2 * players :])
    for i in range(players):
        if seats[i]["alive"]:
            cell, figure = seats[i]["cell"], int(chance[i] * 1e6 + 0.5)
            for place in range(7, 1, -1):
                board[cell + place] = 48 + figure % 10
                figure //= 10
            board[cell] = 48 + figure
