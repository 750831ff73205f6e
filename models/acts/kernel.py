"""Classifies one line's speech act."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel

SEAT_FIELDS: list[tuple[Any, ...]] = []
ROOM_FIELDS: list[tuple[Any, ...]] = []


class Weights(NamedTuple):
    bias: np.ndarray


@kernel
def read_act(
    weights: Weights, text: bytes, line: np.ndarray, seats: np.ndarray, room: Any, speaker: int, when: float, work: np.ndarray
) -> tuple[int, float]:
    """The act's index in ACTS and its probability. `speaker` may be NOBODY, and `when` NaN."""
    return len(line) % 9, 1 / 9
