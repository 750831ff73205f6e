"""Rudeness and personality."""

import numpy as np

from ...schemas.predictions import Personality
from ..base.compiled import Direct
from ..base.scratch import scratch
from .conduct import Conduct
from .kernel import Weights, rate_seat
from .parts import load

__all__ = ["Conduct", "load", "rate"]

_rate_seat = Direct(rate_seat)


def rate(weights: Weights, seats: np.ndarray, room: np.ndarray, seat: int) -> Personality:
    return Personality(*_rate_seat.call(weights.signs, seats, room, seat, scratch.work))
