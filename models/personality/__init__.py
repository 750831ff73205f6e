"""Rudeness and personality."""

import msgspec
import numpy as np

from ...schemas import events
from ...schemas.predictions import Personality
from ..model import Model
from .kernel import Weights


class Conduct(msgspec.Struct):
    """Bounded state that does not fit the seats' fixed fields. It is saved with the game."""

    def start(self, event: events.GameStart) -> None: ...

    def said(self, seats: np.ndarray, seat: int, event: events.Message, act: events.Act) -> None: ...

    def did(self, seats: np.ndarray, seat: int, event: events.Action, when: float) -> None: ...


def load(model: Model) -> Weights:
    return Weights(np.zeros(6))


def rate(weights: Weights, seats: np.ndarray, room: np.ndarray, seat: int) -> Personality:
    return Personality(0.5, 0.5, 0.5, 0.5, 0.5, 0.5)
