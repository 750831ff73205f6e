"""Tells how slow a table's talk is, and whether it talks like a community that the model knows."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from .sums_kernel import SLOWEST_PACE
from .text_kernel import MAX_STYLES

STRANGER = 0
REGIMES = 1 + 2 * MAX_STYLES
"""The rows of weights: one for a stranger, and for each style one halfway to it and one for the style itself."""
_HALF_FAMILIAR, _FAMILIAR = 0.45, 0.6
# So that a game's first few words do not decide.
_IMAGINED_MASS = 100.0


@kernel
def pace_of(room: Any) -> int:
    """Long lines or long pauses make a forum. Both start from a few imagined lines of live chat."""
    length = (room["table_said"] + 40.0) / (room["table_posts"] + 4.0)
    pause = (room["paused"] + 100.0) / (room["pauses"] + 10.0)
    forum = min(1.0, max(0.0, (length - 25.0) / 15.0, (pause - 60.0) / 120.0))
    return int(forum * SLOWEST_PACE + 0.5)


@kernel
def regime_of(styles: np.ndarray, jargon: np.ndarray, mass: float, pace: int) -> int:
    """A row of `styles` has the usual share of jargon in that community's talk, and its usual pace.

    A style with no jargon is told by its pace alone.
    """
    regime, best = STRANGER, _HALF_FAMILIAR
    for style in range(len(styles)):
        share, usual_pace = styles[style, 0], styles[style, 1]
        likeness = jargon[style] / (share * (mass + _IMAGINED_MASS)) if share > 0.0 else 1.0
        likeness *= 1.0 - abs(pace - usual_pace) / SLOWEST_PACE
        if likeness > best:
            regime, best = 1 + 2 * style + (likeness >= _FAMILIAR), likeness
    return regime
