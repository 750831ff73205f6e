"""Reads one line's tone."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel
from . import deed_kernel

SEAT_FIELDS: list[tuple[Any, ...]] = [*deed_kernel.SEAT_FIELDS]
ROOM_FIELDS: list[tuple[Any, ...]] = []


class Weights(NamedTuple):
    bias: np.ndarray


@kernel
def read_tone(
    weights: Weights,
    text: bytes,
    line: np.ndarray,
    seats: np.ndarray,
    room: Any,
    speaker: int,
    when: float,
    work: np.ndarray,
) -> float:
    """The line's rudeness. `speaker` is NOBODY when the line must change nothing, and `when` may be NaN."""
    return 0.0
