"""Finds one line's moves."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel

SEAT_FIELDS: list[tuple[Any, ...]] = []
ROOM_FIELDS: list[tuple[Any, ...]] = []
NONE = -2


class Weights(NamedTuple):
    bias: np.ndarray


@kernel
def read_moves(
    weights: Weights, text: bytes, line: np.ndarray, seats: np.ndarray, room: Any, speaker: int, act: int, work: np.ndarray
) -> tuple[int, int, int]:
    """Up to two accused seats and the claimed role. Each is NONE for no such move, or -1 for an unknown target."""
    return NONE, NONE, NONE
