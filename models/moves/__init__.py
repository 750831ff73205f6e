"""Accusations and role claims."""

import numpy as np

from ...schemas.predictions import Analysis
from ..model import Model
from .kernel import NONE, Weights

__all__ = ["NONE", "describe", "load"]


def load(model: Model) -> Weights:
    return Weights(np.zeros(2))


def describe(analysis: Analysis, players: list[str], accused: int, also_accused: int, claim: int) -> None:
    """Fills in `moves`, `accused` and `claimed_role` from what `read_moves` returned."""
    analysis.moves = []
