"""Accusations and role claims."""

from ...schemas.predictions import Analysis
from ..base.model import Model
from ..base.network.stored import read_network
from .kernel import CLASSES, CUE_COUNT, CUE_VALUES, NONE, Weights
from .role_kernel import ROLES

__all__ = ["NONE", "PART", "describe", "load"]

PART = "moves.npz"


def load(model: Model) -> Weights:
    network, arrays = read_network(model, PART, CLASSES, cues=(CUE_COUNT, CUE_VALUES, CLASSES), thresholds=(2,))
    return Weights(network, *arrays)


def describe(analysis: Analysis, players: list[str], accused: int, also_accused: int, claim: int) -> None:
    """Fills in `moves`, `accused` and `claimed_role` from what `read_moves` returned."""
    analysis.moves = []
    if accused != NONE:
        analysis.moves.append("accusation")
        analysis.accused = [players[seat] for seat in (accused, also_accused) if seat >= 0]
    if claim != NONE:
        analysis.moves.append("role_claim")
        analysis.claimed_role = ROLES[claim] if claim >= 0 else None
