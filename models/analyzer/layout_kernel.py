"""The arrays that hold a game's running sums. Each model adds its own fields; all start at zero."""

import numpy as np

from ..acts import kernel as acts
from ..claims import kernel as moves
from ..deception import sums_kernel as deception
from ..personality import kernel as personality

_MODELS = (acts, moves, personality, deception)

SEAT = np.dtype(
    [
        ("alive", "?"),
        ("outsider", "?"),  # spoke before a late roster that leaves them out
        ("label_size", "<i2"),  # the bytes of this player's entry in the board
        *(field for model in _MODELS for field in model.SEAT_FIELDS),
    ],
    align=True,
)
ROOM = np.dtype(
    [
        ("werewolf", "?"),
        ("restaurant", "?"),
        ("ended", "?"),
        *(field for model in _MODELS for field in model.ROOM_FIELDS),
    ],
    align=True,
)
