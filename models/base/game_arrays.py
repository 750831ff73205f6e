"""The arrays that the kernels work on."""

from typing import NamedTuple

import numpy as np


class Arrays(NamedTuple):
    """One game. `seats`, `room` and `pairs` are its state, and the rest follows from that and the roster."""

    seats: np.ndarray
    room: np.ndarray
    pairs: np.ndarray
    keys: np.ndarray
    """Where names are looked up."""
    counts: np.ndarray
    """The weight of each size of the hidden team."""
    board: bytearray
    """The bytes of the `suspicion` object."""

    @property
    def nbytes(self) -> int:
        return self.seats.nbytes + self.room.nbytes + self.pairs.nbytes + self.keys.nbytes + len(self.board)
