"""Rudeness and personality."""

import numpy as np

from ...schemas.predictions import Personality
from ..model import Model
from .conduct import Conduct
from .kernel import Weights

__all__ = ["Conduct", "load", "rate"]


def load(model: Model) -> Weights:
    return Weights(np.zeros(6))


def rate(weights: Weights, seats: np.ndarray, room: np.ndarray, seat: int) -> Personality:
    return Personality(0.5, 0.5, 0.5, 0.5, 0.5, 0.5)
